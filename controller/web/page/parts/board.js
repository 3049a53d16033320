// The drawn board. Pegs count from 0 and disks from 1, and a state lists each peg from the bottom up.

import { fill, svg } from "./dom.js";
import { t } from "./texts.js";

// In the drawing's own units: from peg to peg, the room under the base, and that over the pegs.
const PITCH = 300;
const FOOT = 125;
const SKY = 95;
const NARROWEST = 96;
const WIDEST = 272;

export const pegName = (peg) => String.fromCharCode(65 + peg);
export const diskColour = (disk) => `var(--disk-${((disk - 1) % 10) + 1})`;

const stillness = matchMedia("(prefers-reduced-motion: reduce)");
const pegX = (peg) => (peg + 0.5) * PITCH;
const at = ([x, y]) => ({ transform: `translate(${x}px, ${y}px)` });

export class Board {
  #pegs = [];
  #disks = new Map();
  #places = new Map();
  #arrow = svg("path", { class: "arrow" });
  #onPeg;
  #size;
  #thickness;
  #floor;

  /** With `onPeg`, each peg is a button. */
  constructor({ onPeg } = {}) {
    this.#onPeg = onPeg;
    this.element = svg("svg", { class: "board", role: "group" });
  }

  /**
   * Disks that have changed place travel there in `ms`. `lifted` is a peg whose top disk hovers.
   * `disks` is the size of the set, where some are missing from the state.
   */
  show(state, { ms = 600, lifted = null, disks = Math.max(1, ...state.flat()) } = {}) {
    if (this.#size !== `${state.length} ${disks}`) this.#build(state.length, disks);
    const present = new Set(state.flat());
    for (const [disk, element] of this.#disks) element.style.display = present.has(disk) ? "" : "none";
    state.forEach((stack, peg) =>
      stack.forEach((disk, level) => {
        const hovers = peg === lifted && level === stack.length - 1;
        this.#move(disk, [pegX(peg), hovers ? this.#sky : this.#floor - (level + 0.5) * this.#thickness], ms);
      }),
    );
    const said = state.map((stack, peg) => `${pegName(peg)}: ${stack.join(", ") || t("board.empty")}`);
    this.element.setAttribute("aria-label", said.join("; "));
    this.element.dataset.state = state.map((stack) => stack.join(disks > 9 ? "," : "")).join("/");
  }

  /** Replaces all marks: words under pegs, lit pegs, lit and dimmed disks, and an arrow [from, to]. */
  mark({ captions = [], pegs = [], lit = [], dim = [], arrow = null } = {}) {
    this.#pegs.forEach((element, peg) => {
      element.classList.toggle("lit", pegs.includes(peg));
      element.querySelector(".caption").textContent = captions[peg] ?? "";
    });
    for (const [disk, element] of this.#disks) {
      element.classList.toggle("lit", lit.includes(disk));
      element.classList.toggle("dim", dim.includes(disk));
    }
    this.#arrow.setAttribute("d", arrow ? arrowPath(...arrow) : "");
  }

  /** The peg under a pointer event, or null. */
  pegAt(event) {
    const peg = Math.floor(this.#pointOf(event).x / PITCH);
    return peg in this.#pegs ? peg : null;
  }

  /** Holds a disk under a pointer, until the next `show`. */
  drag(disk, event) {
    const { x, y } = this.#pointOf(event);
    this.#move(disk, [x, Math.min(y, this.#floor - this.#thickness / 2)], 0);
  }

  #pointOf({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.element.getScreenCTM().inverse());
  }

  get #sky() {
    return SKY - this.#thickness / 2 - 8;
  }

  #build(pegs, disks) {
    this.#size = `${pegs} ${disks}`;
    this.#thickness = Math.min(56, 320 / disks);
    this.#floor = SKY + Math.max(3.6, disks + 0.6) * this.#thickness;
    this.#places.clear();
    this.#pegs = Array.from({ length: pegs }, (_, peg) => this.#peg(peg));
    this.#disks = new Map(Array.from({ length: disks }, (_, index) => [index + 1, this.#disk(index + 1, disks)]));
    this.element.setAttribute("viewBox", `0 0 ${pegs * PITCH} ${this.#floor + FOOT}`);
    const base = svg("rect", { class: "base", y: this.#floor, width: pegs * PITCH, height: 14, rx: 7 });
    fill(this.element, this.#pegs, base, this.#arrow, [...this.#disks.values()]);
  }

  #peg(peg) {
    const [x, floor] = [pegX(peg), this.#floor];
    const press = () => this.#onPeg(peg);
    const asButton = this.#onPeg && {
      role: "button",
      tabindex: 0,
      "aria-label": t("board.peg", { peg: pegName(peg) }),
      onclick: press,
      onkeydown: (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        press();
      },
    };
    return svg(
      "g",
      { class: "peg", ...asButton },
      svg("rect", { class: "zone", x: x - PITCH / 2 + 5, y: 3, width: PITCH - 10, height: floor + FOOT - 6, rx: 22 }),
      svg("rect", { class: "rod", x: x - 8, y: SKY, width: 16, height: floor - SKY + 8, rx: 8 }),
      svg("path", { class: "cross", d: `M${x - 30} ${floor - 26}l60 18m0 -18l-60 18` }),
      svg("text", { class: "letter", x, y: floor + 50 }, pegName(peg)),
      svg("text", { class: "caption", x, y: floor + 96 }),
    );
  }

  #disk(disk, disks) {
    const width = WIDEST - (disks - disk) * Math.min(62, (WIDEST - NARROWEST) / Math.max(1, disks - 1));
    const height = this.#thickness - 3;
    const [x, y] = [-width / 2, -height / 2];
    return svg(
      "g",
      { class: "disk" },
      svg("rect", { class: "body", x, y, width, height, rx: height * 0.36, style: { fill: diskColour(disk) } }),
      svg("rect", { class: "shine", x: x + height * 0.3, y: y + 4, width: width - height * 0.6, height: height * 0.12, rx: 3 }),
      svg("text", { y: 1, "font-size": height * 0.74 }, String(disk)),
    );
  }

  #move(disk, to, ms) {
    const [element, from] = [this.#disks.get(disk), this.#places.get(disk)];
    if (!element || String(from) === String(to)) return;
    this.#places.set(disk, to);
    for (const animation of element.getAnimations()) animation.cancel();
    Object.assign(element.style, at(to));
    if (!from || !ms || stillness.matches) return;
    const path = from[0] === to[0] ? [from, to] : [from, [from[0], this.#sky], [to[0], this.#sky], to];
    element.animate(evenlyPaced(path), { duration: ms, easing: "ease-in-out" });
  }
}

function evenlyPaced(path) {
  let total = 0;
  const reached = path.map(([x, y], index) => {
    const [lastX, lastY] = path[Math.max(0, index - 1)];
    return (total += Math.hypot(x - lastX, y - lastY));
  });
  return path.map((point, index) => ({ ...at(point), offset: reached[index] / total }));
}

function arrowPath(source, target) {
  const way = Math.sign(target - source);
  const [from, to, y] = [pegX(source) + 30 * way, pegX(target) - 30 * way, SKY - 20];
  const bend = 50 * way;
  return `M${from} ${y} C${from + bend} 0 ${to - bend} 0 ${to} ${y} m${-28 * way} -9 L${to} ${y} l${3 * way} -29`;
}
