import { markingPanel } from "../marking/panel.js";
import { stillUrl } from "./pictures.js";

export function marking({ pegs }, { reply, shown, still, signal }) {
  const place = (picture) => shown.cover(picture, signal);
  return { element: markingPanel({ url: stillUrl(still), pegs, place, confirmed: (clicks) => reply({ clicks }), signal }) };
}
