// The program, its stack and its tree, in step with the disks.

import { Board } from "../parts/board.js";
import { panel } from "../parts/controls.js";
import { fill, h } from "../parts/dom.js";
import { t } from "../parts/texts.js";
import { argumentsOf, hanoiListing } from "./listing.js";
import { composed, diskBadge, ROLES } from "./pieces.js";
import { tree } from "./tree.js";

export function recursion(player, signal) {
  const [told, board, program] = [narration(player), boardWithRoles(player), hanoiListing(player)];
  const [frames, calls, parts] = [stack(player), tree(player, signal), threeParts(player)];
  const element = h(
    "div",
    { class: "recursion" },
    told.element,
    panel("table", null, board.element),
    panel("program", t("lesson.recursion.program"), program.element),
    panel("frames", t("lesson.recursion.stack"), frames.element),
    panel(player.disks > 3 ? "calls deep" : "calls", t("lesson.recursion.tree"), parts.sum, calls.element, parts.element),
  );
  return composed(element, told, board, program, frames, calls, parts);
}

function narration(player) {
  const element = h("h2", { class: "narration" });
  const draw = () => {
    const { step, call, at, last } = player;
    const count = { clear: call.n - 1, cover: call.n - 1 }[step.kind] ?? call.n;
    const values = at === last ? { count: step.made } : { ...argumentsOf(call), count };
    element.setAttribute("aria-live", player.playing ? "off" : "polite");
    element.textContent = t(`lesson.steps.${at === last ? "solved" : step.kind}`, values);
  };
  return { element, draw };
}

function boardWithRoles(player) {
  const board = new Board();
  const draw = () => {
    const { step, call } = player;
    const roles = [0, 1, 2].map((peg) => ROLES.find((role) => call[role] === peg));
    board.show(player.state, { ms: player.travelMs });
    board.mark({
      captions: roles.map((role) => t(`lesson.${role}`)),
      dim: player.state.flat().filter((disk) => disk > call.n),
      ...(step.kind === "move" && { lit: [call.n], arrow: [call.source, call.target] }),
    });
    board.element.querySelectorAll(".peg").forEach(({ dataset }, peg) => (dataset.name = roles[peg]));
  };
  return { element: h("div", { class: "fills" }, board.element), draw };
}

function stack(player) {
  const names = h("li", { class: "names" }, h("span", {}, "n"), ROLES.map((role) => h("span", { "data-name": role }, t(`lesson.${role}`))));
  const list = h("ol", { class: "call-stack", style: { "--rows": player.disks + 1 } });
  const frame = (call) => {
    const values = argumentsOf(call);
    const cells = ROLES.map((role) => h("span", { "data-name": role }, values[role]));
    return h("li", { "aria-current": call === player.call }, h("span", {}, diskBadge(call.n)), cells);
  };
  return { element: h("div", { class: "fills" }, list), draw: () => fill(list, names, player.stack.map(frame)) };
}

/** 7 = 3 + 1 + 3, as a bar that lines up with the tree above it. */
function threeParts(player) {
  const [all, smaller] = [player.calls.length, Number(player.counts[player.disks - 1])];
  const sizes = { clear: smaller, move: 1, cover: smaller };
  const parts = Object.entries(sizes)
    .filter(([, size]) => size)
    .map(([name, size]) => {
      const words = name !== "move" && h("span", {}, t(`lesson.recursion.${name}`, { count: player.disks - 1 }));
      return { size, element: h("div", { style: { "flex-grow": size } }, h("b", {}, String(size)), words) };
    });
  const draw = () => {
    let left = player.step.made;
    for (const { size, element } of parts) {
      element.style.setProperty("--done", `${(100 * Math.min(Math.max(left, 0), size)) / size}%`);
      left -= size;
    }
  };
  return {
    sum: h("p", { class: "sum number" }, `${all} = ${smaller} + 1 + ${smaller}`),
    element: h("div", { class: "three-parts" }, parts.map(({ element }) => element)),
    draw,
  };
}
