// Lets the operator say where the disks really are, when the camera has refused a board that is in order.

import { send } from "./api.js";
import { Board, pegName } from "./board.js";
import { choices, setting } from "./controls.js";
import { fill, h } from "./dom.js";
import { diskCount } from "./game.js";
import { t } from "./texts.js";

/** Each disk is given a peg, and the order on a peg follows from the sizes. */
export function positionForm(status) {
  const disks = Array.from({ length: diskCount(status) }, (_, index) => index + 1);
  const guess = status.help.wanted ?? status.state ?? [];
  const pegs = Array.from({ length: status.pegs }, (_, peg) => peg);
  const places = new Map(disks.map((disk) => [disk, Math.max(guess.findIndex((stack) => stack.includes(disk)), 0)]));
  const position = () => pegs.map((peg) => disks.filter((disk) => places.get(disk) === peg).reverse());
  const [board, rows] = [new Board(), h("div", { class: "stack" })];

  const row = (disk) => setting(t("operator.position.disk", { disk }), null, choices(pegs, places.get(disk), pegName, (peg) => draw(places.set(disk, peg))));
  function draw() {
    board.show(position(), { disks: disks.length });
    fill(rows, disks.map(row));
  }
  draw();
  const teach = () => send("/api/operator/position", { state: position() });
  return h(
    "details",
    {},
    h("summary", {}, t("operator.position.title")),
    h(
      "div",
      { class: "stack" },
      h("p", { class: "muted" }, t("operator.position.text")),
      h("div", { class: "fix" }, rows, board.element),
      h("button", { class: "big", onclick: teach }, t("operator.position.teach")),
    ),
  );
}
