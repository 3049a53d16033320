// The controls that the technician's panels are built from.

import { panel, setting } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { t } from "../parts/texts.js";

export const ROUTES = "/api/operator/technician";

export const text = (key, values) => t(`technician.${key}`, values);

export const row = (key, ...controls) => setting(text(`${key}.title`), text(`${key}.text`), h("div", { class: "row" }, controls));

/** A button that opens the file chooser. */
export function fileButton(label, accept, chosen) {
  const input = h("input", { type: "file", accept, hidden: true });
  input.onchange = () => {
    const [file] = input.files;
    input.value = ""; // Or the same file, mended, could not be chosen again.
    if (file) chosen(file);
  };
  return [h("button", { onclick: () => input.click() }, label), input];
}

/** A button for what cannot be undone. It asks to be pressed again, since a dialogue would hide the stop. */
export function twiceButton(label, confirmed) {
  const button = h("button", { onblur: () => (button.textContent = label) }, label);
  button.onclick = () => (button.textContent === label ? (button.textContent = text("again")) : confirmed());
  return button;
}

/**
 * A panel whose `draw` gives its rows. `act(job)` runs one job at a time, shows its refusal or the
 * words that it resolves to, and then has `reload` fetch what has changed.
 */
export function actingPanel(name, reload) {
  const rows = h("div", { class: "stack" });
  const outcome = h("p", { class: "outcome", role: "status" });
  const element = panel(`stack ${name}`, text(`panels.${name}`), rows, outcome);
  let queue = Promise.resolve();
  const tell = (words, tone) => {
    outcome.textContent = typeof words === "string" ? words : "";
    outcome.className = `outcome ${tone}`;
    if (outcome.textContent) outcome.scrollIntoView({ block: "nearest" });
  };
  const run = async (job, meanwhile) => {
    tell(meanwhile, "muted");
    await job().then(
      (words) => tell(words, "good"),
      (refusal) => tell(refusal.message, "warn"),
    );
    await reload();
  };
  const act = (job, meanwhile) => (queue = queue.then(() => run(job, meanwhile)));
  return { element, rows, act };
}
