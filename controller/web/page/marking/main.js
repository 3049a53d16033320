// The page that `hanoi calibrate vision` opens. Every address is relative, because the page's own address holds a secret.

import { get, post } from "../parts/api.js";
import { fill, h, useStyle } from "../parts/dom.js";
import { loadTexts, t } from "../parts/texts.js";
import { markingPanel } from "./panel.js";

async function confirmed(clicks, prompt) {
  await post("clicks", clicks).catch((refusal) => {
    throw refusal.code === "no-answer" ? new Error(t("marking.ended")) : refusal;
  });
  fill(prompt, t("marking.done"));
}

const [pegs] = await Promise.all([get("pegs"), loadTexts(), useStyle("follow")]);
const picture = h("section", { class: "picture" });
const panel = markingPanel({ url: "picture.jpg", pegs, place: (parts) => fill(picture, parts), confirmed, signal: new AbortController().signal });
const advice = ["order", "hidden", "above", "keys"].map((key) => h("p", {}, t(`marking.${key}`)));
fill(document.getElementById("bar"), h("h1", {}, (document.title = t("marking.title"))));
fill(document.getElementById("view"), picture, h("aside", { class: "panel stack" }, panel, advice)).className = "follow";
