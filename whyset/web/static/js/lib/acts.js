// Who did what to runbooks, schedules and silences, with their notes.
import { path } from "./api.js";
import { h } from "./dom.js";
import { empty, notice } from "./feedback.js";
import { short, time } from "./format.js";
import { t } from "./page.js";
import { runbookLink } from "./parts.js";
import { serverTable } from "./table.js";

const ACTS = {
  file: t("Changed the file"),
  save: t("Saved"),
  draft: t("Drafted"),
  approve: t("Approved"),
  reject: t("Rejected"),
  rollback: t("Rolled back"),
  retire: t("Retired"),
  create_schedule: t("Added a schedule"),
  edit_schedule: t("Edited a schedule"),
  delete_schedule: t("Deleted a schedule"),
  create_silence: t("Added a silence"),
  end_silence: t("Ended a silence"),
};

const actText = (act) => ACTS[act.kind] ?? act.kind;
export const actNotice = (act) =>
  notice("plain", [`${act.actor} · ${actText(act)} · `, time(act.at)], h("p.text", act.note));

/** `query()` may name a runbook. */
export function actTable(query, { withRunbook = false } = {}) {
  const version = (act) =>
    act.version && h("a.mono", { href: path`/runbooks/${act.runbook}?version=${act.version}` }, short(act.version));
  const columns = [
    { title: t("Time"), class: "muted", cell: (act) => time(act.at) },
    { title: t("Who"), class: "text", cell: (act) => act.actor },
    withRunbook && { title: t("Runbook"), cell: (act) => act.runbook && runbookLink(act.runbook) },
    { title: t("What happened"), cell: (act) => [actText(act), " ", version(act)] },
    { title: t("Note"), class: "text", cell: (act) => act.note },
  ];
  return serverTable("/audit", query, columns, () => empty(t("Nothing has been changed yet")), 0);
}
