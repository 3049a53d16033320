// Elements are built here and never parsed from strings, so that any text stays text.

function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The content security policy forbids the style attribute, but not this.
    else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces an element's children. Lists are flattened, and null and false are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export const h = (tag, attributes, ...children) => furnish(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Fills an element only when `key` has changed, so that a finger's press survives other updates. */
export function refill(element, key, children) {
  const text = JSON.stringify(key);
  if (element.filledFor === text) return;
  element.filledFor = text;
  const buttons = () => [...element.querySelectorAll("button")];
  const focused = buttons().indexOf(document.activeElement);
  fill(element, children());
  buttons()[focused]?.focus();
}

const styles = new Map();

/** Loads styles/NAME.css, once. */
export function useStyle(name) {
  const load = (resolve) =>
    document.head.append(h("link", { rel: "stylesheet", href: `styles/${name}.css`, onload: resolve, onerror: resolve }));
  if (!styles.has(name)) styles.set(name, new Promise(load));
  return styles.get(name);
}

/** Calls `job` at each period, until `signal` aborts. */
export function every(periodMs, job, signal) {
  const timer = setInterval(job, periodMs);
  signal.addEventListener("abort", () => clearInterval(timer));
}

let toastTimer;

export function toast(text) {
  const element = document.getElementById("toast");
  element.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), 5000);
}
