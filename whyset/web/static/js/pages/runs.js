import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { empty } from "../lib/feedback.js";
import { ago, number, period, runbookOf } from "../lib/format.js";
import { choices, label, runBadge } from "../lib/labels.js";
import { newRunButton } from "../lib/new-run.js";
import { parameter, setParameter, t } from "../lib/page.js";
import { filterTexts, heading, runLink, select } from "../lib/parts.js";
import { serverTable } from "../lib/table.js";

const COLUMNS = [
  { title: t("Run ID"), cell: (run) => runLink(run.id) },
  { title: t("Status"), cell: runBadge },
  {
    title: t("Runbook"),
    cell: (run) => [h("span.nowrap", runbookOf(run)), h("p.muted.small", filterTexts(run.request).join("; "))],
  },
  { title: t("Window"), cell: ({ request }) => period(request.start, request.end) },
  { title: t("Keys"), class: "number", cell: (run) => number(run.key_count) },
  { title: t("Unexplained"), class: "number", cell: (run) => number(run.unexplained_count) },
  { title: t("Started by"), class: "wide", cell: (run) => [label(run.trigger), " ", h("span.muted", run.actor)] },
  { title: t("Created"), class: "wide muted", cell: (run) => ago(run.created_at) },
];
const FILTERS = ["runbook", "status", "trigger", "schedule_id"];

export default async function (main) {
  const names = (await get("/runbooks")).items.map((each) => each.name);
  const query = () => Object.fromEntries(FILTERS.map((name) => [name, parameter(name)]));
  const none = () =>
    FILTERS.some(parameter)
      ? empty(t("No run matches"), h("a", { href: "/runs" }, t("Clear the filters")))
      : empty(t("No runs yet"), t("Start one with New run, add a schedule, or send an alert."));
  const list = serverTable("/runs", query, COLUMNS, none);
  const filter = (title, name, all, options) =>
    select(title, [["", all], ...options], parameter(name), (value) => {
      setParameter(name, value);
      list.restart();
    });
  fill(
    main,
    heading(
      t("Runs"),
      t("Every diagnosis, newest first."),
      parameter("schedule_id") && h("a.button", { href: "/runs" }, t("One schedule only"), " ✕"),
      filter(t("Runbook"), "runbook", t("All runbooks"), names),
      filter(t("Status"), "status", t("Any status"), choices("diagnosed", "normal", "partial", "failed")),
      filter(
        t("Started by"),
        "trigger",
        t("Any trigger"),
        choices("schedule", "alert", "api", "question", "mcp", "python", "cli"),
      ),
      newRunButton(() => parameter("runbook")),
    ),
    h(".card", list),
  );
}
