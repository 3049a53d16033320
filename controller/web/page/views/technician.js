// Behind the PIN: what is set once, when the exhibit is installed.

import { get } from "../parts/api.js";
import { every, fill, h, refill } from "../parts/dom.js";
import { onStatus } from "../parts/live.js";
import { say } from "../parts/texts.js";
import { actingPanel, ROUTES, text } from "../technician/controls.js";
import { addedLanguages, alerts, backup, look, visitors } from "../technician/panels.js";

const RELOAD_MS = 5000;

export function mount(root, signal) {
  const problems = h("div", { class: "problems stack warn", role: "alert" });
  const drawers = [(overview) => refill(problems, overview.problems, () => overview.problems.map((each) => h("p", {}, say(each))))];
  let latest = 0;

  async function reload() {
    const number = ++latest;
    // The alarm strip already says when the station cannot be reached.
    const overview = await get(ROUTES).catch(() => null);
    if (overview && number === latest && !signal.aborted) for (const draw of drawers) draw(overview);
  }

  function built(name, build) {
    const made = actingPanel(name, reload);
    drawers.push(build(made));
    return made.element;
  }

  fill(
    root,
    h("header", { class: "row" }, h("a", { class: "button", href: "#operator" }, text("back")), h("h2", {}, text("heading"))),
    problems,
    h("div", { class: "column" }, built("visitors", visitors), built("look", look)),
    h("div", { class: "column" }, built("alerts", alerts), built("backup", backup), built("languages", addedLanguages)),
  );
  let seen;
  onStatus(({ installed, cause }) => {
    const now = JSON.stringify([installed, cause === "closed"]);
    if (now !== seen) reload();
    seen = now;
  }, signal);
  // A file may be dropped into the data folder, and an alert may fail, while the view is open.
  every(RELOAD_MS, reload, signal);
}
