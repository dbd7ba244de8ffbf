// A run's incidents. For a searched period they are its timeline, with the stretches that are unknown.
import { h } from "../../lib/dom.js";
import { number, period, some } from "../../lib/format.js";
import { culpritOf, impactOf } from "../../lib/incidents.js";
import { told } from "../../lib/messages.js";
import { t } from "../../lib/page.js";
import { card } from "../../lib/parts.js";
import { pagedTable } from "../../lib/table.js";

export function incidentsCard({ incidents, search, key, impact_unit: unit }) {
  const rows = search
    ? [...incidents, ...search.gaps].sort((a, b) => new Date(a.start) - new Date(b.start))
    : incidents;
  const cause = (each) =>
    each.reason
      ? [h("span.badge.warn", t("Unknown")), h("p.muted.small.text", told(each.reason))]
      : [h("b.text", culpritOf(each)), h("p", { class: each.unexplained && "muted" }, each.cause ?? t("No cause"))];
  const reach = ({ keys }) =>
    keys.length ? [h("b", number(keys.length)), h("p.muted.small.text", some(keys, 3))] : t("All");
  const columns = [
    search && { title: t("When"), cell: (each) => period(each.start, each.end) },
    { title: t("Incident"), class: "prose", cell: cause },
    { title: key, cell: reach },
    { title: t("Impact"), class: "number nowrap", cell: (each) => impactOf({ ...each, impact_unit: unit }) },
    { title: t("Next action"), class: "wide prose", cell: (each) => [each.action, h("p.muted.small", each.owner)] },
  ];
  const note = search && t("Windows searched: {windows}", search);
  return (
    rows.length > 0 && card(search ? t("Timeline") : t("Incidents"), { note }, pagedTable(columns, rows, { size: 10 }))
  );
}
