// What the server said about this page and its visitor, and the words of the visitor's language.

export const visitor = { ...document.body.dataset };
export const subject = document.body.dataset.subject;
export const language = document.documentElement.lang.startsWith("zh") ? "zh" : "en";

const ROLES = ["viewer", "operator", "admin"];
export const may = (role) => ROLES.indexOf(visitor.role) >= ROLES.indexOf(role);

const chinese = async () => (await fetch(new URL("../../zh.json", import.meta.url))).json();
export const catalogue = language === "zh" ? await chinese() : { words: {} };

/** The English text is its own key in the catalogue, i18n/zh.po, which the server sends as zh.json. */
export function t(text, values = {}) {
  return (catalogue.words[text] ?? text).replace(/\{(\w+)\}/g, (_, name) => values[name]?.toLocaleString() ?? "");
}

export const parameter = (name) => new URLSearchParams(location.search).get(name) ?? "";

/** Keeps a choice in the address, so that a reload or a shared link shows the same. */
export function setParameter(name, value) {
  const address = new URL(location);
  if (value) address.searchParams.set(name, value);
  else address.searchParams.delete(name);
  history.replaceState(history.state, "", address);
}

/** Keeps what is not worth a link, such as a table's page, for a reload and for Back. */
export const remember = (name, value) => history.replaceState({ ...history.state, [name]: value }, "");
export const remembered = (name) => history.state?.[name];
