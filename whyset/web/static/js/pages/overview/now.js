// The overview's warnings, figures and queues.
import { path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { empty, notice } from "../../lib/feedback.js";
import { ago, lasted, number, some } from "../../lib/format.js";
import { correctionText, incidentLink, mainActions } from "../../lib/incidents.js";
import { badge, label } from "../../lib/labels.js";
import { told } from "../../lib/messages.js";
import { may, t } from "../../lib/page.js";
import { card, runLink, stat, stats } from "../../lib/parts.js";
import { staleLine } from "../../lib/stale.js";

const SHOWN = 5;
const isTroubled = (schedule) => ["failing", "late"].includes(schedule.health.state);
const isUnattended = (incident) => !incident.taken_by && !incident.corrections.length;
export const isUndecided = (key) =>
  Boolean(key.no_data || key.possible.length || key.unknown.length) && !key.acknowledged && !key.correction;

/** The first few lines, and where to see them all. */
function shortList(items, line, address) {
  const more = items.length > SHOWN && t("and {count} more", { count: items.length - SHOWN });
  return h(".list", items.slice(0, SHOWN).map(line), more && h("div", h("a.small", { href: address }, more)));
}

/** Whatever makes an empty page no proof that all is well. */
export function troubles(now, { failing, total }, { scheduler, broken_runbook_files: broken }, schedules) {
  const isWatched = schedules.some((each) => each.enabled && each.kind !== "report");
  return [
    !scheduler.ok &&
      notice(
        "bad",
        t("No worker or no beat is running"),
        t("This page may be out of date. Run whyset doctor on the server."),
      ),
    !scheduler.reaches_data &&
      notice(
        "bad",
        t("Runs can't reach the telemetry"),
        t("This page may be out of date. Run whyset doctor on the server."),
      ),
    failing.map(({ runbook, reason, run }) =>
      notice(
        "bad",
        t("Runs of {runbook} are failing, so its keys are out of date", { runbook }),
        told(reason),
        " ",
        runLink(run),
      ),
    ),
    now.is_cut &&
      notice("warn", null, h("a", { href: "/incidents" }, t("There are more incidents than this page shows."))),
    broken > 0 &&
      notice("warn", t("A runbook file can't go live"), h("a", { href: "/runbooks" }, t("See what is wrong"))),
    !isWatched &&
      !total &&
      notice("info", t("No schedule is watching"), h("a", { href: "/schedules" }, t("Add a schedule"))),
  ];
}

export function figures(open, keys, stale, { scheduler }) {
  const untaken = open.filter((each) => !each.taken_by).length;
  const review = open.filter((each) => each.unexplained && isUnattended(each)).length;
  const undecided = keys.filter(isUndecided).length;
  const queue = t("Running {running} · queued {queued}", scheduler);
  return stats(
    stat(t("Open incidents"), number(open.length), t("Not taken: {count}", { count: untaken }), open.length && "bad"),
    stat(t("Manual review"), number(review), t("No rule explains these"), review && "warn"),
    stat(t("Undecided keys"), number(undecided), t("For want of data"), undecided && "warn"),
    stat(
      t("Stale sources"),
      number(stale.length),
      h(
        "a",
        { href: "/sources" },
        some(
          stale.map((each) => each.tag),
          2,
        ) || t("Sources"),
      ),
      stale.length && "warn",
    ),
    stat(t("Workers"), number(scheduler.workers), queue, !scheduler.ok && "bad"),
  );
}

function reviewQueue(open, onChange) {
  const waiting = open.filter((each) => each.unexplained).sort((a, b) => isUnattended(b) - isUnattended(a));
  const line = (each) =>
    h(
      ".stack.tight",
      h(".head", h("b", incidentLink(each)), each.taken_by && badge("done", each.taken_by)),
      h("p.muted.small.text", `${some(each.keys, 3)} (${number(each.key_count)}) · ${lasted(each)} · ${each.runbook}`),
      each.corrections.map((said) => h("p.small.text", "→ ", correctionText(said))),
      may("operator") && h(".row.tight.actions", mainActions(each, onChange, "quiet")),
    );
  return waiting.length ? shortList(waiting, line, "/incidents?state=open") : empty(t("Nothing waits for review"));
}

function scheduleList(schedules) {
  if (!schedules.length) return empty(t("No schedules"), h("a", { href: "/schedules" }, t("Add a schedule")));
  const line = ({ id, kind, name, runbook, health, next_times: [next] }) =>
    h(
      "div",
      h(
        ".head",
        h("a.text", { href: path`/runs?schedule_id=${id}` }, name || runbook || label(kind)),
        badge(health.state),
      ),
      h("p.muted.small.text", told(health.reason) || (next && [t("Next run"), " ", ago(next)])),
    );
  return shortList(
    schedules.toSorted((a, b) => isTroubled(b) - isTroubled(a)),
    line,
    "/schedules",
  );
}

export const queueCards = (open, stale, schedules, onChange) => [
  stale.length > 0 &&
    card(
      t("Stale sources"),
      {},
      shortList(stale, (each) => staleLine(each, onChange), "/sources"),
    ),
  card(t("Manual review"), { note: t("No rule explains these") }, reviewQueue(open, onChange)),
  card(t("Schedules"), {}, scheduleList(schedules)),
];
