// The technician's panels. Each is given its `act`, and gives a function that draws the server's overview.

import { download, post, upload } from "../parts/api.js";
import { choices } from "../parts/controls.js";
import { fill, h, refill } from "../parts/dom.js";
import { language, languages, say, t } from "../parts/texts.js";
import { fileButton, ROUTES, row, text, twiceButton } from "./controls.js";
import { installed } from "./look.js";
import { ownVoice, speak } from "./speech.js";

const OPENING_HOURS = [1, 3, 6];
const ALERT_MINUTES = [2, 5, 15, 60];
const EXAMPLES = ["mailtos://user:password@example.org?to=desk@example.org", "ntfys://ntfy.example.org/topic", "jsons://example.org/webhook"];

const change = (act, changes) => act(() => post(`${ROUTES}/settings`, changes));
const sends = (act, route, body, meanwhile) => () => act(() => post(`${ROUTES}/${route}`, body), meanwhile);

const choice = (act, settings, key, values, label = (value) => text(value ? "on" : "off")) =>
  choices(values, settings[key], label, (value) => change(act, { [key]: value }));

/** Shows a saved value in a field, unless somebody is typing there. */
function showSaved(input, value) {
  if (input !== document.activeElement) input.value = value;
}

export function look({ rows, act }) {
  const title = h("input", { maxlength: 60, placeholder: t("shell.title"), "aria-label": text("title.title") });
  const picker = h("input", { type: "color", "aria-label": text("accent.pick") });
  const code = h("input", { class: "code", maxlength: 7, spellcheck: "false", "aria-label": text("accent.title") });
  const [logo, lightened] = [h("div", { class: "row" }), h("p", { class: "muted" })];
  title.onchange = () => change(act, { title: title.value });
  for (const input of [picker, code]) input.onchange = () => change(act, { accent: input.value });
  const usual = h("button", { onclick: () => change(act, { accent: "" }) }, text("accent.usual"));
  const save = h("button", { onclick: title.onchange }, text("save"));
  fill(rows, row("title", title, save), row("logo", logo), row("accent", picker, code, usual), lightened);
  return ({ settings }) => {
    const { accent, logo_mark } = installed();
    showSaved(title, settings.title);
    showSaved(code, settings.accent);
    showSaved(picker, settings.accent || getComputedStyle(rows).getPropertyValue("--usual-accent"));
    usual.disabled = !settings.accent;
    fill(lightened, accent && accent !== settings.accent && text("accent.lightened", { colour: accent }));
    refill(logo, logo_mark, () => [
      logo_mark && h("img", { src: `api/logo.png?${logo_mark}`, alt: text("logo.title") }),
      fileButton(text("logo.choose"), "image/png,image/jpeg,image/webp,image/gif", (file) => act(() => upload("logo", file, 5))),
      logo_mark && twiceButton(text("remove"), sends(act, "remove-logo")),
    ]);
  };
}

export function addedLanguages({ rows, act }) {
  const file = ({ name, language: code, problem, translated, texts, refused, first_refused }) =>
    h(
      "li",
      {},
      h(
        "p",
        {},
        h("strong", {}, code in languages ? `${languages[code]} (${name})` : name),
        problem ? h("span", { class: "warn" }, say(problem)) : h("span", { class: "muted" }, text("languages.share", { translated, texts })),
        refused > 0 && [h("span", { class: "warn" }, text("languages.refused", { count: refused })), first_refused.map((words) => h("q", {}, words))],
      ),
      twiceButton(text("remove"), sends(act, "remove-language", { name })),
    );
  const add = (chosen) => act(() => upload(`language?name=${encodeURIComponent(chosen.name)}`, chosen, 1));
  return ({ languages: files, languages_folder }) =>
    refill(rows, [files, languages], () => [
      h("p", { class: "muted" }, text("languages.text", { folder: languages_folder })),
      h("ul", {}, files.map(file)),
      h(
        "div",
        { class: "row" },
        h("button", { onclick: () => act(() => download(`${ROUTES}/template.po`)) }, text("languages.template")),
        fileButton(text("languages.add"), ".po", add),
      ),
    ]);
}

