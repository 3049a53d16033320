// Factorial beside Hanoi, in a race: each makes a call, or returns from one, at the same moment.

import { panel } from "../parts/controls.js";
import { h, svg } from "../parts/dom.js";
import { t } from "../parts/texts.js";
import { hanoiListing, listing } from "./listing.js";
import { composed, drawing, heading } from "./pieces.js";
import { node, setProgress, tree } from "./tree.js";

const FACTORIAL = ["def factorial({n}):", "  if {n} == 1:", "    return 1", "  else:", "    return {n} * factorial({n-1})"];

const factorial = (n) => (n === 1 ? 1 : n * factorial(n - 1));

export function branches(player, signal) {
  const { disks, calls } = player;
  const begun = () => calls.filter(({ begins }) => begins <= player.at).length;
  const turns = () => begun() + calls.filter(({ ends }) => ends <= player.at).length;
  const [program, chain] = [factorialListing(disks, turns), factorialChain(disks, turns, signal)];
  const [hanoi, fork] = [hanoiListing(player), tree(player, signal)];
  const [one, two] = [tally(() => Math.min(turns(), disks), disks), tally(begun, calls.length)];
  const element = h(
    "div",
    { class: "branches" },
    heading("branches"),
    panel("one", t("lesson.branches.one"), one.element, program.element, chain.element),
    panel("two", t("lesson.branches.two"), two.element, hanoi.element, fork.element),
  );
  return composed(element, program, chain, hanoi, fork, one, two);
}

function tally(made, count) {
  const element = h("p", { class: "sum number" });
  return { element, draw: () => (element.textContent = t("lesson.branches.calls", { made: made(), count })) };
}

/** Factorial's argument after so many calls and returns: down to 1, and back up. */
const argumentAt = (turns, disks) => (turns <= disks ? disks + 1 - turns : turns - disks);

function factorialListing(disks, turns) {
  const { element, light } = listing(FACTORIAL);
  const draw = () => {
    const n = argumentAt(turns(), disks);
    if (n > disks) light(null);
    else light(turns() <= disks ? 0 : n === 1 ? 2 : 4, { n, "n-1": n - 1 });
  };
  return { element, draw };
}

function factorialChain(disks, turns, signal) {
  function build(width, height, rem) {
    const [x, rowHeight] = [width / 2 - 1.5 * rem, height / disks];
    const tall = Math.min(2.3 * rem, 0.74 * rowHeight);
    const rows = Array.from({ length: disks }, (_, depth) => {
      const [n, y] = [disks - depth, (depth + 0.5) * rowHeight];
      const link = depth ? svg("path", { class: "link", d: `M${x} ${y}v${-rowHeight}`, "stroke-width": 0.16 * rem }) : null;
      const result = svg("text", { class: "result", x: x + 1.3 * tall, y, "font-size": Math.max(0.6 * tall, 11) }, `= ${factorial(n)}`);
      return { n, link, result, call: node(x, y, { width: 2 * tall, height: tall }, n, `${n}!`) };
    });
    const draw = () => {
      const [now, isReturning] = [argumentAt(turns(), disks), turns() > disks];
      for (const { n, link, result, call } of rows) {
        setProgress(n === now ? "current" : n > now ? "open" : isReturning ? "done" : "future", call, link);
        result.style.display = isReturning && n <= now ? "" : "none";
      }
    };
    return { shapes: [rows.map(({ link }) => link), rows.map(({ call, result }) => [call, result])], draw };
  }
  return drawing(t("lesson.branches.one"), build, signal);
}
