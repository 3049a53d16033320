// The page of `hanoi follow`: it teaches the camera a toy, and then follows the game.
// Every address is relative, because the page's own address holds a secret.

import { get } from "../parts/api.js";
import { fill, h, refill, useStyle } from "../parts/dom.js";
import { language, languageControl, loadTexts, t } from "../parts/texts.js";
import { game } from "./game.js";
import { teaching } from "./teaching.js";

const STATUS_PERIOD_MS = 200;
const PICTURE_PERIOD_MS = 80;

const [bar, alarm, root] = ["bar", "alarm", "view"].map((id) => document.getElementById(id));
const canvas = h("canvas", { role: "img" });
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
let view = null;
let mounted = new AbortController();
let isReteaching = false;

function reteach(wanted) {
  isReteaching = wanted;
  view = null;
}

async function changeLanguage(chosen) {
  await loadTexts(chosen);
  drawBar();
  view = null;
}

function drawBar() {
  document.title = t("follow.title");
  canvas.ariaLabel = t("camera.picture");
  fill(bar, h("h1", {}, h("img", { src: "icon.svg", alt: "" }), t("follow.title")), languageControl(changeLanguage));
}

function draw(status) {
  document.body.classList.toggle("mat", status.is_mat);
  const wanted = isReteaching || !status.is_taught ? teaching : game;
  if (view?.kind !== wanted) {
    mounted.abort();
    mounted = new AbortController();
    view = { kind: wanted, ...wanted({ canvas, status, reteach, signal: mounted.signal }) };
    fill(root, view.element);
  }
  view.update?.(status);
}

async function followStatus() {
  for (;;) {
    const status = await get("status").catch(() => null);
    const trouble = status ? !status.has_picture && "blind" : "ended";
    alarm.className = "warn";
    refill(alarm, [trouble, language], () => trouble && h("span", {}, t(`follow.${trouble}`)));
    if (status) draw(status);
    await pause(status ? STATUS_PERIOD_MS : 10 * STATUS_PERIOD_MS);
  }
}

async function followPictures() {
  for (;;) {
    const picture = await fetch("picture.jpg")
      .then((response) => response.blob())
      .then(createImageBitmap)
      .catch(() => null);
    if (picture) {
      Object.assign(canvas, { width: picture.width, height: picture.height });
      canvas.getContext("2d").drawImage(picture, 0, 0);
      picture.close();
    }
    await pause(picture && !document.hidden ? PICTURE_PERIOD_MS : 10 * PICTURE_PERIOD_MS);
  }
}

await Promise.all([loadTexts(), useStyle("follow")]);
root.className = "follow";
drawBar();
followStatus();
followPictures();
