// The shell: the bar, the alarm, and whichever view the address names.
//
// A view is views/NAME.js with styles/NAME.css. It exports `mount(root, signal)`, and tidies up when
// the signal aborts. It is mounted afresh when the language changes.

import { watchForAlarms } from "./parts/alarm.js";
import { get, send } from "./parts/api.js";
import { drawBar } from "./parts/bar.js";
import { fill, toast, useStyle } from "./parts/dom.js";
import { connect, live, onStatus } from "./parts/live.js";
import { askForPin } from "./parts/pin.js";
import { loadTexts } from "./parts/texts.js";
import { watchLook } from "./technician/look.js";
import { speakNarration } from "./technician/speech.js";
import { showVisitorStrip } from "./technician/strip.js";

const OPEN_VIEWS = ["audience", "play", "lesson"];
const LOCKED_VIEWS = ["operator", "setup", "technician"];

const root = document.getElementById("view");
let mounted = new AbortController();
let shown;
let hasSeenPlay = false;

function wantedView() {
  const name = location.hash.slice(1).split("/")[0];
  const { phase, needs_setup, awaits_pin } = live.status;
  if (name && name !== "audience" && [...OPEN_VIEWS, ...LOCKED_VIEWS].includes(name)) return name;
  // A wall that has shown a game is not turned into a keypad because a set-up begins elsewhere.
  if (needs_setup && !name && !hasSeenPlay) return "setup";
  // At a first start, the PIN is set before any visitor has the chance to.
  if (awaits_pin && !name && ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname)) return "operator";
  // With no arm to watch, the audience gets the lesson until it is back.
  return needs_setup || phase === "offline" ? "lesson" : "audience";
}

async function show() {
  const name = wantedView();
  // The screen that the operator walks away from may be the visitors' own.
  if (LOCKED_VIEWS.includes(shown) && OPEN_VIEWS.includes(name)) send("/api/lock");
  shown = name;
  mounted.abort();
  const { signal } = (mounted = new AbortController());
  if (LOCKED_VIEWS.includes(name) && !location.hash) history.replaceState(null, "", `#${name}`);
  drawBar(name, changeLanguage);
  showVisitorStrip(name, signal);
  const [view, access] = await Promise.all([
    import(`./views/${name}.js`),
    LOCKED_VIEWS.includes(name) ? get("/api/access") : { unlocked: true },
    useStyle(name),
  ]);
  if (signal.aborted) return;
  fill(root).className = access.unlocked ? name : "";
  if (access.unlocked) await view.mount(root, signal);
  else askForPin(root, access, showOrSay);
}

const showOrSay = () => show().catch((error) => toast(error.message));

async function changeLanguage(language) {
  await loadTexts(language);
  await showOrSay();
}

await Promise.all([loadTexts(), useStyle("show")]);
drawBar(null, changeLanguage);
watchForAlarms();
watchLook({ redrawBar: () => drawBar(shown, changeLanguage), reloadTexts: changeLanguage });
speakNarration();
addEventListener("hashchange", () => live.connected && showOrSay());
addEventListener("locked", showOrSay);
let wasConnected = false;
onStatus(({ overlay, state, mat }) => {
  hasSeenPlay ||= state !== null;
  overlay?.colours.forEach((colour, index) => document.body.style.setProperty(`--disk-${index + 1}`, colour));
  const isBack = live.connected && !wasConnected;
  wasConnected = live.connected;
  const isOtherBoard = document.body.classList.contains("mat") !== document.body.classList.toggle("mat", mat);
  if (isBack || isOtherBoard || (live.connected && wantedView() !== shown)) showOrSay();
});
connect();
