// The words and the buttons that lead a person through marking the pegs in a picture.

import { pegName } from "../parts/board.js";
import { fill, h, toast } from "../parts/dom.js";
import { t } from "../parts/texts.js";
import { Marker, tint } from "./marker.js";

/**
 * Returns the panel's elements. Once the picture at `url` has loaded, `place` is given it to put on the page.
 * `confirmed(marks, prompt)` is called at Confirm. If it throws, the reason is shown and the marks can be changed.
 */
export function markingPanel({ url, pegs, place, confirmed, buttons, signal }) {
  const prompt = h("h2", { class: "marking", role: "status", "data-kind": "mark" });
  const [hint, problem] = [h("p", { class: "muted steady" }), h("p", { role: "alert", hidden: true })];
  const undo = h("button", { class: "big", disabled: true }, t("setup.undo"));
  const confirm = h("button", { class: "primary big", disabled: true }, t("setup.mark.confirm"));

  function onChange(marks) {
    const { peg, name, end } = marks.describe(marks.points.length);
    const stage = marks.complete ? "check" : end;
    const words = t(`setup.mark.${stage}.prompt`, { name });
    // Writing the same words again would make a screen reader repeat them.
    if (prompt.textContent !== words) fill(prompt, words);
    fill(hint, t(`setup.mark.${stage}.hint`));
    tint(prompt, peg);
    undo.disabled = !marks.canUndo;
    confirm.disabled = !marks.complete;
  }

  async function submit(marker) {
    marker.locked = undo.disabled = confirm.disabled = problem.hidden = true;
    fill(hint);
    try {
      await confirmed(marker.marks, prompt);
    } catch (refusal) {
      marker.locked = fill(problem, refusal.message).hidden = false;
      onChange(marker.marks);
    }
  }

  const nameOf = ({ name, end }) => t(`setup.mark.${end}.name`, { name });
  const names = Array.from({ length: pegs }, (_, peg) => pegName(peg));
  Marker.of(url, names, { label: t("setup.mark.label"), nameOf, onChange, confirm }).then(
    (marker) => {
      if (signal.aborted) return;
      place([marker.stage, marker.magnifier]);
      confirm.onclick = () => submit(marker);
      marker.start(undo, signal);
    },
    () => signal.aborted || toast(t("setup.mark.lost")),
  );

  const example = h("img", { class: "example", src: "marking/example.svg", alt: "" });
  return [prompt, hint, problem, h("div", { class: "row finish" }, undo, confirm, buttons), example, h("p", { class: "muted example" }, t("setup.mark.label"))];
}
