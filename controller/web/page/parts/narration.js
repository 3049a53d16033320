// Plain words for what is happening. They follow from the status alone, so a reloaded page agrees.

import { pegName } from "./board.js";
import { h, refill } from "./dom.js";
import { wasStoppedByEscape } from "./escape.js";
import { isDeadEnd, isHandsOn, isOffered, isVisitorSolving, mayAct } from "./game.js";
import { listMistake, listPlaying } from "./list.js";
import { hasText, language, t } from "./texts.js";

const WARNING_PHASES = ["countdown", "holding", "stopped", "needs-help", "needs-go-ahead"];

const moveWords = ([disk, from, to]) => ({ disk, from: pegName(from), to: pegName(to) });

/** Gives the latest event that matters, unless one of `endedBy` has come since. */
function standing({ news }, matters, endedBy) {
  const latest = news.findLast((each) => matters(each) || endedBy.includes(each.event));
  return latest && matters(latest) ? latest : null;
}

function surprise(news) {
  if (news.event === "fewer") return t("news.fewer", { count: news.disks.length });
  if (news.event !== "replan") return t(`news.${news.event}`, news);
  const disks = new Intl.ListFormat(language).format(news.disks.map(String));
  return t("news.meddled", { count: news.disks.length, disks }) + t("news.new-plan", { count: news.moves });
}

/** Says whether the news is of putting a disk back, and the arm has gone on to another disk. */
const isOvertaken = (news, move) => ["retrieve", "set-down", "unstack"].includes(news?.event) && move && move[0] !== news.disk;

function playing(status, goal, isMine) {
  const { move, mode, game, taps, takes_taps, finished_by_arm } = status;
  const doing = move ? t("now.move", moveWords(move)) : t("now.looking");
  const latest = standing(status, (each) => each.is_narrated, ["move", "solved", "turn"]);
  const news = isOvertaken(latest, move) ? null : latest;
  const isListed = mode === "list" && !takes_taps && !finished_by_arm;
  const whose = status.turn.has_begun && mode !== "attract" && !isMine ? t("now.visitor.playing") : "";
  if (isListed && (game.is_restoring || !news)) {
    const said = listPlaying(status, doing);
    return { ...said, text: whose + said.text };
  }
  if (isHandsOn(mode)) return { title: t("now.hands-off"), text: news ? surprise(news) : doing, tone: "warn" };
  if (news) return { title: surprise(news), text: doing, tone: "invite" };
  if (game.is_restoring) return { title: t("now.fresh-tower"), text: whose + doing };
  if (whose) return { title: doing, text: whose + goal };
  const waiting = taps.map(([from, to]) => t("now.tapped", { from: pegName(from), to: pegName(to) }));
  return { title: doing, text: waiting.length ? t("now.next", { moves: new Intl.ListFormat(language).format(waiting) }) : goal };
}

function visitorsTurn(status, goal, isMine) {
  const { phase, mode, hint, game } = status;
  const key = phase === "choosing" ? "tap" : mode === "scramble" ? "scramble" : "turns";
  const title = t(`now.${key}.title`);
  const objection = standing(status, (each) => each.event === "illegal", ["move", "hint", "turn", "game"]);
  if (objection?.cause === "list") return listMistake(objection);
  if (isMine && isDeadEnd(status)) {
    return { title: t("now.dead-end.title"), text: t(game.can_undo ? "now.dead-end.undo" : "now.dead-end.again"), tone: "warn" };
  }
  const objected = objection && t(hasText(`objections.${objection.cause}`) ? `objections.${objection.cause}` : "objections.other", objection);
  // Somebody whose hands are on the disks looks at the wall, and not at their phone.
  if (!isMine) return { title: t("now.visitor.title"), text: key === "tap" ? t("now.visitor.tap", { goal }) : objected || t("now.visitor.hands") };
  if (objected) return { title: objected, text: t("now.try-again"), tone: "warn" };
  if (hint) return { title, text: t("now.hint", moveWords(hint)) };
  return { title: mode === "list" ? t("list.ended") : title, text: t(`now.${key}.text`, { goal }) };
}

function solved({ mode, finished_by_arm, game: { moves, shortest } }) {
  const isHelped = finished_by_arm && !isHandsOn(mode);
  const title = t(isHelped ? "now.finished" : "now.solved", { count: moves });
  if (moves > shortest) return { title, text: t("now.could-be", { count: shortest }) };
  return { title, text: t(isVisitorSolving(mode) && !finished_by_arm ? "now.perfect" : "now.shortest") };
}

function helpWords({ cause, disk, peg }) {
  const key = hasText(`help.${cause}`) ? `help.${cause}` : "help.unreadable";
  const values = { disk, peg: pegName(peg ?? 0) };
  return { title: t(`${key}.title`, values), text: t(`${key}.text`, values) };
}

function words(status, isMine) {
  const { cause, game } = status;
  const phase = status.stopped ? "stopped" : status.phase;
  const goal = game.number ? t("now.goal", { peg: pegName(game.goal_peg) }) : "";
  const rules = game.number && status.mode === "attract" ? t(`rules.${game.rules}.text`) : "";
  if (phase === "playing") return playing(status, goal + rules, isMine);
  if (phase === "choosing" || phase === "your-turn") return { tone: "invite", ...visitorsTurn(status, goal, isMine) };
  if (cause === "program" && phase === "paused") return { title: t("list.waiting"), text: "" };
  if (phase === "solved") return { tone: "good", ...solved(status) };
  if (phase === "needs-help" && status.help) return { tone: "warn", ...helpWords(status.help) };
  if (phase === "paused" && status.posture === "parked") return { title: t("phases.parked.title"), text: t("phases.parked.text") };
  const key = [`phases.${phase}/${cause}`, `phases.${phase}`, "phases.paused"].find(hasText);
  const tone = WARNING_PHASES.includes(phase) ? "warn" : "";
  const text = phase === "stopped" && cause !== "door" && wasStoppedByEscape() ? t("escape.pressed") : t(`${key}.text`);
  return { title: t(`${key}.title`, { seconds: status.countdown_s }), text, tone };
}

/** Gives what the player's view says in place of a game that the arm plays alone, if anything. */
function invitation(status, said) {
  const isFree = status.mode === "attract" && ["playing", "solved", "waiting"].includes(status.phase) && !status.stopped;
  if (!isFree) return null;
  if (isOffered(status)) return { title: t("queue.your-turn"), text: "", tone: "invite" };
  if (!mayAct(status)) return { title: t("queue.choosing"), text: said.title };
  return status.phase === "playing" && !said.tone ? { title: t("play.invitation"), text: said.title } : null;
}

/** With `isPlayers` it speaks to the visitor at this screen, and otherwise to onlookers. */
export function narrator({ isPlayers = false } = {}) {
  const element = h("div", { "aria-live": "polite" });
  const tell = (status) => {
    const said = words(status, isPlayers && mayAct(status));
    const { title, text, tone = "" } = (isPlayers && invitation(status, said)) || said;
    element.className = `narration ${tone}`;
    refill(element, [title, text], () => [h("h2", {}, title), h("p", {}, text)]);
  };
  return { element, tell };
}
