// A run's verdicts, to search, filter and sort.
import { nameOf } from "../../charts/flow.js";
import { h } from "../../lib/dom.js";
import { drawer } from "../../lib/drawer.js";
import { empty } from "../../lib/feedback.js";
import { number } from "../../lib/format.js";
import { correctionText } from "../../lib/incidents.js";
import { badge } from "../../lib/labels.js";
import { parameter, setParameter, t } from "../../lib/page.js";
import { card, causeChips, select } from "../../lib/parts.js";
import { pagedTable } from "../../lib/table.js";
import { keyView } from "./key.js";

const impactOf = (row) => row.impact ?? -Number.MAX_VALUE;

/** The groups that the table can be narrowed to, under the ids that the flow picture's nodes have. */
function groupsOf(result, rows) {
  const where = (test) => rows.filter(test).map((row) => row.key);
  const groups = [
    ["main", t("All verdicts"), where(() => true)],
    ["unexplained", t("Unexplained"), where((row) => row.unexplained)],
    ["open", nameOf({ kind: "open" }), where((row) => !row.causes.length && row.possible.length)],
    ["none", nameOf({ kind: "none" }), where((row) => !row.causes.length && !row.possible.length)],
    ...Object.entries(result.causes).map(([name, group]) => [
      `cause:${name}`,
      name,
      [...group.keys, ...group.possible],
    ]),
    ...Object.entries(result.sets).map(([name, keys]) => [`set:${name}`, `${t("Set")}: ${name}`, keys]),
  ];
  return new Map(
    groups.filter(([, , keys]) => keys.length).map(([id, name, keys]) => [id, { name, keys: new Set(keys) }]),
  );
}

export function verdicts(run, plan, judgements) {
  const { result } = run;
  const judged = new Map(judgements.map((each) => [each.key, each]));
  const rows = Object.entries(result.verdicts).map(([key, verdict]) => ({
    key,
    ...verdict,
    owners: [...new Set(verdict.causes.map((cause) => result.causes[cause]?.owner).filter(Boolean))].join(", "),
    words: [key, verdict.detail, ...verdict.causes, ...verdict.possible].join("\n").toLowerCase(),
  }));
  // An object's order is lost for keys that look like integers.
  rows.sort((a, b) => impactOf(b) - impactOf(a));
  const groups = groupsOf(result, rows);

  const open = drawer("key", (key) =>
    keyView(run, plan, key, judged.get(key), (judgement) => {
      judged.set(key, judgement);
      apply({ keepPage: true });
    }),
  );

  const evidence = (row) =>
    [...new Set(row.evidence.flatMap((each) => Object.values(each.rows)))].filter(
      (text) => text && text !== row.detail,
    );
  const columns = [
    {
      title: result.key,
      class: "key",
      cell: ({ key }) => h("button.link.mono", { onclick: () => open(key) }, key),
      order: (row) => row.key,
    },
    {
      title: t("Causes"),
      cell: (row) => [causeChips(row), row.correction && h("p.small.text", "→ ", correctionText(row.correction))],
      order: (row) => row.causes.join(),
    },
    rows.some((row) => row.impact != null) && {
      title: result.impact_unit || t("Impact"),
      class: "number",
      cell: (row) => number(row.impact),
      order: impactOf,
    },
    { title: t("Symptom"), class: "wide text", cell: (row) => row.detail.slice(0, 200) },
    { title: t("Evidence"), class: "wide muted text", cell: (row) => evidence(row).join(" · ").slice(0, 200) },
    rows.some((row) => row.owners) && {
      title: t("Owner"),
      class: "wide muted",
      cell: (row) => row.owners,
      order: (row) => row.owners,
    },
    {
      title: "",
      cell: (row) => [row.provisional && badge("provisional"), judged.has(row.key) && badge(judged.get(row.key).kind)],
    },
  ];
  const list = pagedTable(columns, rows, {
    name: "verdicts",
    none: empty(t("No verdict matches"), t("Change the search or the filter.")),
  });
  const search = h("input", {
    type: "search",
    placeholder: t("Search"),
    "aria-label": t("Search"),
    value: parameter("search"),
  });
  const options = [...groups].map(([id, { name, keys }]) => [id, `${name} (${number(keys.size)})`]);
  const filter = select(t("Filter"), options, parameter("group") || "main", () => apply());
  search.oninput = () => apply();

  function apply(how) {
    const [wanted, { keys }] = [search.value.trim().toLowerCase(), groups.get(filter.value)];
    setParameter("search", search.value);
    setParameter("group", filter.value === "main" ? "" : filter.value);
    list.show(
      rows.filter((row) => keys.has(row.key) && row.words.includes(wanted)),
      how,
    );
  }

  function narrowTo(node) {
    [filter.value, search.value] = [node.id, ""];
    apply();
    element.scrollIntoView({ block: "nearest" });
  }

  const element = card(t("Verdicts"), { note: t("Click a key for why"), tools: [search, filter] }, list);
  apply({ keepPage: true });
  return { element, open, narrowTo };
}
