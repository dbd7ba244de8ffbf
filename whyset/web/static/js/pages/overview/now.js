// The overview's lists and figures, from the keys that are wrong now.
import { ranked } from "../../charts/canvas.js";
import { get, path, post, remove } from "../../lib/api.js";
import { openConfirmation, openDialog } from "../../lib/dialog.js";
import { h } from "../../lib/dom.js";
import { empty, notice } from "../../lib/feedback.js";
import { ago, number, percent } from "../../lib/format.js";
import { correctionText } from "../../lib/incidents.js";
import { badge, label } from "../../lib/labels.js";
import { may, t } from "../../lib/page.js";
import { button, causeChips, keyLink, runLink, stat, stats } from "../../lib/parts.js";
import { pagedTable } from "../../lib/table.js";

const SHOWN = 8;
const isTroubled = (schedule) => ["failing", "late"].includes(schedule.health.state);
const needsReview = (each) => each.unexplained && !each.acknowledged && !each.correction;
export const openKeys = (title, keys) => openDialog(title, h(".card", keyTable(keys)), { drawer: true });

/** The first few lines, and a way to see them all. */
function shortList(title, items, line) {
  const showAll = () => openDialog(title, h(".card", h(".list", items.map(line))), { drawer: true });
  const more = items.length > SHOWN && t("and {count} more", { count: items.length - SHOWN });
  return h(".list", items.slice(0, SHOWN).map(line), more && h("div", button(more, showAll, "link small")));
}

/** Whatever makes an empty page no proof that all is well. */
export function troubles(now, { scheduler, broken_runbook_files: broken }, schedules) {
  const isWatched = schedules.some((each) => each.enabled && each.kind !== "report");
  return [
    !scheduler.ok &&
      notice(
        "bad",
        t("No worker or no beat is running"),
        t("This page may be out of date. Run whyset doctor on the server."),
      ),
    !scheduler.reaches_data &&
      notice("bad", t("Runs can't reach the telemetry"), t("This page may be out of date. Run whyset doctor on the server.")),
    now.failing.map(({ runbook, reason, run }) =>
      notice(
        "bad",
        t("Runs of {runbook} are failing, so its keys are out of date", { runbook }),
        reason,
        " ",
        runLink(run),
      ),
    ),
    broken > 0 &&
      notice("warn", t("A runbook file can't go live"), h("a", { href: "/runbooks" }, t("See what is wrong"))),
    !isWatched &&
      !now.total &&
      notice("info", t("No schedule is watching"), h("a", { href: "/schedules" }, t("Add a schedule"))),
  ];
}

export function figures({ items, total }, { scheduler }, schedules) {
  const explained = items.filter((each) => !each.unexplained && each.causes.length).length;
  const review = items.filter(needsReview).length;
  const active = schedules.filter((each) => each.enabled);
  const troubled = active.filter(isTroubled).length;
  const seen = items
    .map((each) => each.seen_at)
    .sort()
    .at(-1);
  const queue = t("Running {running} · queued {queued}", scheduler);
  return stats(
    stat(t("Wrong now"), number(total), seen && [t("Last seen"), " ", ago(seen)], total && "bad"),
    stat(t("Explained"), percent(items.length ? explained / items.length : null), `${explained} / ${items.length}`),
    stat(t("Manual review"), number(review), t("Nobody has taken these"), review && "warn"),
    stat(t("Schedules"), number(active.length), t("Failing or late: {count}", { count: troubled }), troubled && "bad"),
    stat(t("Workers"), number(scheduler.workers), queue, !scheduler.ok && "bad"),
  );
}

export function causeList(keys) {
  const found = keys.filter((each) => !each.unexplained).flatMap((each) => each.causes);
  const counts = ranked(found.map(({ cause }) => [cause, 1]));
  if (!counts.length) return empty(t("No causes now"));
  const line = ([cause, count]) => {
    const { owner, action } = found.find((each) => each.cause === cause);
    const show = () =>
      openKeys(
        cause,
        keys.filter((each) => each.causes.some((its) => its.cause === cause)),
      );
    return h(
      "div",
      { title: action },
      h(".head", h(".row", button(cause, show, "link"), h("span.muted.small", owner)), h("b", number(count))),
      h(".share.series-0", h("i", { style: { width: `${(100 * count) / counts[0][1]}%` } })),
    );
  };
  return shortList(t("Causes now"), counts, line);
}

export function reviewQueue(keys) {
  const waiting = keys.filter(needsReview);
  if (!waiting.length) return empty(t("Nothing waits for review"));
  const line = (each) => h(".head", h("span.text", keyLink(each.run, each.key)), h("span.muted.small", each.runbook));
  return shortList(t("Manual review"), waiting, line);
}

export function scheduleList(schedules) {
  if (!schedules.length) return empty(t("No schedules"), h("a", { href: "/schedules" }, t("Add a schedule")));
  const line = ({ id, kind, name, runbook, health, next_times: [next] }) =>
    h(
      "div",
      h(".head", h("a.text", { href: path`/runs?schedule_id=${id}` }, name || runbook || label(kind)), badge(health.state)),
      h("p.muted.small.text", health.reason || (next && [t("Next run"), " ", ago(next)])),
    );
  const worstFirst = [...schedules].sort((a, b) => isTroubled(b) - isTroubled(a));
  return shortList(t("Schedules"), worstFirst, line);
}

/** With `onChange`, an operator can take a key or give it back. */
export function keyTable(keys, onChange) {
  function taking({ runbook, key, acknowledged }) {
    const acknowledge = (replace) => post("/acknowledgements", { runbook, keys: [key], replace }).then(onChange);
    const take = () =>
      acknowledge(false).catch(async (error) => {
        if (error.status !== 409) throw error;
        const { items } = await get("/keys", { runbook, limit: 500 });
        const actor = items.find((each) => each.key === key)?.acknowledged?.actor;
        if (!actor) throw error;
        const text = t("{actor} has just taken {key}.", { actor, key });
        openConfirmation(t("Take over"), text, t("Take over"), () => acknowledge(true));
      });
    const release = () => remove(path`/acknowledgements?runbook=${runbook}&key=${key}`).then(onChange);
    const control = acknowledged ? button(t("Release"), release, "quiet") : button(t("Take"), take, "quiet");
    return [acknowledged && badge("done", acknowledged.actor), onChange && may("operator") && control];
  }
  const causes = (each) => [
    each.state !== "not_reproduced" && causeChips({ ...each, causes: each.causes.map(({ cause }) => cause) }),
    each.state !== "alerting" && badge(each.state),
    each.silenced && badge("silenced"),
    each.correction && badge("corrected", correctionText(each.correction)),
  ];
  const columns = [
    { title: t("Key"), class: "key", cell: (each) => keyLink(each.run, each.key), order: (each) => each.key },
    { title: t("Causes"), cell: (each) => h(".row.tight", causes(each)), order: (each) => each.causes[0]?.cause ?? "" },
    { title: t("Runbook"), class: "wide muted nowrap", cell: (each) => each.runbook },
    { title: t("Since"), class: "wide muted", cell: (each) => ago(each.since), order: (each) => each.since },
    { title: "", class: "number", cell: taking },
  ];
  return pagedTable(columns, keys, { size: 10, none: empty(t("No key is known to be wrong")) });
}
