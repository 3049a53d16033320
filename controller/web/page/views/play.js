// For a visitor: choose a game and play it, or watch somebody else's and queue for the next.

import { send } from "../parts/api.js";
import { cameraView } from "../parts/camera.js";
import { chime } from "../parts/chimes.js";
import { choices } from "../parts/controls.js";
import { fill, h, refill } from "../parts/dom.js";
import { figure, isDeadEnd, isHandsOn, isOffered, mayAct, minutes, putRightButton } from "../parts/game.js";
import { listButton, listEditor } from "../parts/list.js";
import { live, onStatus } from "../parts/live.js";
import { movableBoard } from "../parts/movable-board.js";
import { narrator } from "../parts/narration.js";
import { hasText, t } from "../parts/texts.js";

const MODES = ["tap", "scramble", "turns"];
const IN_GAME = ["waiting", "playing", "solved", "choosing", "your-turn"];
const USUAL_CHOICE = { rules: "classic", fresh_tower: true, asked: null };

const press = (button) => () => send("/api/play/press", { button });
const isOpen = ({ phase, stopped }) => !stopped && IN_GAME.includes(phase);
const mayBeginAgain = ({ turn }) => !(turn.has_begun && turn.queue.length);

function menu(status, choice, choose) {
  const isComing = status.mode === "attract" && status.turn.has_begun;
  const card = (mode) => {
    const isBarred = isHandsOn(mode) && !status.hands_on_allowed;
    const isAsked = isComing && choice.asked === mode;
    const note = isAsked ? "play.coming" : isBarred ? "play.barred" : `play.${mode}.text`;
    const disabled = isBarred || !isOpen(status) || (isComing && !isAsked);
    return h(
      "button",
      { class: "card", disabled, "aria-pressed": isAsked, onclick: () => isAsked || choose({ asked: mode }) },
      h("strong", {}, t(`play.${mode}.title`)),
      h("span", {}, t(note)),
    );
  };
  const option = (key, values, label) => choices(values, choice[key], label, (value) => choose({ [key]: value }), { disabled: isComing });
  const options = (label, ...buttons) =>
    h("div", { class: "row options", role: "group", "aria-label": label }, h("span", { class: "label" }, label), buttons);
  return [
    options(t("play.rules"), option("rules", status.rules_offered, (name) => t(`rules.${name}.title`))),
    h("p", { class: "muted rule" }, t(`rules.${choice.rules}.text`)),
    options(
      t("play.start-from"),
      option("fresh_tower", [true, false], (isFresh) => t(isFresh ? "play.fresh-tower" : "play.as-it-stands")),
      listButton(isOpen(status) && !isComing),
    ),
    h("div", { class: "cards" }, MODES.map(card)),
  ];
}

function gameControls(status) {
  const { phase, mode, game } = status;
  const isMyMove = !status.stopped && (phase === "choosing" || phase === "your-turn");
  const button = (name, enabled, onclick = press(name), kind = "") =>
    h("button", { class: `big ${kind}`, disabled: !enabled, onclick }, t(`play.${name}`));
  const begin = (request) => () => send("/api/play/begin", request);
  const mayRestart = isOpen(status) && mayBeginAgain(status);
  return [
    game.number > 0 &&
      h(
        "div",
        { class: "figures" },
        figure(t("game.moves"), game.moves),
        figure(t("play.shortest"), game.shortest),
        h("p", { class: "muted" }, t(`rules.${game.rules}.text`)),
      ),
    phase !== "solved" &&
      h(
        "div",
        { class: "row actions" },
        isHandsOn(mode) && button("done", isMyMove, press("done"), "primary"),
        mode !== "scramble" && [
          button("hint", isMyMove),
          button("undo", isMyMove && game.can_undo, press("undo"), isDeadEnd(status) ? "primary" : ""),
          button("finish", isOpen(status) && game.number > 0),
        ],
        mode === "tap" && button("restart", mayRestart && game.number > 0, begin({ mode, rules: game.rules, fresh_tower: true })),
        mode === "list" && listButton(mayRestart, "big"),
        button("leave", isOpen(status), begin({ mode: "attract" })),
      ),
  ];
}

