// Behind the PIN: running the show, answering its requests, and seeing how the hardware is.

import { download, get, send } from "../parts/api.js";
import { Board } from "../parts/board.js";
import { cameraView } from "../parts/camera.js";
import { choices, panel, setting } from "../parts/controls.js";
import { fill, h, refill, toast } from "../parts/dom.js";
import { diskCount, drawFix, putRightButton } from "../parts/game.js";
import { onStatus } from "../parts/live.js";
import { narrator } from "../parts/narration.js";
import { positionForm } from "../parts/position.js";
import { language, say, t } from "../parts/texts.js";
import { installed } from "../technician/look.js";

const VERDICTS = ["fail", "warn", "skipped", "pass"];
const WARM_C = 50;
const RESTS_AT_C = 55;
const CUTS_OUT_C = 70;

const titled = (name, ...children) => panel(`stack ${name}`, t(`operator.${name}`), children);

const button = (name, { enabled = true, primary = false, text = name } = {}) =>
  h(
    "button",
    { class: primary ? "big primary" : "big", disabled: !enabled, onclick: () => send("/api/operator/press", { button: name }) },
    t(`operator.${text}`),
  );

/** What the show is waiting to be told, if anything. */
function answers({ stopped, phase, cause, help, needs_setup, simulated }) {
  if (stopped) return button("clear-stop", { primary: true });
  if (needs_setup) {
    return [
      h("a", { class: "button big primary", href: "#setup" }, t("operator.set-up")),
      button("start", { text: "try-again" }),
      h("a", { class: "button big", href: "#technician" }, t("technician.restore.open")),
    ];
  }
  if (phase === "holding" && cause === "hand") return button("go-ahead", { text: "no-hand" });
  if (phase === "needs-go-ahead") {
    return [simulated && putRightButton("big"), button("go-ahead", { primary: true })];
  }
  if (phase !== "needs-help") return null;
  return [button("go-ahead", { primary: true, text: "look-again" }), help?.cause === "off-peg" && button("do-without")];
}

/** Offers to end a visitor's game, or the turn that they have been offered. */
const endGame = ({ turn, mode }) => (turn.player !== null || mode !== "attract") && button("end-game");

function transport({ phase, cause, pausing, stopped }) {
  const isWaiting = pausing || (phase === "holding" && cause !== "hand");
  return [
    button("start", { enabled: isWaiting, primary: isWaiting && !stopped }),
    button("pause", { enabled: !pausing }),
    button("step", { enabled: !stopped && (phase === "paused" || phase === "playing") }),
    button("park", { enabled: !stopped }),
  ];
}

/** Says whether the arm may be switched off, and whether a pause is still to come. */
function posture({ posture, phase, pausing, stopped }) {
  const isUnderWay = !stopped && (phase === "playing" || phase === "countdown");
  const shown = posture === "parked" && isUnderWay ? "setting-off" : posture;
  return [
    h("p", { class: `verdict ${shown === "parked" ? "pass" : "warn"}` }, t(`operator.postures.${shown}`)),
    pausing && isUnderWay && h("p", { class: "verdict warn" }, t("operator.pause-pending")),
  ];
}

function settings(status) {
  const choice = (key, values) => {
    const adjust = (value) => send("/api/operator/adjust", { [key]: value });
    return setting(t(`operator.${key}.title`), t(`operator.${key}.text`), choices(values, status[key], (value) => t(`operator.values.${value}`), adjust));
  };
  return [choice("pace", ["gentle", "fast"]), choice("hands_on_allowed", [false, true]), choice("resumes_by_itself", [false, true])];
}

function health({ health: { temperatures_c, bad_exchanges }, phase, cause, has_picture, needs_setup }) {
  const line = (device, hasAnswered, text) => {
    const isAway = (phase === "offline" && cause === device) || (needs_setup && !hasAnswered);
    const [verdict, said] = isAway ? ["fail", t("operator.away")] : hasAnswered ? ["pass", text] : ["", t("operator.awaited")];
    return h("p", { class: `verdict ${verdict}` }, h("strong", {}, t(`operator.${device}`)), said);
  };
  const servo = (heat, index) =>
    h(
      "label",
      { class: "servo" },
      t("operator.servo", { number: index + 1 }),
      h("meter", { value: heat, max: CUTS_OUT_C, low: WARM_C, high: RESTS_AT_C, optimum: 0 }),
      h("span", { class: "number" }, `${Math.round(heat)} °C`),
    );
  return [
    line("arm", !needs_setup && phase !== "starting", t("operator.lost-replies", { count: bad_exchanges })),
    line("camera", has_picture, t("operator.sending")),
    temperatures_c.length ? h("div", { class: "servos" }, temperatures_c.map(servo)) : h("p", { class: "muted" }, t("operator.no-heat")),
  ];
}

