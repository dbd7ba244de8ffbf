import { get, given, path, post } from "./api.js";
import { checkbox, field, openForm } from "./dialog.js";
import { h } from "./dom.js";
import { filtersField, paramsField, parseFilters, parseParams } from "./filters.js";
import { may, t } from "./page.js";
import { button, select } from "./parts.js";

export async function liveRunbooks() {
  const names = (await get("/runbooks")).items.filter((each) => each.version).map((each) => each.name);
  if (!names.length) throw new Error(t("No runbook is live yet. Write one under Runbooks first."));
  return names;
}

const windowFields = () => [
  field(t("Start"), "start", { placeholder: t("one window before the end") }),
  field(
    t("End"),
    "end",
    { placeholder: t("now") },
    t("Such as 2h ago, or 2026-03-01 08:00 in the runbook's time zone."),
  ),
];

async function ask(chosen) {
  const runbook = field(t("Runbook"), "runbook", select(t("Runbook"), await liveRunbooks(), chosen));
  const byModel = [
    checkbox(t("Have a model investigate the keys that no rule explains"), "investigate"),
    checkbox(t("Have a model write a summary"), "summary"),
  ];
  const fields = [runbook, windowFields(), filtersField(), paramsField(), h(".stack.tight", byModel)];
  openForm(t("New run"), fields, t("Run"), async ({ filters, params, investigate, summary, ...values }) => {
    const wanted = { params: parseParams(params), investigate: investigate && true, summary: Boolean(summary) };
    const run = await post("/runs", { ...given(values), ...parseFilters(filters), ...wanted });
    location.assign(path`/runs/${run.id}`);
  });
}

export const newRunButton = (chosen = () => "", style = "primary") =>
  may("operator") && button(t("New run"), () => ask(chosen()), style);
