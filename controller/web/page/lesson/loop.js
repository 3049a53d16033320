// The recursive program beside one that only repeats itself. Each lists the moves that it made.

import { pegName } from "../parts/board.js";
import { panel } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { t } from "../parts/texts.js";
import { hanoiListing, listing } from "./listing.js";
import { composed, diskBadge, followingBoard, heading, journey } from "./pieces.js";

const MOVES_SHOWN = 7;

export function loop(player) {
  const [board, recursive, iterative] = [followingBoard(player), hanoiListing(player), loopListing(player)];
  const byCalls = recentMoves(player, player.calls.map(({ n, source, target }) => [n, source, target]));
  const byLoop = recentMoves(player, player.loop);
  const element = h(
    "div",
    { class: "loop" },
    heading("loop"),
    panel("recursive", t("lesson.loop.recursive"), recursive.element, h("p", {}, t("lesson.loop.remembers")), byCalls.element),
    panel("table", null, board.element),
    panel("iterative", t("lesson.loop.iterative"), iterative.element, h("p", {}, t("lesson.loop.legal")), byLoop.element),
  );
  return composed(element, board, recursive, iterative, byCalls, byLoop);
}

function loopListing(player) {
  const pairs = player.loop.slice(0, 3).map(([, ...pegs]) => pegs.map(pegName).sort());
  const turns = pairs.map(([one, other]) => `  ${t("lesson.loop.move-between", { one, other })}`);
  const { element, light } = listing([t("lesson.loop.repeat"), ...turns, t("lesson.loop.until")]);
  const draw = () => light(player.step.made && 1 + ((player.step.made - 1) % pairs.length));
  return { element, draw };
}

function recentMoves(player, moves) {
  const element = h("ol", { class: "moves" });
  const item = ([disk, source, target]) => h("li", {}, diskBadge(disk), journey(source, target));
  return { element, draw: () => fill(element, moves.slice(0, player.step.made).slice(-MOVES_SHOWN).map(item)) };
}
