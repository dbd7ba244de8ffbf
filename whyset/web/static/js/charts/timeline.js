// A period, by default the last 24 hours, with a lane for each cause. Incidents of one cause that overlap share a bar.
import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { clock, day, periodText } from "../lib/format.js";
import { titleOf } from "../lib/incidents.js";
import { t } from "../lib/page.js";
import { legend, responsive, ticksBetween } from "./canvas.js";

const DAY = 86400000;

function barsOf(incidents, now) {
  const bars = [];
  for (const each of incidents.toSorted((a, b) => new Date(a.start) - new Date(b.start))) {
    const [start, end] = [+new Date(each.start), each.end ? +new Date(each.end) : now];
    if (!bars.length || start > bars.at(-1).end) bars.push({ start, end, incidents: [] });
    bars.at(-1).end = Math.max(bars.at(-1).end, end);
    bars.at(-1).incidents.push(each);
  }
  return bars;
}

export function timeline(incidents, from = Date.now() - DAY, now = Date.now()) {
  const share = (at) => Math.min(100, Math.max(0, (100 * (at - from)) / (now - from)));
  const lanes = new Map();
  for (const each of incidents) lanes.set(each.cause, [...(lanes.get(each.cause) ?? []), each]);

  function bar({ start, end, incidents: own }) {
    const [first] = own;
    const name =
      own.length > 1
        ? t("{count} incidents of {cause}", { count: own.length, cause: first.cause ?? t("No cause") })
        : titleOf(first);
    const title = `${name}, ${periodText(start, end)}`;
    const period = path`since=${new Date(start).toISOString()}&until=${new Date(end).toISOString()}`;
    return h("a", {
      href: own.length > 1 ? path`/incidents?cause=${first.cause ?? ""}&` + period : path`/incidents/${first.id}`,
      class: own.some((each) => each.state === "open") ? "series-open" : "series-other",
      style: { right: `${100 - share(end)}%`, width: `${share(end) - share(start)}%` },
      "aria-label": title,
      title,
    });
  }

  function draw(width) {
    const ticks = ticksBetween(from, now, width / 100);
    const place = (at) => ({ style: { left: `${share(at)}%` } });
    const lane = ([cause, own]) => [
      h("span.name", { title: cause }, cause ?? t("No cause")),
      h(
        ".lane",
        ticks.map((at) => h("i", place(at))),
        barsOf(own, now).map(bar),
      ),
    ];
    const hours = ticks.map((at) => h("span", place(at), clock(at) === "00:00" ? day(at) : clock(at)));
    return h(".timeline", h("span"), h(".hours", hours), [...lanes].map(lane));
  }

  const states = [
    ["series-open", t("Open")],
    ["series-other", t("Closed")],
  ];
  return [responsive(draw), legend(states)];
}
