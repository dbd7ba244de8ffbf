// Leads are statistics, not verdicts. They stand apart, and always say so.
import { h } from "../../lib/dom.js";
import { number, percent } from "../../lib/format.js";
import { t } from "../../lib/page.js";
import { card } from "../../lib/parts.js";
import { table } from "../../lib/table.js";

const KEYS_SHOWN = 12;
const caution = () => t("Statistical hints, which no rule or checker confirms");
const whereText = ({ where }) =>
  Object.entries(where)
    .map((pair) => pair.join(" = "))
    .join(", ") || t("All");

function grounds(lead) {
  if (lead.kind === "shared") {
    const values = { ...lead, count: lead.keys.length, p: lead.p_value?.toPrecision(2) };
    return t("{count} of the {left_total} left have it, against {healthy} of {healthy_total} healthy; p = {p}", values);
  }
  const figure = (value) => (lead.ratio ? `${number(100 * value)}%` : number(value));
  const values = { ...lead, actual: figure(lead.actual), expected: figure(lead.expected), share: percent(lead.share) };
  return t("{metric} {actual}, expected {expected}; {share} of the unexplained change", values);
}

export function leadsCard({ leads, verdicts, key: keyName }, open) {
  const keyButton = (key) =>
    Object.hasOwn(verdicts, key) ? h("button.link.mono", { onclick: () => open(key) }, key) : h("span.mono", key);
  const keys = ({ keys: all }) =>
    h(".row", all.slice(0, KEYS_SHOWN).map(keyButton), all.length > KEYS_SHOWN && `+${all.length - KEYS_SHOWN}`);
  const columns = [
    { title: t("In common"), class: "key", cell: (lead) => h("b", whereText(lead)) },
    { title: t("Grounds"), class: "prose muted", cell: grounds },
    { title: keyName, class: "prose", cell: keys },
  ];
  return leads.length > 0 && card(t("Leads"), { note: caution() }, table(columns, leads));
}

export function leadsOfKey({ leads }, key) {
  const own = leads.filter((lead) => lead.keys.includes(key));
  const box = (lead) => h(".rule", h("b", whereText(lead)), h("span.muted", grounds(lead)));
  return own.length > 0 && h("section.stack.tight", h("h3", `${t("Leads")} · ${caution()}`), own.map(box));
}