export function visitors({ rows, act }) {
  const tryVoice = async () => {
    if (!ownVoice()) throw new Error(text("speaks.no-voice"));
    speak([text("speaks.sample")]);
  };
  const hours = ({ is_open, open_until }) => {
    const open = (count) => h("button", { onclick: sends(act, "open", { hours: count }) }, text("hours.open", { count }));
    const state = open_until ? text("hours.until", { time: open_until }) : text(is_open ? "hours.is-open" : "hours.is-closed");
    return row(
      "hours",
      h("strong", { class: "state" }, state),
      OPENING_HOURS.map(open),
      open_until && h("button", { onclick: sends(act, "open", { hours: 0 }) }, text("hours.keep")),
    );
  };
  return (overview) => {
    const toggle = (key, ...more) => row(key, more, choice(act, overview.settings, key, [false, true]));
    const hasScores = installed().scores?.length > 0;
    refill(rows, [overview.settings, overview.is_open, overview.open_until, hasScores], () => [
      toggle("waits_for_visitor"),
      toggle("speaks", h("button", { onclick: () => act(tryVoice) }, text("speaks.try"))),
      toggle("shows_scores", hasScores && twiceButton(text("shows_scores.clear"), sends(act, "clear-scores"))),
      hours(overview),
    ]);
  };
}

export function alerts({ rows, act }) {
  const url = h("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", maxlength: 2000, "aria-label": text("address.title") });
  const add = async () => {
    if (!url.value.trim()) return;
    await post(`${ROUTES}/add-address`, { url: url.value });
    url.value = "";
    return text("address.added");
  };
  const submit = () => act(add, text("address.checking"));
  url.onkeydown = ({ key }) => key === "Enter" && submit();
  const address = ({ key, service, added, arrived, tried_at }) =>
    h(
      "li",
      {},
      h(
        "p",
        {},
        h("strong", {}, text("address.name", { service, date: added })),
        tried_at && h("span", { class: arrived ? "good" : "warn" }, text(arrived ? "address.arrived" : "address.failed", { time: tried_at })),
      ),
      h("button", { onclick: sends(act, "test-address", { key }, text("address.sending")) }, text("address.test")),
      twiceButton(text("remove"), sends(act, "remove-address", { key })),
    );
  const [needed, list, options] = [h("p", { class: "warn" }), h("ul"), h("div", { class: "stack" })];
  const examples = h("p", { class: "examples muted" }, EXAMPLES.map((example) => h("code", {}, example)));
  fill(rows, needed, row("address", url, h("button", { onclick: submit }, text("address.add"))), examples, list, options);
  return ({ settings, addresses, alerts_need }) => {
    fill(needed, say(alerts_need) || null);
    refill(list, addresses, () => addresses.map(address));
    refill(options, [settings, languages], () => [
      row("alert_after_minutes", choice(act, settings, "alert_after_minutes", ALERT_MINUTES, (count) => text("minutes", { count }))),
      row("alert_language", choice(act, settings, "alert_language", Object.keys(languages), (code) => languages[code])),
    ]);
  };
}

// This outlasts the view, which a restore that brings other languages mounts afresh.
let restoring = null;

export function backup({ rows, act }) {
  const question = h("div", { class: "question stack" });
  const save = async () => {
    const names = JSON.parse((await download(`${ROUTES}/backup.zip`)).get("Hanoi-Left-Out"));
    if (names.length) throw new Error(text("backup.left-out", { names: names.join(", ") }));
    return text("backup.done");
  };
  const restore = (ticket) => {
    fill(question);
    restoring = post(`${ROUTES}/restore`, { ticket }).then(({ kept_in }) =>
      kept_in ? text("restore.done-kept", { folder: kept_in }) : text("restore.done"),
    );
    act(() => restoring, text("restore.working"));
  };
  const cancel = () => {
    fill(question);
    return post(`${ROUTES}/cancel-restore`);
  };
  const check = async (file) => {
    fill(question);
    const { ticket, made, parts } = await upload("backup", file, 2000);
    const list = new Intl.ListFormat(language).format(parts.map(say));
    fill(
      question,
      h("p", {}, text("restore.checked", { made }), " ", parts.length > 0 && text("restore.parts", { parts: list })),
      h("p", {}, text("restore.effect")),
      h(
        "div",
        { class: "row" },
        h("button", { class: "primary", onclick: () => restore(ticket) }, text("restore.yes")),
        h("button", { onclick: () => act(cancel) }, text("restore.no")),
      ),
    ).scrollIntoView({ block: "nearest" });
  };
  fill(
    rows,
    row("backup", h("button", { onclick: () => act(save, text("backup.working")) }, text("backup.download"))),
    row("restore", fileButton(text("restore.choose"), ".zip", (file) => act(() => check(file), text("restore.checking")))),
    question,
  );
  if (restoring) act(() => restoring, text("restore.working"));
  return () => {};
}

addEventListener("hashchange", () => (restoring = null));
