// A picture on which the foot and the tip of each peg are marked, by mouse, finger or keyboard.

import { h, svg } from "../parts/dom.js";
import { magnify } from "./magnifier.js";
import { Marks } from "./marks.js";

const COLOURS = ["#ffd166", "#6cc5ff", "#ff9ecb", "#7ee0a1", "#c9a7ff", "#ffa96b"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const REACH_SCREEN_PX = { mouse: 12, pen: 16, touch: 24 };
const DRAG_FROM_SCREEN_PX = 4;

export const tint = (node, peg) => node.style.setProperty("--peg", COLOURS[peg % COLOURS.length]);

export class Marker {
  locked = false;
  stage = h("div", { id: "stage", tabindex: 0, role: "application" });
  magnifier = h("canvas", { id: "magnifier", width: 320, height: 320, hidden: true });
  #cross = h("div", { id: "cross", hidden: true });
  #rods = svg("svg", { id: "rods" });
  #picture;
  #handles;
  #owner;
  #aim; // Where the keyboard's cross is.
  #press = null;
  #nudged = -1; // The mark that the last key moved; a run of nudges is undone as one.

  /** `owner` has a `label`, a `nameOf({name, end})` for each mark, `onChange`, and the `confirm` button. */
  static async of(url, pegNames, owner) {
    const picture = h("img", { id: "picture", src: url, alt: "", draggable: "false" });
    await picture.decode();
    return new Marker(picture, pegNames, owner);
  }

  constructor(picture, pegNames, owner) {
    const { stage } = this;
    const marks = (this.marks = new Marks(pegNames, picture.naturalWidth, picture.naturalHeight));
    this.#picture = picture;
    this.#owner = owner;
    this.#aim = { x: Math.floor(marks.width / 2), y: Math.floor(marks.height / 2) };
    this.#handles = Array.from({ length: 2 * pegNames.length }, (_, index) => {
      const mark = marks.describe(index);
      const handle = h("div", { class: `mark ${mark.end}`, tabindex: 0, role: "button", "aria-label": owner.nameOf(mark), hidden: true });
      tint(handle, mark.peg);
      return handle;
    });
    stage.ariaLabel = owner.label;
    stage.style.setProperty("--aspect", marks.width / marks.height);
    stage.append(picture, this.#rods, this.#cross, ...this.#handles);
    stage.addEventListener("pointerdown", (event) => this.#onPress(event));
    stage.addEventListener("pointermove", (event) => this.#onMove(event));
    stage.addEventListener("pointerup", (event) => this.#onRelease(event));
    stage.addEventListener("pointercancel", (event) => this.#onRelease(event));
    stage.addEventListener("pointerleave", () => this.#closeUp(null));
    stage.addEventListener("keydown", (event) => this.#onKey(event));
    stage.addEventListener("focusout", () => {
      this.#cross.hidden = true;
      if (!this.#press) this.#closeUp(null);
    });
  }

  /** Once it is on the page. The undo keys work anywhere, until `signal` aborts. */
  start(undoButton, signal) {
    const undo = () => {
      if (this.locked || this.#press) return;
      this.marks.undo();
      this.#nudged = -1;
      this.#draw();
      if (document.activeElement !== undoButton || !this.marks.canUndo) this.stage.focus();
    };
    const isUndo = ({ key, ctrlKey, metaKey }) => key === "Backspace" || (key === "z" && (ctrlKey || metaKey));
    undoButton.addEventListener("click", undo);
    document.addEventListener("keydown", (event) => isUndo(event) && undo(), { signal });
    this.#draw();
    this.stage.focus({ focusVisible: false, preventScroll: true });
  }

  get #pixelsPerScreenPixel() {
    return this.marks.width / this.#picture.getBoundingClientRect().width;
  }

  #shares({ x, y }) {
    return [`${(100 * (x + 0.5)) / this.marks.width}%`, `${(100 * (y + 0.5)) / this.marks.height}%`];
  }

  #place(node, point) {
    [node.style.left, node.style.top] = this.#shares(point);
  }

  #closeUp(point) {
    magnify(this.magnifier, this.#picture, point);
  }

  #draw() {
    const { points, pegNames } = this.marks;
    this.#handles.forEach((handle, index) => {
      handle.hidden = index >= points.length;
      if (!handle.hidden) this.#place(handle, points[index]);
    });
    this.#rods.replaceChildren();
    pegNames.forEach((_, peg) => {
      const [foot, tip] = points.slice(2 * peg);
      if (!tip) return;
      const rod = this.#rods.appendChild(svg("line"));
      const ends = [...this.#shares(foot), ...this.#shares(tip)];
      ["x1", "y1", "x2", "y2"].forEach((name, index) => rod.setAttribute(name, ends[index]));
      tint(rod, peg);
    });
    this.#owner.onChange(this.marks);
  }

  #pointAt(event) {
    const box = this.#picture.getBoundingClientRect();
    return this.marks.inside({
      x: ((event.clientX - box.left) / box.width) * this.marks.width - 0.5,
      y: ((event.clientY - box.top) / box.height) * this.marks.height - 0.5,
    });
  }

  #markUnder(event) {
    const reach = REACH_SCREEN_PX[event.pointerType] ?? REACH_SCREEN_PX.mouse;
    return this.marks.near(this.#pointAt(event), reach * this.#pixelsPerScreenPixel);
  }

  #addMark(point) {
    if (this.marks.complete) return;
    this.marks.remember();
    this.marks.put(this.marks.points.length, point);
    this.#aim = point;
  }

  #onPress(event) {
    if (!event.isPrimary || event.button !== 0 || this.locked) return;
    this.stage.setPointerCapture(event.pointerId);
    const grabbed = this.#markUnder(event);
    this.#press = { start: this.#pointAt(event), grabbed, origin: this.marks.points[grabbed], dragging: false };
    this.#nudged = -1;
    this.#cross.hidden = true;
    this.#closeUp(this.#press.start);
  }

  #onMove(event) {
    if (!event.isPrimary || this.locked) return;
    const [marks, press, point] = [this.marks, this.#press, this.#pointAt(event)];
    this.stage.style.cursor = marks.complete && this.#markUnder(event) >= 0 ? "move" : "";
    if (!press?.origin) return this.#closeUp(point);

    const [dx, dy] = [point.x - press.start.x, point.y - press.start.y];
    if (!press.dragging && Math.hypot(dx, dy) > DRAG_FROM_SCREEN_PX * this.#pixelsPerScreenPixel) {
      press.dragging = true;
      marks.remember();
    }
    if (!press.dragging) return;
    marks.put(press.grabbed, { x: press.origin.x + dx, y: press.origin.y + dy });
    this.#closeUp(marks.points[press.grabbed]);
    this.#draw();
  }

  // A click on a mark still adds the next one: from above, a tip lies on top of its foot.
  #onRelease(event) {
    if (!event.isPrimary || !this.#press) return;
    if (event.type === "pointerup" && !this.#press.dragging) this.#addMark(this.#pointAt(event));
    this.#press = null;
    this.#closeUp(null);
    this.#draw();
  }

  #onKey(event) {
    if (this.locked || event.altKey || event.ctrlKey || event.metaKey) return;
    const held = this.#handles.indexOf(event.target);
    if (event.key in ARROWS) {
      const step = Math.max(1, Math.round(this.#pixelsPerScreenPixel)) * (event.shiftKey ? 10 : 1);
      this.#moveByKey(held, ...ARROWS[event.key].map((sign) => sign * step));
    } else if (event.key === "Enter" || event.key === " ") {
      if (held < 0 && !event.repeat) this.#addMark(this.#aim);
      this.#nudged = -1;
      this.#draw();
      (this.marks.complete ? this.#owner.confirm : this.stage).focus();
    } else return;
    event.preventDefault();
  }

  #moveByKey(held, dx, dy) {
    const from = this.marks.points[held] ?? this.#aim;
    const to = this.marks.inside({ x: from.x + dx, y: from.y + dy });
    if (held < 0) {
      this.#aim = to;
      this.#place(this.#cross, to);
    } else {
      if (this.#nudged !== held) this.marks.remember();
      this.#nudged = held;
      this.marks.put(held, to);
    }
    this.#cross.hidden = held >= 0;
    this.#closeUp(to);
    this.#draw();
  }
}
