// Causes over time, as stacked bars. A mark under a bar tells a quiet period from one that nobody looked at.
import { path } from "../lib/api.js";
import { svg } from "../lib/dom.js";
import { clock, day, number, zoned } from "../lib/format.js";
import { t } from "../lib/page.js";
import { legend, ranked, responsive, sum } from "./canvas.js";

const [HEIGHT, TOP, BOTTOM, LEFT, COLOURS] = [200, 8, 28, 38, 6];

export function trendChart({ periods, seconds }) {
  const causes = ranked(periods.flatMap((period) => Object.entries(period.causes))).map(([cause]) => cause);
  const amountOf = (names) => (period) =>
    sum(Object.entries(period.causes).map(([cause, keys]) => (names.includes(cause) ? keys : 0)));
  const series = [
    ...causes.slice(0, COLOURS).map((name, index) => ({ name, style: `series-${index}`, of: amountOf([name]) })),
    { name: t("Other causes"), style: "series-other", of: amountOf(causes.slice(COLOURS)) },
    { name: t("Manual review"), style: "series-manual", of: (period) => period.unexplained },
  ].filter((each) => periods.some(each.of));
  const ticks = ticksUpTo(Math.max(...periods.map((period) => sum(series.map((each) => each.of(period))))));
  const y = (value) => HEIGHT - BOTTOM - (value / ticks.at(-1)) * (HEIGHT - BOTTOM - TOP);

  function bar(period, left, step) {
    const [x, width] = [left + step * 0.14, step * 0.72];
    const present = series.filter((each) => each.of(period));
    const lines = [zoned(period.start), ...present.map((each) => `${each.name}: ${each.of(period)}`)];
    let base = 0;
    return svg(
      "a",
      { href: path`/runs/${period.worst_run}`, "aria-label": lines.join(", "), tabindex: present.length ? 0 : -1 },
      svg("title", lines.join("\n")),
      svg("rect.hover", { x: left, y: TOP, width: step, height: y(0) - TOP }),
      present.map((each) => {
        const [bottom, top] = [y(base), y((base += each.of(period)))];
        return svg("rect.mark", { class: each.style, x, width, y: top, height: Math.max(1, bottom - top - 0.5) });
      }),
      svg("rect.mark", { class: period.incomplete ? "series-broken" : "series-ran", x, width, y: y(0) + 3, height: 3 }),
    );
  }

  function draw(width) {
    const step = (width - LEFT) / periods.length;
    const perLabel = [2, 4, 6, 8, 12, 24].find((count) => count * step >= (seconds > 7200 ? 110 : 64)) ?? 24;
    const isLabelled = (start) =>
      Math.floor((start / 1000 - start.getTimezoneOffset() * 60) / seconds) % perLabel === 0;
    const name = (start) => (seconds > 7200 || clock(start) === "00:00" ? day(start) : clock(start));
    return svg(
      "svg",
      { width, height: HEIGHT, role: "group", "aria-label": t("Causes over time") },
      ticks.map((tick) => [
        svg("line", { class: tick ? "grid" : "axis", x1: LEFT, x2: width, y1: y(tick) + 0.5, y2: y(tick) + 0.5 }),
        svg("text", { x: LEFT - 8, y: y(tick) + 4, "text-anchor": "end" }, number(tick)),
      ]),
      periods.map((period, index) => {
        const [start, x] = [new Date(period.start), LEFT + index * step];
        const fits = isLabelled(start) && x < width - 22;
        const label = fits && svg("text", { x, y: HEIGHT - 6, "text-anchor": "middle" }, name(start));
        return [label, period.runs > 0 && bar(period, x, step)];
      }),
    );
  }

  const marks = [["series-ran", t("Runs complete")]];
  if (periods.some((period) => period.incomplete)) marks.push(["series-broken", t("A run failed or was partial")]);
  return [responsive(draw), legend([...series.map((each) => [each.style, each.name]), ...marks])];
}

function ticksUpTo(most) {
  const rough = Math.max(1, most / 5);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, index) => index * step);
}
