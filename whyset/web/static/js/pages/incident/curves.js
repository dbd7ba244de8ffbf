// The signals behind an incident. Those that did not move wait under the others.
import { legend } from "../../charts/canvas.js";
import { curveChart } from "../../charts/curve.js";
import { get, path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { empty, notice } from "../../lib/feedback.js";
import { time } from "../../lib/format.js";
import { told } from "../../lib/messages.js";
import { parameter, t } from "../../lib/page.js";
import { disclosure } from "../../lib/parts.js";

const MOST_AT_ONCE = 4;
const moment = (text) => +new Date(text);
let showsAll = false;

/** `storyTold` resolves to the story, or to null if its run is gone. */
export async function curves(incident, storyTold) {
  const [found, story] = await Promise.all([
    get(path`/console/incidents/${incident.id}/curves`, { key: parameter("key") }),
    storyTold,
  ]);
  const failures = found.failures.map((each) => notice("warn", null, told(each)));
  if (!found.charts.length) {
    const advice = t("The data may have expired. If the tags compare no number over time, give the runbook signals.");
    return h(".pad.stack.tight", failures, !failures.length && empty(t("No curve to show"), advice));
  }
  const leads = (story?.leads ?? []).map(([, lead]) => lead).filter((lead) => lead.since && !lead.runner_up);
  const changes = [
    ...(story?.changes ?? []),
    ...leads.slice(0, 1).map((lead) => ({ at: lead.since, what: t("{signal} changed", lead) })),
  ];
  const marks = {
    incident: [moment(incident.start), moment(incident.end ?? incident.seen_at)],
    window: story?.window.map(moment),
    changes: changes.map(({ at }) => ({ at: moment(at) })),
  };
  const rank = (chart, index) =>
    index === 0 ? 0 : leads.some((lead) => lead.signal === chart.title) ? 1 : !chart.has_moved ? 4 : chart.tag ? 2 : 3;
  const ranked = found.charts
    .map((chart, index) => ({ chart, rank: rank(chart, index) }))
    .sort((a, b) => a.rank - b.rank);
  const count = Math.min(MOST_AT_ONCE, ranked.filter((each) => each.rank < 4).length);
  const grid = (some) =>
    h(
      ".curves",
      some.map(({ chart }) => curveChart(chart, found, marks)),
    );
  const rest =
    ranked.length > count &&
    disclosure(t("More signals: {count}", { count: ranked.length - count }), grid(ranked.slice(count)));
  if (rest) Object.assign(rest, { open: showsAll, ontoggle: () => (showsAll = rest.open) });
  const meanings = [
    ["series-incident", t("The incident")],
    story && ["series-window", t("The last window judged")],
    found.charts.some((chart) => chart.threshold != null) && ["series-broken", t("Threshold")],
  ];
  return h(
    ".pad.stack.tight",
    failures,
    grid(ranked.slice(0, count)),
    legend(meanings.filter(Boolean)),
    changes.length > 0 &&
      h(
        "ol.changes",
        changes.map(({ at, what }) => h("li", h("span.text", what), " ", h("span.muted", time(at)))),
      ),
    rest,
  );
}
