// One incident: what broke, how it looked, why, and what has been done.
import { get, path } from "../lib/api.js";
import { field, openForm } from "../lib/dialog.js";
import { fill, h, refill } from "../lib/dom.js";
import { loading, notice, region } from "../lib/feedback.js";
import { listOf } from "../lib/filters.js";
import { ago, lasted, number, some, time, zone } from "../lib/format.js";
import {
  act,
  correctionText,
  impactOf,
  incidentColumns,
  incidentLink,
  mainActions,
  noteField,
  pairs,
  stateBadge,
  titleOf,
} from "../lib/incidents.js";
import { badge, label } from "../lib/labels.js";
import { investigationCard } from "../lib/leads.js";
import { told } from "../lib/messages.js";
import { language, may, parameter, setParameter, subject, t } from "../lib/page.js";
import { button, card, keyLink, runbookLink, runLink, stat, stats } from "../lib/parts.js";
import { openSilence } from "../lib/silences.js";
import { pagedTable, table } from "../lib/table.js";
import { curves } from "./incident/curves.js";
import { keptEvidence, storyCards } from "./incident/story.js";

const [REFRESH_SECONDS, POLL_MS, MOST_KEYS_SILENCED] = [15, 2000, 20];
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
  investigated: () => t("Had a model investigate"),
};

function controls(incident, reload) {
  const form = (title, fields, work) => () => openForm(title, [fields, noteField()], title, work);
  const other = field(t("The other incident's id"), "incident", { required: true });
  const keys = field(t("Keys"), "keys", { required: true }, t("With commas between them."));
  const merge = (values) => act(incident, "merge", values).then(reload);
  const split = async (values) =>
    location.assign(path`/incidents/${(await act(incident, "split", { ...values, keys: listOf(values.keys) })).id}`);
  const close = (values) => act(incident, "close", values).then(reload);
  const silenced = {
    runbook: incident.runbook.split("@")[0],
    keys: incident.key_count > MOST_KEYS_SILENCED ? [] : incident.keys,
    causes: [incident.cause].filter(Boolean),
  };
  const mayReopen =
    incident.alerting_count > 0 && h("p", t("Its keys still alert. If they do a whole window later, it opens again."));
  const isOpen = incident.state === "open";
  return [
    mainActions(incident, reload),
    isOpen && button(t("Close incident"), form(t("Close incident"), mayReopen, close)),
    isOpen && button(t("Silence"), () => openSilence(reload, silenced), "quiet"),
    button(t("Merge"), form(t("Merge"), other, merge), "quiet"),
    incident.key_count > 1 && button(t("Split"), form(t("Split"), keys, split), "quiet"),
  ];
}

function header(incident, reload) {
  document.title = `${titleOf(incident)} · whyset`;
  const facts = [
    runbookLink(incident.runbook.split("@")[0]),
    h("span.mono", incident.id),
    runLink(incident.run, t("Latest run")),
  ];
  return h(
    "header.head",
    h(
      "div",
      h(".row", h("h1.text", titleOf(incident)), stateBadge(incident)),
      h(
        ".row.facts",
        facts.map((fact) => h("span", fact)),
      ),
    ),
    may("operator") && h(".row", controls(incident, reload)),
  );
}

function related(incident, silences, reload) {
  const link = (other) =>
    incidentLink(other, `${other.cause ?? t("No cause")} (${other.runbook}, ${number(other.key_count)})`);
  const unmerge = (other) => may("operator") && button(t("Split"), () => act(other, "split").then(reload), "link");
  return [
    incident.corrections.map((said) =>
      notice(
        "warn",
        correctionText(said),
        said.keys.length < incident.key_count && some(said.keys),
        h("p.text", said.note),
      ),
    ),
    silences.map(({ actor, until, note }) =>
      notice(
        "plain",
        [h("a", { href: "/silences" }, t("Silenced by {actor} until", { actor })), " ", time(until)],
        h("p.text", note),
      ),
    ),
    (incident.owner || incident.action) && notice("info", incident.owner, incident.action),
    incident.together.length > 0 &&
      notice(
        "plain",
        t("Same culprit"),
        incident.together.map((other) => h("p", link(other))),
      ),
    incident.merged.length > 0 &&
      notice(
        "plain",
        t("Merged in"),
        incident.merged.map((other) => h("p", link(other), " ", unmerge(other))),
      ),
  ];
}

