// Up to the legend's 64 disks: the exact number of moves, and how long this arm would take.

import { diskColour } from "../parts/board.js";
import { panel } from "../parts/controls.js";
import { fill, h, svg } from "../parts/dom.js";
import { live, onStatus } from "../parts/live.js";
import { language, t } from "../parts/texts.js";
import { onPresenterKeys } from "./keys.js";
import { drawing, heading } from "./pieces.js";

/** Until an arm has been timed: the simulated SO-101 at its gentle pace. */
const ASSUMED_S = 4.6;
const YEAR_S = 31_557_600;
const UNITS_S = { second: 1, minute: 60, hour: 3600, day: 86_400, year: YEAR_S };
const LANDMARKS_S = {
  lesson: 45 * 60,
  week: 7 * UNITS_S.day,
  life: 80 * YEAR_S,
  pyramids: 4500 * YEAR_S,
  dinosaurs: 66e6 * YEAR_S,
  universe: 13.8e9 * YEAR_S,
};

const rounded = (number, options) =>
  number.toLocaleString(language, { maximumSignificantDigits: 3, notation: number >= 1e6 ? "compact" : "standard", compactDisplay: "long", ...options });

const largestWithin = (table, seconds) => Object.entries(table).findLast(([, size]) => size <= seconds);

function duration(seconds) {
  const [unit, size] = largestWithin(UNITS_S, seconds / 2) ?? ["second", 1];
  return t(`lesson.growth.units.${unit}`, { amount: rounded(seconds / size) });
}

function comparison(seconds) {
  const [name, size] = largestWithin(LANDMARKS_S, seconds) ?? [];
  if (!name) return t("lesson.growth.soon");
  return t("lesson.growth.times", { times: rounded(seconds / size), what: t(`lesson.growth.landmarks.${name}`) });
}

export function growth({ counts }, signal) {
  const most = counts.length - 1;
  const secondsPerMove = () => Number(live.status?.seconds_per_move?.toFixed(1)) || ASSUMED_S;
  const secondsFor = (disks) => Number(counts[disks]) * secondsPerMove();
  const slider = h("input", { type: "range", min: 1, max: most, "aria-label": t("lesson.growth.slider"), oninput: draw });
  slider.value = sessionStorage.getItem("lesson-growth") ?? 10;
  const add = (disks) => {
    slider.valueAsNumber += disks;
    draw();
  };
  const step = (by, sign, name) => h("button", { class: "big", onclick: () => add(by), "aria-label": t(`lesson.controls.${name}`) }, sign);
  onPresenterKeys((name) => add({ step: 1, back: -1, restart: -most }[name] ?? 0), signal);
  const [disks, moves, time] = ["disks", "moves", "time"].map((name) => h("output", { class: `number ${name}` }));
  const [formula, likeness, pace] = [h("p"), h("p"), h("h3", { class: "label" })];
  const ladder = h("ol", { class: "landmarks" });
  const tower = drawing(t("lesson.growth.slider"), (width, height) => towerOf(slider, width, height), signal);

  function draw() {
    const n = slider.valueAsNumber;
    sessionStorage.setItem("lesson-growth", n);
    disks.textContent = t("lesson.disks", { count: n });
    moves.textContent = BigInt(counts[n]).toLocaleString(language);
    fill(formula, "2", h("sup", {}, String(n)), " − 1");
    time.textContent = duration(secondsFor(n));
    likeness.textContent = comparison(secondsFor(n));
    pace.textContent = t(`lesson.growth.${live.status?.seconds_per_move ? "measured" : "assumed"}`, { seconds: secondsPerMove() });
    const landmark = ([name, seconds]) => {
      const enough = counts.findIndex((_, size) => secondsFor(size) >= seconds);
      return h("li", { class: n >= enough && "passed" }, h("b", {}, t("lesson.disks", { count: enough })), t(`lesson.growth.landmarks.${name}`));
    };
    fill(ladder, Object.entries(LANDMARKS_S).map(landmark));
    tower.draw();
  }

  onStatus(draw, signal);
  const element = h(
    "div",
    { class: "growth" },
    heading("growth"),
    panel("tower", null, tower.element),
    panel("count", t("lesson.growth.moves"), moves, formula),
    panel("wait", null, pace, time, likeness),
    panel("passes", t("lesson.growth.longer"), ladder),
    h("div", { class: "chooser" }, disks, step(-1, "−", "fewer"), slider, step(1, "+", "more")),
  );
  return { element, draw };
}

function towerOf(slider, width, height) {
  const group = svg("g");
  const draw = () => {
    const disks = slider.valueAsNumber;
    const [floor, thickness] = [height - 8, Math.min(height / 14, (0.94 * height - 8) / disks)];
    const disk = (_, level) => {
      const across = Math.min(0.9 * width, 1.5 * height) * (1 - (0.84 * level) / Math.max(disks - 1, 5));
      const shape = { x: (width - across) / 2, y: floor - (level + 1) * thickness, width: across, height: 0.9 * thickness };
      return svg("rect", { ...shape, rx: thickness / 3, style: { fill: diskColour(disks - level) } });
    };
    const rod = svg("rect", { class: "wood", x: width / 2 - 4, width: 8, height, rx: 4 });
    fill(group, rod, svg("rect", { class: "wood", y: floor, width, height: 8, rx: 4 }), Array.from({ length: disks }, disk));
  };
  return { shapes: group, draw };
}
