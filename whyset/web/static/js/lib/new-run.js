import { get, given, path, post } from "./api.js";
import { field, openForm } from "./dialog.js";
import { filtersField, parseFilters } from "./filters.js";
import { may, t } from "./page.js";
import { button, select } from "./parts.js";

export async function liveRunbooks() {
  const names = (await get("/runbooks")).items.filter((each) => each.version).map((each) => each.name);
  if (!names.length) throw new Error(t("No runbook is live yet. Write one under Runbooks first."));
  return names;
}

export const windowFields = () => [
  field(t("Start"), "start", { placeholder: t("one window before the end") }),
  field(t("End"), "end", { placeholder: "now" }, t("Such as 2h ago, or 2026-03-01 08:00 in the runbook's time zone.")),
];

async function ask(chosen) {
  const runbook = field(t("Runbook"), "runbook", select(t("Runbook"), await liveRunbooks(), chosen));
  openForm(t("New run"), [runbook, windowFields(), filtersField()], t("Run"), async ({ filters, ...values }) => {
    const run = await post("/runs", { ...given(values), ...parseFilters(filters) });
    location.assign(path`/runs/${run.id}`);
  });
}

export const newRunButton = (chosen = () => "", style = "primary") =>
  may("operator") && button(t("New run"), () => ask(chosen()), style);
