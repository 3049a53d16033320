// The bar at the top of every view, with the stop.

import { installed } from "../technician/look.js";
import { send } from "./api.js";
import { isMuted, setMuted } from "./chimes.js";
import { fill, h, svg } from "./dom.js";
import { languageControl, t } from "./texts.js";

const TABS = ["audience", "play", "lesson", "operator"];
const LONGEST_ON_ONE_LINE = 22;
const SPEAKER = "M3 9v6h4l5 4V5L7 9z";

const stop = () => send("/api/stop");

addEventListener("keydown", (event) => event.key === "Escape" && !event.repeat && stop());

// It acts as the finger lands: a hurried press often slides off before it lifts.
const stopButton = h("button", {
  id: "stop",
  "aria-keyshortcuts": "Escape",
  onpointerdown: stop,
  onclick: (event) => event.detail === 0 && stop(),
});

function soundButton() {
  const icon = svg("path");
  const button = h("button", { class: "quiet" }, svg("svg", { viewBox: "0 0 24 24" }, icon));
  const draw = () => {
    icon.setAttribute("d", SPEAKER + (isMuted() ? "M16 9l6 6m0-6l-6 6" : "M16 9a4 4 0 0 1 0 6m3-9a8 8 0 0 1 0 12"));
    button.ariaLabel = button.title = t(isMuted() ? "shell.sound-on" : "shell.sound-off");
  };
  button.onclick = () => {
    setMuted(!isMuted());
    draw();
  };
  draw();
  return button;
}

export function drawBar(view, changeLanguage) {
  const { title, logo_mark } = installed();
  const current = ["setup", "technician"].includes(view) ? "operator" : view;
  const tab = (name) =>
    h("a", { href: `#${name}`, "aria-current": name === current ? "page" : null }, t(`shell.${name}`));
  const logo = h("img", logo_mark ? { src: `api/logo.png?${logo_mark}`, class: "logo", alt: "" } : { src: "icon.svg", alt: "" });
  const bar = document.getElementById("bar");
  const controls = () => [...bar.querySelectorAll("a, button")];
  const focused = controls().indexOf(document.activeElement);
  document.title = title || t("shell.title");
  stopButton.textContent = t("shell.stop");
  fill(
    bar,
    h("h1", {}, logo, h("span", { class: title?.length > LONGEST_ON_ONE_LINE && "long" }, title || t("shell.title"))),
    h("nav", {}, TABS.map(tab)),
    soundButton(),
    languageControl(changeLanguage),
    stopButton,
  );
  controls()[focused]?.focus();
}
