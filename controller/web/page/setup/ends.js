// Before the set-up, and after it.

import { h } from "../parts/dom.js";
import { say, t } from "../parts/texts.js";

const NEEDS = ["arm", "camera", "clamps", "room"];
const FIT = ["pass", "marginal"];

export function welcome({ simulated, stopped, begin }) {
  return {
    element: [
      h("h2", {}, t("setup.welcome.title")),
      h("p", {}, t(simulated ? "setup.welcome.rehearsal" : "setup.welcome.text")),
      h("ul", { class: "needs" }, NEEDS.map((need) => h("li", {}, t(`setup.welcome.${need}`)))),
      h("button", { class: "primary big", disabled: stopped, onclick: begin }, t("setup.begin")),
    ],
  };
}

export function ending({ kind, message, camera, holding, draft, pegs = [], clearance_mm }, { rehearsal, stopped, begin }) {
  const finding = ({ peg, verdict, error_mm, message }) =>
    h(
      "li",
      { class: verdict },
      h("b", {}, `${t("setup.at", { peg })} · ${t(`setup.verdicts.${verdict}`)}`),
      error_mm !== null && h("span", {}, t("setup.error", { error: error_mm.toFixed(1), allowed: clearance_mm })),
      message && h("span", {}, say(message)),
    );
  const isFit = FIT.includes(kind);
  return {
    element: [
      h("h2", { class: kind, role: "status" }, t(`setup.ends.${kind}.title`)),
      message && h("p", { class: "warns" }, say(message)),
      holding && h("p", {}, t("setup.holding")),
      pegs.length > 0 && h("ul", { class: "findings" }, pegs.map(finding)),
      camera && h("p", {}, say(camera)),
      h("p", {}, t(rehearsal ? "setup.rehearsed" : `setup.ends.${kind}.text`)),
      draft && !rehearsal && h("p", {}, t("setup.draft")),
      h(
        "div",
        { class: "row finish" },
        h("button", { class: isFit ? "big" : "primary big", disabled: stopped, onclick: begin }, t(rehearsal || isFit ? "setup.again" : "setup.carry-on")),
        h("a", { class: isFit ? "button primary" : "button", href: "#operator" }, t("setup.to-operator")),
      ),
    ],
  };
}
