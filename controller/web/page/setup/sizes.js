// The form for a puzzle's sizes. The station checks it as it is typed, and a drawing follows it.

import { post } from "../parts/api.js";
import { fill, h, svg } from "../parts/dom.js";
import { say, t } from "../parts/texts.js";
import { SETUP } from "./pictures.js";

const TYPING_MS = 250;
/** Stand-ins for the sizes that are not typed yet. They are drawn, but never labelled or sent. */
const TYPICAL = {
  pegs: 3,
  peg_diameter_mm: 8,
  peg_length_mm: 70,
  spacing_mm: 75,
  hole_diameter_mm: 16,
  disk_thickness_mm: 10,
  disk_diameters_mm: [30, 42, 54],
  board_height_mm: 10,
};

export function sizesForm({ blanks }, { reply, number, signal }) {
  const [figure, touched] = [h("div", { class: "sketch" }), new Set()];
  let [numbers, active, timer, checks] = [{}, null, 0, 0];
  // A reloaded page finds what was typed, for as long as the same question is open.
  const kept = JSON.parse(sessionStorage.getItem("sizes")) ?? {};
  const typed = kept.number === number ? kept.texts : {};

  const rows = blanks.map(({ key, label, usual, options }) => {
    const shared = { name: key, "aria-describedby": `${key}-problem`, onfocus: () => redraw((active = key)) };
    const input = options.length
      ? h("select", shared, options.map(([value, words]) => h("option", { value }, say(words))))
      : h("input", { ...shared, maxlength: 200, autocomplete: "off", inputmode: /disk_diameters|height/.test(key) ? "text" : "decimal" });
    input.value = typed[key] ?? usual;
    const problem = h("small", { id: `${key}-problem`, "aria-live": "polite" });
    return { key, input, problem, element: h("div", { class: "blank" }, h("label", {}, h("span", {}, say(label)), input), problem) };
  });
  const texts = () => Object.fromEntries(rows.map(({ key, input }) => [key, input.value]));
  const redraw = () => fill(figure, sketch(numbers, active, blanks.map(({ key }) => key)));

  /** Resolves to the rows that are wrong, or to null if the check was overtaken or lost. */
  async function check() {
    clearTimeout(timer);
    const mine = ++checks;
    sessionStorage.setItem("sizes", JSON.stringify({ number, texts: texts() }));
    const found = await post(`${SETUP}/check`, { number, texts: texts() }).catch(() => null);
    if (!found || mine !== checks || signal.aborted) return null;
    for (const { key, input, problem } of rows) {
      problem.textContent = input.value || touched.has(key) ? say(found.problems[key]) : "";
      input.setAttribute("aria-invalid", Boolean(problem.textContent));
    }
    redraw((numbers = found.numbers));
    return rows.filter(({ key }) => key in found.problems);
  }

  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(check, TYPING_MS);
  }

  async function onsubmit(event) {
    event.preventDefault();
    rows.forEach(({ key }) => touched.add(key));
    const wrong = await check();
    if (wrong?.length) wrong[0].input.focus();
    else if (wrong) reply({ texts: texts() });
  }

  redraw();
  check();
  const blanksAndNext = h("div", { class: "blanks" }, rows.map(({ element }) => element), h("button", { class: "primary big" }, t("setup.next")));
  return { element: h("form", { class: "sizes-form", oninput, onsubmit }, figure, blanksAndNext) };
}

/** Draws the tower from the side, and beside it the smallest disk, cut open. Only the sizes in `asked` are marked. */
function sketch(numbers, active, asked) {
  const onMat = asked.includes("peg_length_mm") ? {} : { peg_diameter_mm: 0, peg_length_mm: 40, board_height_mm: 0, hole_diameter_mm: 9 };
  const sizes = { ...TYPICAL, ...onMat, ...numbers };
  const length = Math.max(sizes.peg_length_mm, sizes.disk_diameters_mm.length * sizes.disk_thickness_mm);
  const { peg_diameter_mm: peg, spacing_mm: spacing, hole_diameter_mm: hole, disk_thickness_mm: thick } = sizes;
  const widths = [...sizes.disk_diameters_mm].reverse();
  const [widest, smallest, board] = [widths[0], widths.at(-1), Math.max(Math.abs(sizes.board_height_mm), 2)];
  const unit = Math.max(spacing + widest, 1.5 * (length + board)) / 24;
  const [left, right] = [-widest / 2 - unit, spacing + smallest / 2 + unit];
  const box = (x, top, width, height, kind) => svg("rect", { x, y: -top, width: Math.max(width, 0), height, class: kind });
  const taper = sizes.pointed_pegs ? Math.min(10, length / 4) : 0;
  const pole = (x) => peg > 0 && svg("polygon", { class: "wood", points: `${x - peg / 2},0 ${x - peg / 2},${taper - length} ${x},${-length} ${x + peg / 2},${taper - length} ${x + peg / 2},0` });
  const mark = (key, [x1, y1], [x2, y2], [dx, dy], value = numbers[key]) => {
    if (!asked.includes(key)) return null;
    const [tx, ty] = y1 === y2 ? [0, unit / 3] : [unit / 3, 0];
    const ends = [[x1, -y1], [x2, -y2]].map(([x, y]) => `M${x - tx},${y - ty}L${x + tx},${y + ty}`);
    return svg(
      "g",
      { class: key === active ? "size active" : "size" },
      svg("path", { d: `M${x1},${-y1}L${x2},${-y2}${ends.join("")}` }),
      svg("text", { x: (x1 + x2) / 2 + dx * unit, y: -(y1 + y2) / 2 + (0.45 - dy) * unit }, String(value ?? "?")),
    );
  };
  const [over, lifted, cut] = [length + unit, length * 0.45, (smallest - hole) / 2];
  const view = [left - 4 * unit, -length - 5.5 * unit, right - left + 8 * unit, length + board + 9 * unit];
  return svg(
    "svg",
    { viewBox: view.join(" "), "font-size": 1.3 * unit, "stroke-width": unit / 9, role: "img", "aria-label": t("setup.sketch") },
    box(left, 0, right - left, board, "wood"),
    box(spacing - hole / 2, lifted + thick, hole, thick, "hole"),
    pole(0),
    pole(spacing),
    widths.map((width, level) => box(-width / 2, (level + 1) * thick, width, thick, "disk")),
    box(spacing - smallest / 2, lifted + thick, cut, thick, "disk"),
    box(spacing + hole / 2, lifted + thick, cut, thick, "disk"),
    mark("peg_diameter_mm", [spacing - peg / 2, over], [spacing + peg / 2, over], [2.6, 0]),
    mark("spacing_mm", [0, over + 2 * unit], [spacing, over + 2 * unit], [0, 1.1]),
    mark("peg_length_mm", [left - unit / 2, 0], [left - unit / 2, length], [-1.8, 0]),
    mark("hole_diameter_mm", [spacing - hole / 2, lifted - unit], [spacing + hole / 2, lifted - unit], [-hole / 2 / unit - 1.6, 0]),
    mark("disk_thickness_mm", [right, lifted], [right, lifted + thick], [1.8, 0]),
    mark("disk_diameters_mm", [-widest / 2, -board - unit], [widest / 2, -board - unit], [0, -1.2], numbers.disk_diameters_mm?.at(-1)),
    mark("board_height_mm", [right + unit / 2, -board], [right + unit / 2, 0], [1.8, 0]),
  );
}
