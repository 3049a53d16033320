// Teaching the camera a toy: one picture of the tower, and two taps on each peg.
// The paper mat needs no taps, since its markers show where the places are.

import { markingPanel } from "../marking/panel.js";
import { post, send } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { t } from "../parts/texts.js";

export function teaching({ canvas, status, reteach, signal }) {
  const [picture, side] = [h("section", { class: "picture" }), h("aside", { class: "panel stack" })];
  const counter = (name, value, min, max) => h("input", { name, type: "number", value, min, max, required: true });
  const [disks, pegs] = [counter("disks", 3, 1, 10), counter("pegs", 3, 3, 8)];
  const button = (key, onclick) => h("button", { type: "button", class: "big", onclick }, t(key));
  let marking = new AbortController();
  signal.addEventListener("abort", () => marking.abort());

  async function learn(clicks) {
    await post("teach", { disks: disks.valueAsNumber, clicks });
    reteach(false);
  }

  function aim() {
    marking.abort();
    fill(picture, canvas);
    const field = (input) => h("label", { class: "row" }, input, t(`follow.teach.${input.name}`));
    const take = h("button", { class: "primary big" }, t("follow.teach.take"));
    const problem = h("p", { role: "status" });
    async function onsubmit(event) {
      event.preventDefault();
      take.disabled = true;
      const still = await send("still");
      if (still?.mat_clicks) {
        fill(problem, t("follow.teach.learning"));
        await learn(still.mat_clicks).catch((refusal) => fill(problem, refusal.message));
      } else if (still) mark();
      take.disabled = false;
    }
    const cancel = status.is_taught && button("follow.teach.cancel", () => reteach(false));
    fill(
      side,
      h("h2", {}, t("follow.teach.title")),
      h("p", {}, t("follow.teach.aim")),
      h("p", {}, t("follow.teach.tower")),
      h("form", { class: "stack", onsubmit }, field(disks), field(pegs), h("div", { class: "row" }, take, cancel)),
      problem,
    );
  }

  function mark() {
    const again = button("follow.teach.again", aim);
    async function confirmed(clicks, prompt) {
      again.disabled = true;
      fill(prompt, t("follow.teach.learning"));
      await learn(clicks).finally(() => (again.disabled = false));
    }
    marking = new AbortController();
    const place = (parts) => fill(picture, parts);
    const [prompt, hint, ...rest] = markingPanel({ url: `still.jpg?${Date.now()}`, pegs: pegs.valueAsNumber, place, confirmed, buttons: again, signal: marking.signal });
    fill(side, prompt, hint, h("p", {}, t("follow.teach.order")), rest);
  }

  aim();
  return { element: [picture, side] };
}
