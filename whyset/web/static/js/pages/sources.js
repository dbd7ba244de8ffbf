import { get, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { empty, region } from "../lib/feedback.js";
import { ago, length, some, time } from "../lib/format.js";
import { badge } from "../lib/labels.js";
import { told } from "../lib/messages.js";
import { may, t } from "../lib/page.js";
import { button, card, heading, runbookLink } from "../lib/parts.js";
import { staleLine } from "../lib/stale.js";
import { table } from "../lib/table.js";

const KINDS = { table: t("Table"), prometheus: "PromQL", tool: t("MCP tool") };
const PARTS = { data: "ClickHouse", prometheus: "Prometheus", sources: t("Other MCP servers"), model: t("Model") };
const OUTCOMES = {
  ok: () => badge("ok", t("Answers")),
  warning: () => badge("partial", t("Warning")),
  failed: () => badge("failed"),
  skipped: () => badge("skipped", t("Not set up")),
};
const COLUMNS = [
  {
    title: t("Source"),
    class: "nowrap",
    cell: (each) => [h("b.mono", each.name), h("p.muted.small", KINDS[each.kind])],
  },
  {
    title: t("Read by"),
    cell: ({ tags }) =>
      Object.entries(tags).map(([name, own]) => h("p.text", runbookLink(name), " ", h("span.muted", some(own)))),
  },
  { title: t("Rows last seen up to"), cell: ({ reach }) => [time(reach), reach && h("p.muted.small", ago(reach))] },
  { title: t("Usual delay"), class: "number", cell: ({ usual_lag: lag }) => (lag == null ? "–" : length(lag)) },
];

function connection(part) {
  const outcome = h("div");
  const check = () =>
    fill(
      outcome,
      region(async () => {
        const { state, message, fix } = await post(`/console/checks/${part}`);
        return [OUTCOMES[state](), h("p.text", told(message)), state !== "ok" && h("p.muted.text", told(fix))];
      }),
    );
  // Trying a model costs tokens.
  if (part !== "model") check();
  return h(".stack.tight", h(".head", h("b", PARTS[part]), button(t("Try it"), check, "quiet")), outcome);
}

export default function (main) {
  const sources = region(async () => {
    const found = await get("/console/sources");
    return found.length ? table(COLUMNS, found, { stacked: true }) : empty(t("No runbook is live"));
  }, 30);
  const stale = region(async () => {
    const found = await get("/console/stale");
    return found.length
      ? h(
          ".list",
          found.map((each) => staleLine(each, stale.reload)),
        )
      : empty(t("Every tag had its data when it was last needed"));
  }, 15);
  fill(
    main,
    heading(t("Sources"), t("Where the live runbooks read, and whether the data is there.")),
    h(
      ".columns",
      h(".stack", card(t("Stale sources"), {}, stale), card(t("In use"), {}, sources)),
      may("operator") && card(t("Connections"), {}, h(".list", Object.keys(PARTS).map(connection))),
    ),
  );
}