function helpPictures(status) {
  const [now, fixed] = [new Board(), new Board()];
  now.show(status.help.seen, { disks: diskCount(status) });
  drawFix(fixed, status);
  const captioned = (key, board) => h("figure", {}, h("figcaption", { class: "label" }, t(key)), board.element);
  return [captioned("operator.as-seen", now), captioned("operator.as-wanted", fixed)];
}

const checked = ({ title, verdict, message, fix, time }) =>
  h(
    "li",
    { class: `verdict ${verdict}` },
    h("strong", {}, t(`operator.verdicts.${verdict}`)),
    h("span", {}, `${say(title)}: ${say(message)}`, fix && h("em", {}, ` ${say(fix)}`)),
    h("time", { class: "muted" }, time),
  );

/** The checks, worst first, under one line that says whether the exhibit may open. */
function checkList(found) {
  const sorted = VERDICTS.flatMap((verdict) => found.filter((each) => each.verdict === verdict));
  const worst = sorted[0].verdict;
  return [h("li", { class: `verdict overall ${worst}`, role: "status" }, t(`operator.overall.${worst}`)), sorted.map(checked)];
}

/** Buttons here come and go, so the second half of a double tap could land on one that was not meant. */
function ignoreSecondTap(event) {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

export function mount(root, signal) {
  root.addEventListener("click", ignoreSecondTap, { capture: true, signal });
  const voice = narrator();
  const [asked, buttons] = [h("div", { class: "row" }), h("div", { class: "transport" })];
  const [options, vitals] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
  const [pictures, notices, checks] = [h("div", { class: "fix" }), h("ul", { class: "lines" }), h("ul", { class: "lines" })];
  const reason = h("p", { class: "reason" });
  const [arm, correction] = [h("div", { class: "posture", role: "status" }), h("div", { class: "correction" })];
  const software = h("p", { class: "muted" });
  const load = (path, draw) => get(`/api/operator/${path}`).then(draw, (refusal) => toast(refusal.message));
  const drawChecks = (lines) => {
    fill(checks, lines);
    checks.parentElement.scrollIntoView({ block: "nearest" });
  };
  const drawNotices = (texts) => {
    fill(notices, texts.map((text) => h("li", {}, say(text))));
    fill(reason, say(texts[0]));
  };
  const check = async ({ currentTarget: pressed }) => {
    pressed.disabled = true;
    drawChecks(h("li", { class: "muted" }, t("operator.checking")));
    await get("/api/operator/checks").then(checkList).then(drawChecks, (refusal) => {
      fill(checks);
      toast(refusal.message);
    });
    pressed.disabled = false;
  };
  const report = (form) => {
    const onclick = () => download(`/api/operator/report.${form}?language=${language}`).catch((refusal) => toast(refusal.message));
    return h("button", { onclick }, t(`operator.report-${form}`));
  };
  fill(
    root,
    h(
      "div",
      { class: "column" },
      h("section", { class: "panel stack" }, voice.element, arm, reason, pictures, asked, correction, buttons),
      titled("settings", options),
      titled(
        "care",
        h(
          "div",
          { class: "row" },
          h("a", { class: "button", href: "#setup" }, t("operator.set-up")),
          "title" in installed() && h("a", { class: "button", href: "#technician" }, t("technician.open")),
          h("button", { onclick: check }, t("operator.check")),
          ["html", "csv"].map(report),
          h("a", { class: "button", href: "#audience" }, t("operator.lock")),
        ),
        checks,
      ),
    ),
    h("div", { class: "column" }, cameraView(signal), titled("health", vitals), titled("notices", notices), h("div", { class: "row about" }, report("zip"), software)),
  );
  load("version", (version) => fill(software, `hanoi-arm ${version}`));

  let noticed;
  onStatus((status) => {
    const { phase, cause, pausing, stopped, help, needs_setup } = status;
    voice.tell(status);
    root.classList.toggle("unready", needs_setup);
    const latest = status.news.at(-1);
    const isExplained = latest?.event === "refused" || ["paused", "unsaved-stop"].includes(latest?.cause);
    reason.hidden = !(needs_setup || isExplained || phase === "needs-go-ahead" || phase === "offline" || (help && !help.wanted));
    refill(pictures, help, () => help?.seen && help.wanted && helpPictures(status));
    refill(arm, [status.posture, phase, pausing, stopped, needs_setup], () => !needs_setup && posture(status));
    refill(correction, [help, stopped], () => status.may_be_misread && !stopped && positionForm(status));
    refill(asked, [phase, cause, stopped, needs_setup, status.turn.player, status.mode], () => [answers(status), endGame(status)]);
    refill(buttons, [phase, cause, pausing, stopped], () => transport(status));
    refill(options, [status.pace, status.hands_on_allowed, status.resumes_by_itself], () => settings(status));
    refill(vitals, [status.health, phase, cause, status.has_picture, needs_setup], () => health(status));
    if (noticed !== status.notices_mark) load("notices", drawNotices);
    noticed = status.notices_mark;
  }, signal);
}
