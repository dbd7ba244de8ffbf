// Leads are statistics, not verdicts. They stand apart, and always say so.
import { h } from "../../lib/dom.js";
import { notice } from "../../lib/feedback.js";
import { number, percent, zoned } from "../../lib/format.js";
import { t } from "../../lib/page.js";
import { card, disclosure } from "../../lib/parts.js";
import { table } from "../../lib/table.js";

const KEYS_SHOWN = 12;
const SILENCE = "(no rows)";
const caution = () => t("Statistical hints, which no rule or checker confirms");
const whereText = ({ where }) =>
  Object.entries(where)
    .map((pair) => pair.join(" = "))
    .join(", ") || t("All");

function title(lead) {
  if (lead.kind === "origin") return lead.runner_up ? t("or began at {key}", lead) : t("began at {key}", lead);
  if (lead.kind !== "signal") return whereText(lead);
  if (lead.signal === SILENCE) return t("stopped reporting");
  return lead.actual > lead.expected ? t("{signal} rose", lead) : t("{signal} fell", lead);
}

function change(lead) {
  const values = { ...lead, actual: number(lead.actual), expected: number(lead.expected), since: zoned(lead.since) };
  return [
    lead.signal === SILENCE
      ? t("no rows since {since}", values)
      : t("{signal} {actual}, expected {expected}, since {since}", values),
    lead.path.length > 1 && lead.path.join(" → "),
    lead.kind === "signal" && t("{healthy} of {total} healthy did too", { ...lead, total: lead.healthy_total }),
    { weak: t("weak lead"), clear: t("clear lead"), strong: t("strong lead") }[lead.strength],
  ]
    .filter(Boolean)
    .join("; ");
}

function grounds(lead) {
  if (lead.since) return change(lead);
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
    { title: t("Lead"), class: "key", cell: (lead) => h("b", title(lead)) },
    { title: t("Grounds"), class: "prose muted", cell: grounds },
    { title: keyName, class: "prose", cell: keys },
  ];
  return leads.length > 0 && card(t("Leads"), { note: caution() }, table(columns, leads));
}

export function leadsOfKey({ leads }, key) {
  const own = leads.filter((lead) => lead.keys.includes(key) && !lead.runner_up);
  const box = (lead) => h(".rule", h("b", title(lead)), h("span.muted", grounds(lead)));
  return own.length > 0 && h("section.stack.tight", h("h3", `${t("Leads")} · ${caution()}`), own.map(box));
}

export function investigationCard({ investigation }) {
  if (!investigation) return null;
  const outcomes = { held: t("Held"), open: t("Not settled"), "ruled out": t("Ruled out") };
  const rows = ({ columns, rows: cited }) =>
    table(
      columns.map((name, place) => ({ title: name, class: "mono", cell: (row) => String(row[place]) })),
      cited,
    );
  const box = (each) =>
    h(
      ".rule",
      h("b", `${outcomes[each.outcome]}: ${each.text}`),
      h("span.muted", each.finding),
      disclosure("SQL", h("pre", each.sql), each.rows.length > 0 && rows(each)),
    );
  const ordered = Object.keys(outcomes).flatMap((name) => investigation.hypotheses.filter((each) => each.outcome === name));
  return card(
    t("Investigation, by a model (not verdicts)"),
    { note: t("Code has found each number in the rows cited. What they mean is the model's view.") },
    h(
      ".pad.stack.tight",
      investigation.stopped && notice("warn", null, t("It stopped early: {why}.", { why: investigation.stopped })),
      ordered.length > 0 ? ordered.map(box) : h("p.muted", t("The model had no hypothesis to test.")),
    ),
  );
}
