// The guided set-up. The station keeps the whole of its state, and this shows it and replies.

import { get, send } from "../parts/api.js";
import { chime } from "../parts/chimes.js";
import { fill, h, refill } from "../parts/dom.js";
import { live, onStatus } from "../parts/live.js";
import { say, t } from "../parts/texts.js";
import { answering, BY_HAND } from "../setup/answering.js";
import { ending, welcome } from "../setup/ends.js";
import { pictures, SETUP } from "../setup/pictures.js";

const POLL_MS = 150;
const IDLE_POLL_MS = 600;
/** A new question takes no answer for this long, so that a double tap cannot answer two. */
const READING_MS = 600;

/** A notice that names a sheet to print is a link to it. */
const notice = ({ text, warns, sheet }) =>
  h("li", { class: warns && "warns" }, sheet ? h("a", { href: `${SETUP}/sheets/${encodeURIComponent(sheet)}`, download: sheet }, say(text)) : say(text));

export async function mount(root, signal) {
  const [top, notices, progress] = [h("header"), h("ul", { class: "notices", "aria-live": "polite" }), h("p", { class: "progress" })];
  const [asked, latch] = [h("div", { class: "asked stack" }), h("div", { class: "row latch" })];
  const shown = pictures(signal);
  let [sheet, panel, requests, reading] = [null, null, 0, 0];
  let gone = new AbortController();

  // Only the latest request's answer counts, so that a slow poll cannot bring back an old question.
  async function update(answer) {
    const mine = ++requests;
    const fresh = await answer;
    if (!fresh || mine !== requests || signal.aborted) return;
    // Whoever guides the arm has their eyes on it.
    if (sheet && fresh.number !== sheet.number && BY_HAND.includes(sheet.question?.kind)) chime("turn");
    sheet = fresh;
    draw();
  }

  const order = (what, body) => update(send(`${SETUP}/${what}`, body));

  function reply(content) {
    if (!sheet.awaiting || asked.inert) return;
    sheet.awaiting = false;
    draw();
    order("reply", { number: sheet.number, ...content });
  }

  function draw() {
    if (!sheet) return;
    const { running, question, awaiting, outcome, rehearsal } = sheet;
    const { stopped, simulated } = live.status;
    // A jog's buttons stay as they are from one step to the next, under the finger that holds them.
    const isSteered = Boolean(question?.steps);
    const key = running ? [question, isSteered || (awaiting && sheet.number)] : [outcome, stopped];
    refill(asked, key, () => {
      gone.abort();
      gone = new AbortController();
      const begin = () => order("begin");
      const context = { reply, shown, number: sheet.number, rehearsal, still: sheet.still, signal: AbortSignal.any([signal, gone.signal]) };
      if (!running) panel = outcome ? ending(outcome, { rehearsal, stopped, begin }) : welcome({ simulated, stopped, begin });
      else if (question && (awaiting || isSteered)) panel = answering(question, context);
      else panel = { element: h("h2", { class: "working" }, t("setup.working")) };
      asked.inert = true;
      clearTimeout(reading);
      reading = setTimeout(() => {
        asked.inert = false;
        asked.querySelector("[data-first]")?.focus({ preventScroll: true });
      }, READING_MS);
      root.scrollTo(0, 0);
      return panel.element;
    });
    panel.draw?.(awaiting);
    root.dataset.awaiting = awaiting ? sheet.number : "";
    refill(top, [running, sheet.stage, sheet.heading], () => stages(sheet, () => order("leave")));
    refill(notices, sheet.notices, () => sheet.notices.map(notice));
    progress.textContent = say(sheet.progress);
    const mayClear = stopped && !awaiting;
    const clear = () => send("/api/operator/press", { button: "clear-stop" });
    refill(latch, mayClear, () => mayClear && h("button", { class: "big", onclick: clear }, t("setup.clear-stop")));
    shown.draw(sheet);
  }

  fill(root, top, h("section", { class: "panel stack words" }, notices, asked, progress, latch), shown.element);
  onStatus(draw, signal);
  while (!signal.aborted) {
    await update(get(SETUP).catch(() => null));
    await new Promise((resolve) => setTimeout(resolve, sheet?.running ? POLL_MS : IDLE_POLL_MS));
  }
}

function stages({ running, stage, stages: count, heading }, leave) {
  const dot = (_, index) => h("li", { class: index + 1 < stage && "done", "aria-current": index + 1 === stage }, String(index + 1));
  return [
    h("ol", { class: "stages" }, Array.from({ length: count }, dot)),
    h("h2", {}, heading ? say(heading) : t("setup.title")),
    running && h("button", { onclick: leave }, t("setup.leave")),
  ];
}