function figures(incident) {
  const { state, key_count: all, alerting_count: alerting } = incident;
  return stats(
    stat(
      t("Reach"),
      `${number(all)} × ${incident.key}`,
      t("Still alerting: {keys}", { keys: alerting }),
      alerting && "bad",
    ),
    stat(t("Impact"), impactOf(incident), t("Each key at its worst")),
    stat(t("Duration"), lasted(incident), [t("Seen from"), " ", time(incident.start)]),
    stat(
      t("Taken by"),
      incident.taken_by ?? t("Nobody"),
      [t("Last seen"), " ", ago(incident.seen_at)],
      state === "open" && !incident.taken_by && "warn",
    ),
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

/** The latest that somebody asked for. It is looked at again until it has ended. */
async function investigation({ history: events }, again) {
  const asked = events.findLast((event) => event.kind === "investigated");
  const run =
    asked &&
    (await get(path`/runs/${asked.run}`).catch((error) => (error.status === 404 ? null : Promise.reject(error))));
  if (!run || run.result?.investigation) return run && investigationCard(run.result);
  if (!run.finished_at) setTimeout(again, POLL_MS);
  const why = told(run.result?.message || run.result?.warnings.join(" ")) || t("No key was left to investigate.");
  return card(
    t("Investigation, by a model (not verdicts)"),
    {},
    run.finished_at ? notice("warn", null, why) : loading(),
  );
}

export default async function (main) {
  let incident = await get(path`/incidents/${subject}`);
  let [story, drawnFor, askedFor] = [null, "", 0];
  const [side, earlier, chosen] = [h(".stack"), h("div"), h(".row")];

  function showCurvesOf(key) {
    setParameter("key", key);
    refill(chosen, key && button(`${key} ✕`, () => showCurvesOf(""), "quiet"));
    charts.reload();
    chartCard.scrollIntoView({ block: "nearest" });
  }

  const columns = [
    { title: t("Key"), class: "key", cell: ({ key }) => button(key, () => showCurvesOf(key), "link mono") },
    {
      title: t("Status"),
      cell: ({ isAlerting }) => (isAlerting ? badge("open", t("Alerting")) : badge("closed", t("Over"))),
    },
    {
      title: "",
      class: "number",
      cell: ({ key, isAlerting }) => isAlerting && h("a", { href: keyLink(incident.run, key).href }, t("Why")),
    },
  ];
  const keys = pagedTable(columns, [], { size: 10, name: "keys" });
  const storyNow = () =>
    (story ??= get(path`/console/incidents/${incident.id}/story`, { language }).catch((error) => {
      if (error.status === 404) return null;
      story = null;
      throw error;
    }));
  const why = region(
    async () => ((await storyNow()) ? storyCards(incident, await storyNow(), showCurvesOf) : keptEvidence(incident)),
    0,
    h(".stack"),
  );
  const charts = region(() =>
    curves(
      incident,
      storyNow().catch(() => null),
    ),
  );
  const chartCard = card(t("Curves"), { note: zone(), tools: chosen }, charts);
  const inquiry = region(() => investigation(incident, () => inquiry.reload()));
  refill(chosen, parameter("key") && button(`${parameter("key")} ✕`, () => showCurvesOf(""), "quiet"));

  const top = region(
    async () => {
      if (drawnFor) incident = await get(path`/incidents/${subject}`);
      const silences = await get(path`/console/incidents/${incident.id}/silences`);
      const alerting = new Set(incident.alerting);
      keys.show(
        incident.keys.map((key) => ({ key, isAlerting: alerting.has(key) })),
        { keepPage: true },
      );
      refill(side, history(incident), card(t("Keys"), {}, keys));
      refill(
        earlier,
        incident.earlier.length > 0 &&
          card(t("Earlier incidents like it"), {}, table(incidentColumns(), incident.earlier, { stacked: true })),
      );
      // Curves cost queries, so they are drawn again only when there is something new.
      const [now, asked] = [
        `${incident.run} ${incident.key_count} ${incident.end} ${incident.corrections.length}`,
        incident.history.length,
      ];
      if (drawnFor && drawnFor !== now) {
        story = null;
        why.reload();
        charts.reload();
      }
      if (drawnFor && askedFor !== asked) inquiry.reload();
      [drawnFor, askedFor] = [now, asked];
      return [header(incident, top.reload), related(incident, silences, top.reload), figures(incident)];
    },
    REFRESH_SECONDS,
    h(".stack"),
  );
  fill(main, top, chartCard, h(".columns", h(".stack", inquiry, why), side), earlier);
}