function queueControls({ turn, you }) {
  const place = turn.queue.indexOf(you) + 1;
  const waiting = turn.queue.length ? t("queue.waiting", { count: turn.queue.length }) : t("queue.empty");
  return [
    h("p", { class: "place" }, place ? t("queue.place", { count: place }) : waiting),
    h(
      "div",
      { class: "row actions" },
      place
        ? h("button", { class: "big", onclick: press("leave") }, t("queue.leave"))
        : h("button", { class: "big primary", onclick: press("join") }, t("queue.join")),
    ),
  ];
}

/** Says how long the player has. It is apart from the narration, which would be read aloud every second. */
function timeLeft(status) {
  const { turn, idle_left_s, mode, phase } = status;
  if (!mayAct(status)) return "";
  if (isOffered(status)) return t("queue.choose-within", { seconds: turn.left_s });
  if (idle_left_s !== null) return t("queue.idle", { seconds: idle_left_s });
  if (!turn.queue.length) return "";
  const waiting = t("queue.waiting", { count: turn.queue.length });
  return isHandsOn(mode) || phase === "solved" ? waiting : waiting + t("queue.ends-in", { time: minutes(turn.left_s) });
}

function mischief(faults) {
  const strike = (name) =>
    h("button", { onclick: () => send("/api/sim/fault", { name }) }, hasText(`faults.${name}`) ? t(`faults.${name}`) : name);
  return [
    h("h3", { class: "label" }, t("play.mischief")),
    h("p", { class: "muted" }, t("play.drag")),
    h("div", { class: "row" }, putRightButton("primary"), faults.map(strike)),
  ];
}

export function mount(root, signal) {
  const [board, voice] = [movableBoard(), narrator({ isPlayers: true })];
  const clock = h("p", { class: "clock" });
  const controls = h("div", { class: "stack" });
  const faults = h("section", { class: "panel stack mischief" });
  const choice = { ...USUAL_CHOICE };
  let before = live.status;

  function choose(change) {
    const { asked, ...settings } = Object.assign(choice, change);
    if (change.asked) send("/api/play/begin", { mode: asked, ...settings });
    draw(live.status);
  }

  function draw(status) {
    const { mode, phase, cause, stopped, game, turn, you, hands_on_allowed, rules_offered } = status;
    // The next visitor at this screen does not inherit the last one's rules.
    if (before.turn.player === you && turn.player !== you) Object.assign(choice, USUAL_CHOICE);
    if (isOffered(status) && !isOffered(before)) chime("turn");
    before = status;
    const showsMenu = mayAct(status) && (mode === "attract" || (phase === "solved" && mayBeginAgain(status)));
    root.classList.toggle("choosing-game", showsMenu && cause !== "abandoned");
    voice.tell(status);
    board.draw();
    clock.textContent = timeLeft(status);
    if (cause === "abandoned") {
      refill(controls, cause, () => h("button", { class: "big primary", onclick: press("done") }, t("play.all-clear")));
    } else if (!mayAct(status)) {
      refill(controls, [turn.queue], () => queueControls(status));
    } else if (showsMenu) {
      const key = [choice, mode, turn.has_begun, isOpen(status), hands_on_allowed, rules_offered];
      refill(controls, key, () => menu(status, choice, choose));
    } else refill(controls, [mode, phase, stopped, game, mayBeginAgain(status)], () => gameControls(status));
    faults.hidden = !status.simulated || !mayAct(status);
    refill(faults, status.faults, () => mischief(status.faults));
  }

  fill(
    root,
    h(
      "div",
      { class: "table" },
      voice.element,
      h("section", { class: "panel position" }, board.element),
      h("section", { class: "controls stack" }, clock, controls),
      cameraView(signal),
      listEditor(() => choice.rules),
    ),
    faults,
  );
  onStatus(draw, signal);
}
