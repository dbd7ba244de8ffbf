// One incident: what broke, who is hit, what to do, and what has been done.
import { get, path } from "../lib/api.js";
import { field, openForm } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { notice, region } from "../lib/feedback.js";
import { listOf } from "../lib/filters.js";
import { ago, lasted, number, some, time } from "../lib/format.js";
import {
  act,
  correctionText,
  impactOf,
  incidentColumns,
  incidentLink,
  noteField,
  openCorrection,
  openNote,
  pairs,
  stateBadge,
  takeButton,
  titleOf,
} from "../lib/incidents.js";
import { badge, label } from "../lib/labels.js";
import { may, subject, t } from "../lib/page.js";
import { button, card, keyLink, runbookLink, runLink, stat, stats } from "../lib/parts.js";
import { pagedTable, table } from "../lib/table.js";

const REFRESH_SECONDS = 15;
const EVENTS = {
  opened: (it) => t("Opened as {subject}, with {keys}", it),
  grew: (it) => t("Grew by {keys}", it),
  shrank: (it) => t("No longer has {keys}", it),
  changed: (it) => t("Changed to {subject}", it),
  reopened: () => t("Opened again"),
  closed: (it) => t("Closed: {ending}", it),
  taken: () => t("Taken"),
  released: () => t("Released"),
  noted: () => t("Note"),
  corrected: (it) => t("Corrected to {subject}, for {keys}", it),
  merged: (it) => t("Merged with {other}", it),
  split: (it) => t("Split from {other}: {keys}", it),
};

function controls(incident, reload) {
  const form = (title, fields, work) => () => openForm(title, [fields, noteField()], title, work);
  const other = field(t("The other incident's id"), "incident", { required: true });
  const keys = field(t("Keys"), "keys", { required: true }, t("With commas between them."));
  const merge = (values) => act(incident, "merge", values).then(reload);
  const split = async (values) =>
    location.assign(path`/incidents/${(await act(incident, "split", { ...values, keys: listOf(values.keys) })).id}`);
  const close = (values) => act(incident, "close", values).then(reload);
  return [
    takeButton(incident, reload, "primary"),
    button(t("Add a note"), () => openNote(incident, reload)),
    button(t("Correct"), () => openCorrection(incident, reload)),
    button(t("Merge"), form(t("Merge"), other, merge)),
    incident.key_count > 1 && button(t("Split"), form(t("Split"), keys, split)),
    incident.state === "open" && button(t("Close incident"), form(t("Close incident"), [], close)),
  ];
}

function header(incident, reload) {
  document.title = `${titleOf(incident)} · whyset`;
  const facts = [runbookLink(incident.runbook.split("@")[0]), h("span.mono", incident.id), runLink(incident.run, t("Latest run"))];
  return h(
    "header.head",
    h("div", h(".row", h("h1.text", titleOf(incident)), stateBadge(incident)), h(".row.facts", facts.map((fact) => h("span", fact)))),
    may("operator") && h(".row", controls(incident, reload)),
  );
}

function related(incident, reload) {
  const link = (other) => incidentLink(other, `${other.cause ?? t("No cause")} (${other.runbook}, ${number(other.key_count)})`);
  const unmerge = (other) => may("operator") && button(t("Split"), () => act(other, "split").then(reload), "link");
  return [
    incident.corrections.map((said) => notice("warn", correctionText(said), said.keys.length < incident.key_count && some(said.keys), h("p.text", said.note))),
    (incident.owner || incident.action) && notice("info", incident.owner, incident.action),
    incident.together.length > 0 && notice("plain", t("Same culprit"), incident.together.map((other) => h("p", link(other)))),
    incident.merged.length > 0 && notice("plain", t("Merged in"), incident.merged.map((other) => h("p", link(other), " ", unmerge(other)))),
  ];
}

function figures(incident) {
  const { state, key_count: all, alerting_count: alerting } = incident;
  return stats(
    stat(t("Reach"), `${number(all)} ${incident.key}`, t("Still alerting: {keys}", { keys: alerting }), alerting && "bad"),
    stat(t("Impact"), impactOf(incident), t("Each key at its worst")),
    stat(t("Duration"), lasted(incident), [t("Began"), " ", time(incident.start)]),
    stat(t("Taken by"), incident.taken_by ?? t("Nobody"), [t("Last seen"), " ", ago(incident.seen_at)], state === "open" && !incident.taken_by && "warn"),
  );
}

function history({ history: events }) {
  const line = (event) => {
    const subject = [pairs(event.culprit), event.cause ?? t("No cause")].filter(Boolean).join(" · ");
    const keys = event.key_count > 3 ? `${some(event.keys, 3)} (${number(event.key_count)})` : event.keys.join(", ");
    const text = EVENTS[event.kind]({ ...event, subject, keys, ending: label(event.ending) });
    return h(
      "div",
      h("p.text", event.run ? h("a", { href: path`/runs/${event.run}` }, text) : text),
      event.note && h("p.text", h("b", event.note)),
      h("p.muted.small", time(event.at), event.actor && ` · ${event.actor}`),
    );
  };
  return card(t("History"), {}, h(".list", events.toReversed().map(line)));
}

export default function (main) {
  let incident;
  const columns = [
    { title: t("Key"), class: "key", cell: ({ key }) => keyLink(incident.run, key) },
    { title: t("Status"), cell: ({ isAlerting }) => (isAlerting ? badge("open", t("Alerting")) : badge("closed", t("Over"))) },
  ];
  const keys = pagedTable(columns, [], { size: 10 });
  const page = region(
    async () => {
      incident = await get(path`/incidents/${subject}`);
      const alerting = new Set(incident.alerting);
      keys.show(incident.keys.map((key) => ({ key, isAlerting: alerting.has(key) })), { keepPage: true });
      const evidence = incident.figures.length > 0 && card(t("Evidence"), {}, h(".list", incident.figures.map((each) => h("p.text", each))));
      const earlier = incident.earlier.length > 0 && card(t("Earlier incidents like it"), {}, table(incidentColumns(), incident.earlier));
      return [
        header(incident, page.reload),
        related(incident, page.reload),
        figures(incident),
        h(".columns", h(".stack", evidence, card(t("Keys"), {}, keys), earlier), h(".stack", history(incident))),
      ];
    },
    REFRESH_SECONDS,
    h(".stack"),
  );
  fill(main, page);
}
