// How schedules are listed and edited.
import { given, patch, path, post, remove } from "./api.js";
import { field, openConfirmation, openForm, valuesOf } from "./dialog.js";
import { h } from "./dom.js";
import { region } from "./feedback.js";
import { filtersField, listOf, paramsField, parseFilters, parseParams } from "./filters.js";
import { time, zoned } from "./format.js";
import { badge, label } from "./labels.js";
import { told } from "./messages.js";
import { liveRunbooks } from "./new-run.js";
import { may, t } from "./page.js";
import { button, filterTexts, runbookLink, select } from "./parts.js";
import { table } from "./table.js";

const MISSED = [
  ["latest", t("Run the latest")],
  ["all", t("Run them all")],
  ["skip", t("Skip them")],
];

// What a field that was emptied goes back to.
const CLEARED = {
  name: "",
  runbook: "",
  timezone: null,
  window: null,
  delay: null,
  language: null,
  where: {},
  exclude: {},
};
export const NEW = {
  run: { kind: "run", every: "5m" },
  poll: { kind: "poll", every: "1m" },
  report: { kind: "report", cron: "0 8,20 * * *" },
};
const LANGUAGES = [
  ["", t("as in the runbook")],
  ["en", "English"],
  ["zh", "中文"],
];

function fieldsOfItsKind(schedule, optional) {
  if (schedule.kind === "poll") {
    const sql = h("textarea.mono", { rows: 6, required: true, spellcheck: "false" }, schedule.sql);
    return field("SQL", "sql", sql, t("Each alert's id, start and end, and then its labels."));
  }
  if (schedule.kind === "report") {
    const names = { value: schedule.destinations?.join(", "), placeholder: t("those that get failures") };
    return h(
      ".pair",
      field(t("Language"), "language", select(null, LANGUAGES, schedule.language)),
      field(t("Destinations"), "destinations", names),
    );
  }
  const missed = field(t("Slots missed in an outage"), "missed", select(null, MISSED, schedule.missed));
  return [
    h(".pair", optional(t("Wait for late data"), "delay"), missed),
    filtersField(schedule),
    paramsField(schedule.params),
  ];
}

export async function openSchedule(onSaved, schedule) {
  const names = [...new Set([...(await liveRunbooks()), schedule.runbook].filter(Boolean))];
  if (schedule.kind !== "run") names.unshift(["", t("All runbooks")]);
  const definition = ({ timing, filters = "", params = "", destinations = "", ...values }) => ({
    params: parseParams(params),
    destinations: listOf(destinations),
    ...given(values),
    ...parseFilters(filters),
    [/^@|^\S+(\s+\S+){4}/.test(timing) ? "cron" : "every"]: timing,
  });
  const optional = (title, name) => field(title, name, { value: schedule[name], placeholder: t("as in the runbook") });
  const preview = region(
    async () => {
      try {
        const { next_times: times } = await post("/schedules/preview", {
          kind: schedule.kind,
          ...definition(valuesOf(form)),
        });
        return [t("Next runs"), ": ", times.slice(0, 3).map(zoned).join("; ")];
      } catch (error) {
        return error.message;
      }
    },
    0,
    h(".notice.plain", { role: "status" }),
  );
  const timing = { value: schedule.cron ?? schedule.every, required: true };
  const fields = [
    field(t("Runbook"), "runbook", select(t("Runbook"), names, schedule.runbook)),
    field(t("Name"), "name", { value: schedule.name }),
    field(t("Timing"), "timing", timing, t("An interval such as 5m, or cron such as 0 9 * * 1-5.")),
    preview,
    h(".pair", optional(t("Time zone"), "timezone"), optional(t("Window"), "window")),
    fieldsOfItsKind(schedule, optional),
  ];
  const form = openForm(schedule.id ? t("Edit") : t("New schedule"), fields, t("Save"), async (values) => {
    await (schedule.id
      ? patch(path`/schedules/${schedule.id}`, { ...CLEARED, ...definition(values) })
      : post("/schedules", { kind: schedule.kind, ...definition(values) }));
    onSaved();
  });
  let timer = 0;
  form.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(preview.reload, 300);
  };
}

function controls(schedule, reload) {
  const address = path`/schedules/${schedule.id}`;
  const toggle = () => patch(address, { enabled: !schedule.enabled }).then(reload);
  const erase = () =>
    openConfirmation(
      schedule.name || schedule.runbook || label(schedule.kind),
      t("It stops for good. Its runs stay."),
      t("Delete"),
      () => remove(address).then(reload),
    );
  return [
    button(schedule.enabled ? t("Pause") : t("Resume"), toggle, "quiet"),
    button(t("Edit"), () => openSchedule(reload, schedule), "quiet"),
    button(t("Delete"), erase, "quiet"),
  ];
}

export function scheduleTable(schedules, reload) {
  const columns = [
    {
      title: t("Schedule"),
      cell: (each) => [
        h("p", h("b", each.name)),
        h("span.nowrap", each.kind !== "run" && [badge(each.kind), " "], runbookLink(each.runbook)),
        h("p.muted.small", filterTexts(each).join("; ")),
      ],
    },
    {
      title: t("Health"),
      cell: ({ health }) => [
        badge(health.state),
        h("p.muted.small.text", told(health.reason)),
        health.missed_slots > 0 && h("p.muted.small", t("Slots missed: {count}", { count: health.missed_slots })),
      ],
    },
    {
      title: t("Timing"),
      class: "nowrap",
      cell: (each) => [each.cron ? h("code", each.cron) : t("Every {every}", each), h("p.muted.small", each.timezone)],
    },
    {
      title: t("Next runs"),
      class: "nowrap",
      cell: ({ next_times: [first, ...later] }) => [
        time(first),
        later.slice(0, 1).map((each) => h("p.muted.small", time(each))),
      ],
    },
    {
      title: t("Last run"),
      cell: ({ id, health }) =>
        health.last_run
          ? [
              h("a", { href: path`/runs/${health.last_run}` }, badge(health.last_status)),
              h("p.small.nowrap", h("a", { href: path`/runs?schedule_id=${id}` }, t("All its runs"))),
            ]
          : time(health.last_slot),
    },
    may("operator") && { title: "", class: "number", cell: (each) => controls(each, reload) },
  ];
  return table(columns, schedules, { stacked: true });
}
