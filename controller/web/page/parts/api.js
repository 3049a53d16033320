import { h, toast } from "./dom.js";
import { hasText, say, t } from "./texts.js";

class Refusal extends Error {
  constructor({ detail, said, code, ...values }) {
    const key = `refusals.${code}`;
    super(hasText(key) ? t(key, values) : say(said ?? detail) || t("refusals.other"));
    this.code = code;
  }
}

/** Resolves to the response, or throws a refusal in the reader's words. */
async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Refusal({ code: "no-answer" });
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  if (answer.code === "locked") dispatchEvent(new Event("locked"));
  throw new Refusal(answer);
}

const ask = async (path, options) => (await request(path, options)).json().catch(() => ({}));

export const get = (path) => ask(path);

export const post = (path, body = {}) =>
  ask(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    keepalive: true,
  });

/** For a button: posts, and shows any refusal. Resolves to the answer, or to undefined. */
export const send = (path, body) => post(path, body).catch((refusal) => toast(refusal.message));

/** Sends one of the operator's files. The server would drop the connection on one that is too large. */
export async function upload(route, file, mostMegabytes) {
  if (file.size > mostMegabytes * 1e6) throw new Error(t("technician.too-large", { most: mostMegabytes }));
  return ask(`/api/operator/upload/${route}`, { method: "POST", body: file });
}

/** Saves a file, and resolves to its headers. Unlike a link, this can say why it failed. */
export async function download(path) {
  const response = await request(path);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: response.headers.get("Content-Disposition").split('"')[1] }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return response.headers;
}
