// Five chapters on one solution. They share a player, so each shows the same moment in its own way.

import { branches } from "../lesson/branches.js";
import { controls } from "../lesson/controls.js";
import { growth } from "../lesson/growth.js";
import { loop } from "../lesson/loop.js";
import { Player } from "../lesson/player.js";
import { recursion } from "../lesson/recursion.js";
import { triangle } from "../lesson/triangle.js";
import { mountWorksheet } from "../lesson/worksheet.js";
import { fill, h } from "../parts/dom.js";
import { t } from "../parts/texts.js";

// A chapter takes the player and a signal, and gives its `element` and a function to `draw` it.
const CHAPTERS = { recursion, branches, loop, triangle, growth };
const BY_MOVES = ["loop", "triangle"];
const UNATTENDED = ["recursion", "triangle", "loop", "branches"];
const WORKSHEET = "#lesson/worksheet";
const LINGER_MS = 4000;
const ABANDONED_MS = 120_000;

export async function mount(root, signal) {
  if (location.hash === WORKSHEET) return mountWorksheet(root, signal);
  const player = new Player(signal);
  const tabs = h("nav", { class: "chapters", "aria-label": t("lesson.title") });
  const page = h("div", { class: "chapter" });
  const bar = controls(player, signal);
  let name = sessionStorage.getItem("lesson-chapter");
  let chapter;
  let closed = new AbortController();

  function open(wanted) {
    name = Object.hasOwn(CHAPTERS, wanted) ? wanted : "recursion";
    sessionStorage.setItem("lesson-chapter", name);
    closed.abort();
    closed = new AbortController();
    player.byMoves = BY_MOVES.includes(name);
    bar.element.hidden = name === "growth";
    if (bar.element.hidden) player.pause();
    for (const tab of tabs.querySelectorAll("button")) tab.setAttribute("aria-pressed", tab.value === name);
    chapter = CHAPTERS[name](player, AbortSignal.any([signal, closed.signal]));
    fill(page, chapter.element);
    draw();
  }

  function draw() {
    chapter?.draw();
    bar.draw();
  }

  const tab = (value, index) =>
    h("button", { value, onclick: () => open(value) }, h("b", {}, String(index + 1)), t(`lesson.${value}.tab`));
  fill(tabs, Object.keys(CHAPTERS).map(tab), h("a", { class: "button", href: WORKSHEET }, t("worksheet.tab")));
  await player.resume();
  if (signal.aborted) return;
  Object.assign(player, { onStep: draw, onLoad: () => open(name) });
  fill(root, tabs, page, bar.element);
  open(name);
  // Nobody asked for the lesson: it stands in for an arm that is away.
  if (!location.hash.startsWith("#lesson")) playUnattended(player, open, root, signal);
}

/** Goes through the chapters by itself, and leaves off while somebody is using it. */
function playUnattended(player, open, root, signal) {
  let [turn, timer] = [0, null];
  const next = async () => {
    await player.reset().catch(() => {});
    if (signal.aborted) return;
    open(UNATTENDED[turn++ % UNATTENDED.length]);
    player.onEnd = () => after(LINGER_MS);
    player.play();
  };
  const after = (ms) => {
    clearTimeout(timer);
    timer = setTimeout(next, ms);
  };
  const giveWay = () => {
    player.onEnd = null;
    after(ABANDONED_MS);
  };
  root.addEventListener("pointerdown", giveWay, { signal });
  addEventListener("keydown", giveWay, { signal });
  signal.addEventListener("abort", () => clearTimeout(timer));
  next();
}
