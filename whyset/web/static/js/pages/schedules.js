import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { empty, region } from "../lib/feedback.js";
import { may, t } from "../lib/page.js";
import { button, heading } from "../lib/parts.js";
import { NEW, openSchedule, scheduleTable } from "../lib/schedules.js";

export default function (main) {
  const list = region(async () => {
    const { items } = await get("/schedules");
    return items.length
      ? scheduleTable(items, list.reload)
      : empty(t("No schedules"), t("Add one to have a runbook keep watch."));
  }, 10);
  const add = (title, kind, style) => button(title, () => openSchedule(list.reload, NEW[kind]), style);
  const create = may("operator") && [
    add(t("Poll for alerts"), "poll"),
    add(t("Send reports"), "report"),
    add(t("New schedule"), "run", "primary"),
  ];
  fill(
    main,
    heading(t("Schedules"), t("Each runs a live runbook, polls for alerts, or sends a report."), create),
    h(".card", list),
  );
}
