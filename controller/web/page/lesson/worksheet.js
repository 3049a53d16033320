// A sheet for pupils to fill in, and the same sheet with its answers. Each prints on one page.

import { get } from "../parts/api.js";
import { pegName } from "../parts/board.js";
import { choices } from "../parts/controls.js";
import { fill, h, refill, svg } from "../parts/dom.js";
import { t } from "../parts/texts.js";
import { HANOI, listing } from "./listing.js";

const SIZES = [3, 4];
const SHEETS = { questions: [false], answers: [true], both: [false, true] };
const TABLE_DISKS = [1, 2, 3, 4, 5, 6, 10];
const SECONDS_PER_MOVE = 5;
const [TREE_WIDTH, TREE_HEIGHT] = [720, 264];

export async function mountWorksheet(root, signal) {
  const lessons = await Promise.all(SIZES.map((disks) => get(`/api/lesson/${disks}`)));
  if (signal.aborted) return;
  // The answers are not shown unasked, since the screen may be the classroom's.
  const chosen = { disks: SIZES[0], sheets: "questions" };
  const sheets = h("div", { class: "sheets" });
  const [sizes, kinds] = [h("div"), h("div")];
  function draw(change) {
    const { disks, sheets: kind } = Object.assign(chosen, change);
    refill(sizes, disks, () => choices(SIZES, disks, (count) => t("lesson.disks", { count }), (count) => draw({ disks: count })));
    refill(kinds, kind, () => choices(Object.keys(SHEETS), kind, (name) => t(`worksheet.sheets.${name}`), (name) => draw({ sheets: name })));
    const lesson = { ...lessons[SIZES.indexOf(disks)], disks };
    fill(sheets, SHEETS[kind].map((isAnswered) => sheet(lesson, isAnswered)));
  }
  const bar = h(
    "div",
    { class: "controls" },
    h("a", { class: "button", href: "#lesson" }, t("worksheet.back")),
    sizes,
    kinds,
    h("button", { class: "primary", onclick: () => print() }, t("worksheet.print")),
  );
  fill(root, bar, sheets);
  draw();
}

function sheet(lesson, isAnswered) {
  const blank = (name) => h("span", {}, t(`worksheet.${name}`), h("span", { class: "blank" }));
  const task = (name, index, ...parts) =>
    h("section", {}, h("h3", {}, `${index}. ${t(`worksheet.${name}.title`)}`), h("p", {}, t(`worksheet.${name}.text`, lesson)), parts);
  const answer = (...words) => h("span", { class: "answer" }, isAnswered && words);
  return h(
    "article",
    { class: "sheet" },
    h("header", {}, h("h2", {}, t(isAnswered ? "worksheet.answers" : "worksheet.title")), !isAnswered && [blank("name"), blank("date")]),
    h("p", {}, t("worksheet.rules")),
    task("predict", 1, program(lesson, isAnswered), movesTable(lesson, answer)),
    task("tree", 2, tree(lesson, isAnswered)),
    task("formula", 3, formula(lesson, answer)),
  );
}

function program({ states, disks }, isAnswered) {
  const { element, light } = listing(HANOI.slice(0, -1));
  light(null);
  const halfway = states[states.length / 2 - 1];
  return h(
    "div",
    { class: "program-and-boards" },
    element.firstChild,
    h("figure", {}, board(states[0], disks), h("figcaption", {}, t("worksheet.predict.start"))),
    h("figure", { class: "answer" }, board(isAnswered ? halfway : [[], [], []], disks), h("figcaption", {}, t("worksheet.predict.draw"))),
  );
}

/** In outline, which costs little ink and leaves room for a pencil. */
function board(state, disks) {
  const peg = (stack, index) => {
    const x = 35 + 70 * index;
    const disk = (size, level) => {
      const [width, y] = [14 + (52 * size) / disks, 62 - 13 * (level + 1)];
      return [svg("rect", { x: x - width / 2, y, width, height: 13, rx: 4 }), svg("text", { class: "size", x, y: y + 7 }, String(size))];
    };
    return [svg("path", { d: `M${x} 2v60` }), stack.map(disk), svg("text", { class: "given", x, y: 74 }, pegName(index))];
  };
  return svg("svg", { viewBox: "0 0 210 82" }, svg("path", { d: "M0 62h210" }), state.map(peg));
}

function table(rows) {
  const row = ([name, cells]) => h("tr", {}, h("th", { scope: "row" }, name), cells.map((cell) => h("td", {}, cell)));
  return h("table", {}, rows.map(row));
}

function movesTable({ calls }, answer) {
  const row = (name, value) => [t(`worksheet.predict.${name}`), calls.map((call, index) => (index ? answer(value(call)) : value(call)))];
  return table([
    [t("worksheet.predict.move"), calls.map((_, index) => String(index + 1))],
    row("disk", ({ n }) => String(n)),
    row("from", ({ source }) => pegName(source)),
    row("to", ({ target }) => pegName(target)),
  ]);
}

/** As in the lesson, each call stands over its own move. The first call is given. */
function tree({ calls, disks }, isAnswered) {
  const pitch = TREE_WIDTH / (calls.length + 1);
  const [rowHeight, half] = [TREE_HEIGHT / disks, Math.min(0.9 * pitch, 56)];
  const placeOf = (index) => [(index + 1) * pitch, (disks - calls[index].n) * rowHeight + 40];
  const links = calls.map(({ n }, index) =>
    (n > 1 ? [-1, 1] : []).map((side) => {
      const [x, y] = placeOf(index + side * 2 ** (n - 2));
      return svg("path", { d: `M${placeOf(index)}L${x} ${y - 26}` });
    }),
  );
  const boxes = calls.map(({ n, source, target }, index) => {
    const [x, y] = placeOf(index);
    const isGiven = n === disks;
    const written = (words, at, dy = 0) => (isGiven || isAnswered) && svg("text", { class: isGiven ? "given" : "answer", x: x + at * half, y: y + dy }, words);
    return [
      svg("rect", { x: x - half, y: y - 14, width: 2 * half, height: 28, rx: 5 }),
      svg("path", { d: `M${x - 0.42 * half} ${y - 14}v28` }),
      svg("circle", { cx: x, cy: y - 26, r: 12 }),
      svg("text", { class: "given", x: x + 0.29 * half, y }, "→"),
      written(String(n), -0.71),
      written(pegName(source), -0.13),
      written(pegName(target), 0.71),
      written(String(index + 1), 0, -26),
    ];
  });
  return svg("svg", { class: "call-tree", viewBox: `0 0 ${TREE_WIDTH} ${TREE_HEIGHT - rowHeight + 56}` }, links, boxes);
}

function formula({ counts }, answer) {
  const question = (name, ...words) => h("p", { class: "question" }, t(`worksheet.formula.${name}`), h("span", { class: "blank" }, answer(...words)));
  const moves = Number(counts[10]);
  return [
    table([
      [t("worksheet.formula.disks"), TABLE_DISKS.map(String)],
      [t("worksheet.formula.moves"), TABLE_DISKS.map((disks) => (disks > 1 ? answer(counts[disks]) : counts[disks]))],
    ]),
    question("step", t("worksheet.formula.step-answer")),
    question("why", t("worksheet.formula.why-answer")),
    question("rule", "2", h("sup", {}, "n"), " − 1"),
    question("time", t("worksheet.formula.time-answer", { moves, minutes: Math.round((moves * SECONDS_PER_MOVE) / 60) })),
  ];
}
