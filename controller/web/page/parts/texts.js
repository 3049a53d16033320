// The page's own words are in texts/, in English. The server translates them by its catalogues.

import { h } from "./dom.js";

export let language = "en";
/** Each language's own name for itself, by its code. */
export let languages = {};
let texts = {};

export async function loadTexts(chosen) {
  const wanted = chosen ?? localStorage.getItem("language") ?? navigator.language;
  ({ language, languages, ...texts } = await (await fetch(`texts/${encodeURIComponent(wanted)}.json`)).json());
  if (chosen) localStorage.setItem("language", chosen);
  document.documentElement.lang = language === "zh" ? "zh-Hans" : language;
}

const within = (sections, key) => key.split(".").reduce((section, name) => section?.[name], sections);

/** On the paper mat, which has no pegs, a text in the section "mat" stands in for the one of the same key. */
const find = (key) => (document.body.classList.contains("mat") && within(texts.mat, key)) || within(texts, key);

export const hasText = (key) => find(key) !== undefined;

/** Gives the text at a dotted key, with each {name} filled in. {"one", "other"} is chosen by `count`. */
export function t(key, values = {}) {
  let text = find(key);
  if (text?.other) text = (Number(values.count) === 1 && text.one) || text.other;
  if (typeof text !== "string") {
    console.error(`No text for ${key}`);
    return "";
  }
  return text.replace(/\{(\w+)\}/g, (_, name) => values[name] ?? "");
}

/** Gives a message from the server, which comes in every language, in the reader's. */
export const say = (message) => message?.[language] ?? message?.en ?? message ?? "";

/** Gives a button for the other language, or a list if there are several. */
export function languageControl(changeLanguage) {
  const codes = Object.keys(languages);
  if (codes.length <= 2) {
    const other = codes.findLast((code) => code !== language) ?? language;
    return h("button", { class: "quiet", lang: other, onclick: () => changeLanguage(other) }, languages[other]);
  }
  const option = (code) => h("option", { value: code, lang: code, selected: code === language }, languages[code]);
  const onchange = ({ target }) => {
    target.blur(); // Or the space bar would open the list, and not start the arm.
    changeLanguage(target.value);
  };
  return h("select", { class: "quiet", "aria-label": t("visitor.language"), onchange }, codes.map(option));
}
