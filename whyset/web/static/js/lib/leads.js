// Leads are statistics, not verdicts. They stand apart, and always say so.
import { openAdoption } from "./adoption.js";
import { h } from "./dom.js";
import { notice } from "./feedback.js";
import { number, percent, zoned } from "./format.js";
import { pairs } from "./incidents.js";
import { told } from "./messages.js";
import { may, t } from "./page.js";
import { button, card, disclosure } from "./parts.js";
import { table } from "./table.js";

const KEYS_SHOWN = 12;
const SILENCE = "(no rows)";
export const caution = () => t("Statistical hints, which no rule or checker confirms");
function title(lead) {
  if (lead.kind === "origin") return lead.runner_up ? t("or began at {key}", lead) : t("began at {key}", lead);
  if (lead.kind !== "signal") return pairs(lead.where) || t("All");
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

export const leadBox = (lead, tool) =>
  h(".rule", h(".head", h("b", title(lead)), tool), h("span.muted", grounds(lead)));

export function leadsCard({ run, leads, verdicts, key: keyName }, open) {
  const keyButton = (key) =>
    Object.hasOwn(verdicts, key) ? h("button.link.mono", { onclick: () => open(key) }, key) : h("span.mono", key);
  const keys = ({ keys: all }) =>
    h(".row", all.slice(0, KEYS_SHOWN).map(keyButton), all.length > KEYS_SHOWN && `+${all.length - KEYS_SHOWN}`);
  const columns = [
    { title: t("Lead"), class: "key", cell: (lead) => h("b", title(lead)) },
    { title: t("Grounds"), class: "prose muted", cell: grounds },
    { title: keyName, class: "prose", cell: keys },
    may("operator") && {
      title: "",
      cell: (lead) => button(t("Adopt"), () => openAdoption(run, { lead: leads.indexOf(lead) + 1 }), "quiet"),
    },
  ];
  return leads.length > 0 && card(t("Leads"), { note: caution() }, table(columns, leads));
}

export function leadsOfKey({ leads }, key) {
  const own = leads.filter((lead) => lead.keys.includes(key) && !lead.runner_up);
  return (
    own.length > 0 &&
    h(
      "section.stack.tight",
      h("h3", `${t("Leads")} · ${caution()}`),
      own.map((lead) => leadBox(lead)),
    )
  );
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
      h("span.muted", each.outcome === "open" ? told(each.finding) : each.finding),
      disclosure("SQL", h("pre", each.sql), each.rows.length > 0 && rows(each)),
    );
  const ordered = Object.keys(outcomes).flatMap((name) =>
    investigation.hypotheses.filter((each) => each.outcome === name),
  );
  return card(
    t("Investigation, by a model (not verdicts)"),
    { note: t("Code has found each number in the rows cited. What they mean is the model's view.") },
    h(
      ".pad.stack.tight",
      investigation.stopped &&
        notice("warn", null, t("It stopped early: {why}.", { why: told(investigation.stopped) })),
      ordered.length > 0 ? ordered.map(box) : h("p.muted", t("The model had no hypothesis to test.")),
    ),
  );
}
