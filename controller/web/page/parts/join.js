// The wall's invitation to play from a phone. It shows only when the page is served to a network.

import { get } from "./api.js";
import { every, h, refill } from "./dom.js";
import { onStatus } from "./live.js";
import { t } from "./texts.js";

// The network may come up after the show does, or give this computer another address.
const ASKING_PERIOD_MS = 30_000;

export function joinPanel(signal) {
  const element = h("aside", { class: "join", hidden: true });
  const waiting = h("span", { class: "muted" });

  async function ask() {
    const { url } = await get("/api/join").catch(() => ({}));
    element.hidden = !url;
    if (!url) return;
    refill(element, url, () => [
      h("div", {}, h("strong", {}, t("queue.scan")), h("span", { class: "muted" }, new URL(url).host), waiting),
      h("img", { src: `api/join.svg?${encodeURIComponent(url)}`, alt: t("queue.code") }),
    ]);
  }

  every(ASKING_PERIOD_MS, ask, signal);
  onStatus(({ turn }) => (waiting.textContent = turn.queue.length ? t("queue.waiting", { count: turn.queue.length }) : ""), signal);
  ask();
  return element;
}
