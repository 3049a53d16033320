// Every position as a dot and every legal move as a line, with the solution's path through them.

import { pegName } from "../parts/board.js";
import { panel } from "../parts/controls.js";
import { h, svg } from "../parts/dom.js";
import { t } from "../parts/texts.js";
import { composed, drawing, followingBoard, heading } from "./pieces.js";

const PEGS = [0, 1, 2];
const CORNERS = [[0, 0], [0.5, -Math.sqrt(3) / 2], [1, 0]];
const FINEST_PX = 5;
const MOST_LETTERED = 3;

export function triangle(player, signal) {
  const [board, map] = [followingBoard(player), drawing(t("lesson.triangle.tab"), (...size) => build(player, ...size), signal)];
  const values = { positions: (3 ** player.disks).toLocaleString("en"), count: player.disks };
  const element = h(
    "div",
    { class: "triangle" },
    heading("triangle", values),
    panel("map", null, map.element),
    panel("table", null, board.element, h("p", {}, t("lesson.triangle.why"), " ", player.disks <= MOST_LETTERED && t("lesson.triangle.letters"))),
  );
  return composed(element, board, map);
}

/**
 * Where a position lies, in moves from the corner of peg A. `pegs` begins with the largest disk.
 * That disk picks a third of the triangle, in which the other two pegs' corners are swapped.
 */
function placeOf(pegs) {
  let [x, y, corners] = [0, 0, CORNERS];
  for (const peg of pegs) {
    [x, y] = [2 * x + corners[peg][0], 2 * y + corners[peg][1]];
    corners = PEGS.map((other) => corners[other === peg ? peg : 3 - peg - other]);
  }
  return [x, y];
}

const pegsOf = (state, disks) => Array.from({ length: disks }, (_, index) => state.findIndex((stack) => stack.includes(disks - index)));

/** Every way to put so many disks on pegs. */
const placings = (disks) => (disks ? placings(disks - 1).flatMap((pegs) => PEGS.map((peg) => [...pegs, peg])) : [[]]);

function build(player, width, height, rem) {
  const { disks, states } = player;
  const [span, margin] = [2 ** disks - 1, 2.6 * rem];
  const side = Math.max(1, Math.min(width - 2 * margin, (height - 2 * margin) / -CORNERS[1][1]));
  const [unit, left, bottom] = [side / span, (width - side) / 2, (height - side * CORNERS[1][1]) / 2];
  const pixel = (pegs) => placeOf(pegs).map((part, axis) => (axis ? bottom : left) + unit * part);
  const filled = (larger, peg) => [...larger, ...Array(disks - larger.length).fill(peg)];

  // A disk moves between two pegs when all the smaller ones are on the third.
  const lines = [];
  for (let larger = 0; larger < disks; larger++) {
    const isTooFine = unit * 2 ** (disks - larger - 1) < FINEST_PX && larger < disks - 1;
    for (const above of placings(larger)) {
      if (isTooFine) lines.push(`M${PEGS.map((peg) => pixel(filled(above, peg))).join("L")}Z`);
      else for (const peg of PEGS) lines.push(`M${[1, 2].map((turn) => pixel(filled([...above, (peg + turn) % 3], peg))).join("L")}`);
    }
    if (isTooFine) break;
  }

  const radius = Math.min(0.38 * unit, 1.7 * rem);
  const isLettered = disks <= MOST_LETTERED;
  const dot = (pegs) => {
    const [x, y] = pixel(pegs);
    const letters = isLettered && svg("text", { x, y, "font-size": Math.min(rem, (2.3 * radius) / disks) }, pegs.map(pegName).join(""));
    return svg("g", { class: "position" }, svg("circle", { cx: x, cy: y, r: isLettered ? radius : radius / 2 }), letters);
  };
  const dots = new Map(unit > 2 * FINEST_PX ? placings(disks).map((pegs) => [pegs.join(), dot(pegs)]) : []);
  const corner = (peg) => {
    const [x, y] = pixel(filled([], peg));
    const away = (isLettered ? radius : 0.3 * rem) + 0.75 * rem;
    return svg("text", { class: "corner", x, y: peg === 1 ? y - away : y + away }, t("lesson.triangle.corner", { peg: pegName(peg) }));
  };

  const way = states.map((state) => pegsOf(state, disks));
  const points = way.map(pixel);
  const path = svg("polyline", { class: "path" });
  const here = svg("circle", { class: "here", r: isLettered ? radius + 0.2 * rem : Math.max(0.7 * radius, 0.45 * rem) });
  const draw = () => {
    const { made } = player.step;
    path.setAttribute("points", points.slice(0, made + 1).join(" "));
    here.style.transitionDuration = `${player.travelMs}ms`;
    here.style.transform = `translate(${points[made].join("px, ")}px)`;
    if (dots.size) way.forEach((pegs, index) => dots.get(pegs.join()).classList.toggle("visited", index <= made));
  };
  const moves = svg("path", { class: "legal", d: lines.join(""), "stroke-width": Math.min(Math.max(unit / 20, 0.8), 3) });
  return { shapes: [moves, path, [...dots.values()], PEGS.map(corner), here], draw };
}
