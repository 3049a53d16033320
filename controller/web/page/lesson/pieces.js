// What the chapters have in common.

import { Board, diskColour, pegName } from "../parts/board.js";
import { fill, h, svg } from "../parts/dom.js";
import { t } from "../parts/texts.js";

export const ROLES = ["source", "spare", "target"];

export const heading = (chapter, values) =>
  h("header", {}, h("h2", {}, t(`lesson.${chapter}.title`, values)), h("p", {}, t(`lesson.${chapter}.text`, values)));

export const diskBadge = (disk) => h("b", { class: "badge", style: { background: diskColour(disk) } }, String(disk));

export const journey = (source, target) => `${pegName(source)}→${pegName(target)}`;

/** A board that follows the player, with the last move's arrow. */
export function followingBoard(player) {
  const board = new Board();
  const draw = () => {
    const moved = player.calls[player.step.made - 1];
    board.show(player.state, { ms: player.travelMs });
    board.mark(moved && { lit: [moved.n], arrow: [moved.source, moved.target] });
  };
  return { element: h("div", { class: "fills" }, board.element), draw };
}

/**
 * A drawing in the screen's own pixels, so that its lettering stays legible at any size.
 * `build(width, height, rem)` gives its `shapes`, and a function to `draw` them for the moment.
 */
export function drawing(label, build, signal) {
  const picture = svg("svg", { role: "img", "aria-label": label });
  const element = h("div", { class: "fills" }, picture);
  let built;
  const observer = new ResizeObserver(([{ contentRect }]) => {
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    built = build(contentRect.width, contentRect.height, rem);
    // Paper has another shape than the screen, and the drawing must shrink to it, not be cut off.
    picture.setAttribute("viewBox", `0 0 ${contentRect.width} ${contentRect.height}`);
    fill(picture, built.shapes);
    built.draw();
  });
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
  return { element, draw: () => built?.draw() };
}

/** A chapter, or a part of one, that is drawn by drawing its parts. */
export const composed = (element, ...parts) => ({ element, draw: () => parts.forEach((part) => part.draw()) });
