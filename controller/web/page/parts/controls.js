// The panels and rows of buttons that several views are built from.

import { h } from "./dom.js";

export const panel = (name, title, ...children) => h("section", { class: `panel ${name}` }, title && h("h3", { class: "label" }, title), children);

/** Returns a row with a heading and an explanation, and the controls that they describe. */
export const setting = (title, text, ...controls) =>
  h("div", { class: "setting", role: "group", "aria-label": title }, h("p", {}, h("strong", {}, title), h("span", { class: "muted" }, text)), controls);

/** Returns a button for each value. The one for `chosen` is shown as pressed. */
export const choices = (values, chosen, label, choose, attributes) =>
  values.map((value) => h("button", { "aria-pressed": value === chosen, onclick: () => choose(value), ...attributes }, label(value)));
