// The pieces that pages are made of.
import { path } from "./api.js";
import { fill, h } from "./dom.js";
import { action } from "./feedback.js";
import { some } from "./format.js";
import { parameter, setParameter, t } from "./page.js";

export function heading(title, about, ...actions) {
  document.title = `${title} · whyset`;
  return h("header.head", h("div", h("h1", title), about && h("p.muted", about)), h(".row", actions));
}

export function card(title, { note, tools } = {}, ...body) {
  const head = h(".head", h("h2", title, note && h("span.muted", note)), tools && h(".row", tools));
  return h("section.card", { "aria-label": title }, head, body);
}

export const button = (text, work, style = "") =>
  h("button", { type: "button", class: style, onclick: action(work) }, text);
export const stats = (...items) => h("dl.card.stats", items);
export const stat = (name, figure, note, tone) =>
  h(".stat", { class: tone }, h("dt", name), h("dd.figure", figure), h("dd.note", note));

export const runLink = (id, text = id) => h("a.mono", { href: path`/runs/${id}` }, text);
export const keyLink = (run, key) => h("a.mono", { href: path`/runs/${run}?key=${key}` }, key);
export const runbookLink = (name) => h("a", { href: path`/runbooks/${name}` }, name);
export const chips = (items) =>
  h(
    ".row.tight",
    items.map((item) => h("span.chip", item)),
  );
export const disclosure = (title, ...body) => h("details", h("summary", title), body);

export function causeChips({ causes, possible = [], unexplained }) {
  return h(
    ".row.tight",
    causes.map((cause) => h("span.chip", { class: unexplained && "warn" }, cause)),
    possible.map((cause) => h("span.chip.possible", t("possibly {cause}", { cause }))),
    !causes.length && !possible.length && h("span.chip.warn", t("No cause")),
  );
}

export function filterTexts({ where = {}, exclude = {}, params = {} }) {
  const texts = (filters, sign) =>
    Object.entries(filters).map(([name, values]) => `${name} ${sign} ${some([values].flat(), 6)}`);
  return [...texts(where, "="), ...texts(exclude, "≠"), ...texts(params, ":=")];
}

/** `options` are values, or [value, text] pairs. */
export function select(name, options, value, onchange) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  return h(
    "select",
    { "aria-label": name, onchange: onchange && ((event) => onchange(event.target.value)) },
    pairs.map(([each, text]) => h("option", { value: each, selected: each === value }, text)),
  );
}

/** `panels` maps an id to [title, a function that gives the content]. Arrow keys move between the tabs. */
export function tabs(panels) {
  const ids = Object.keys(panels);
  const panel = h("div", { role: "tabpanel" });
  const buttons = ids.map((id) => h("button", { role: "tab", onclick: () => choose(id) }, panels[id][0]));
  function choose(id) {
    setParameter("tab", id === ids[0] ? "" : id);
    show(id);
  }
  function show(id) {
    buttons.forEach((each, index) => {
      each.setAttribute("aria-selected", ids[index] === id);
      each.tabIndex = ids[index] === id ? 0 : -1;
    });
    fill(panel, panels[id][1]()).setAttribute("aria-label", panels[id][0]);
  }
  function onkeydown({ key, target }) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const next = step && buttons.at((buttons.indexOf(target) + step) % ids.length);
    if (!next) return;
    next.focus();
    next.click();
  }
  show(ids.includes(parameter("tab")) ? parameter("tab") : ids[0]);
  return h("section.card", h(".tabs", { role: "tablist", onkeydown }, buttons), panel);
}
