// The strip under the visitors' views: the button that wakes the arm, and today's best scores.

import { send } from "../parts/api.js";
import { every, fill, h, refill } from "../parts/dom.js";
import { minutes } from "../parts/game.js";
import { live, onStatus } from "../parts/live.js";
import { language, t } from "../parts/texts.js";
import { installed } from "./look.js";

// An arcade button's board is a keyboard or a gamepad. Its Start button usually types a 1.
const KEYS = [" ", "Enter", "1"];
const GAMEPAD_PERIOD_MS = 40;

const isWaiting = () => live.connected && live.status.phase === "waiting" && !live.status.stopped;
const start = () => isWaiting() && send("/api/start");

function onKey(event) {
  const isOnControl = event.target.closest("a, button, input, select, textarea, summary, [role=button]");
  const isPlain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
  if (!KEYS.includes(event.key) || isOnControl || !isPlain || !isWaiting()) return;
  event.preventDefault();
  start();
}

/** A control that was tapped would keep the focus, and the arcade button would press that instead. */
function dropFocus({ detail, target }) {
  if (detail > 0 && target.closest("#bar a, #bar button, #alarm button")) document.activeElement.blur();
}

/** Acts as a button goes down, so that one that is jammed does not ask for game after game. */
function watchGamepads(signal) {
  let before = null;
  const poll = () => {
    const pads = [...(navigator.getGamepads?.() ?? [])];
    const down = pads.flatMap((pad, number) => pad?.buttons.flatMap(({ pressed }, index) => (pressed ? `${number}/${index}` : [])) ?? []);
    if (before && down.some((button) => !before.includes(button))) start();
    before = down;
  };
  every(GAMEPAD_PERIOD_MS, poll, signal);
}

function score({ at, rules, moves, shortest, hints, seconds }) {
  const notes = [
    rules !== "classic" && t(`rules.${rules}.title`),
    hints > 0 && t("visitor.hints", { count: hints }),
    t("visitor.at", { time: at }),
  ];
  return h(
    "li",
    { class: moves === shortest && "perfect" },
    h("strong", {}, t("visitor.score", { count: moves, time: minutes(seconds) })),
    h("span", { class: "muted" }, notes.filter(Boolean).join(" · ")),
  );
}

export function showVisitorStrip(view, signal) {
  const strip = fill(document.getElementById("strip"));
  if (!["audience", "play", "operator"].includes(view)) return;
  const button = h("button", { class: "big primary", "aria-keyshortcuts": "Space Enter", onclick: start }, t("visitor.start"));
  const best = h("section", { class: "best" });
  fill(strip, button, best);
  onStatus(({ phase }) => {
    const scores = installed().scores ?? [];
    button.hidden = !isWaiting();
    // A player needs the room until the game is over.
    const hasRoom = view === "audience" || (view === "play" && ["solved", "waiting"].includes(phase));
    best.hidden = !(hasRoom && scores.length);
    refill(best, [scores, language], () => [h("h3", { class: "label" }, t("visitor.best")), h("ol", {}, scores.map(score))]);
  }, signal);
  if (view === "operator") return; // A PIN may be being typed.
  addEventListener("keydown", onKey, { signal });
  addEventListener("click", dropFocus, { signal });
  if (document.activeElement.closest("#bar") && !document.activeElement.matches(":focus-visible")) document.activeElement.blur();
  watchGamepads(signal);
}
