// One signal over time, with the usual level, the threshold, the incident and the changes. Chart.js draws it.
import "../../vendor/chart-4.6.4.js";
import "../../vendor/chartjs-plugin-annotation-3.1.0.js";
import { h } from "../lib/dom.js";
import { clock, day, figure, zoned } from "../lib/format.js";
import { t } from "../lib/page.js";
import { legend, ticksBetween } from "./canvas.js";

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function annotations({ threshold, sign }, { incident, window, changes }, [first, last]) {
  const band = ([start, end], fill) => ({
    type: "box",
    xMin: Math.max(first, start),
    xMax: Math.min(last, end),
    backgroundColor: fill,
    borderWidth: 0,
    drawTime: "beforeDraw",
  });
  const label = (content, tone, more) => ({
    display: true,
    content,
    color: colour(tone),
    backgroundColor: colour("card"),
    font: { size: 11, weight: 500 },
    padding: 2,
    ...more,
  });
  const line = (scaleID, value, tone) => ({ type: "line", scaleID, value, borderColor: colour(tone), borderWidth: 1 });
  return [
    band(incident, colour("bad-wash")),
    window && { ...band(window, "transparent"), borderWidth: 1, borderColor: colour("edge"), borderDash: [2, 3] },
    threshold != null && {
      ...line("y", threshold, "heat"),
      borderDash: [6, 3],
      label: label(`${sign} ${figure(threshold)}`, "bad", { position: "start" }),
    },
    ...changes.map(({ at }, index) => ({
      ...line("x", at, "draft"),
      display: at >= first && at <= last,
      label: label(String(index + 1), "draft", { position: "start" }),
    })),
  ].filter(Boolean);
}

/** `marks` has `incident` and `window` as [start, end], and `changes` as [{at}], all in milliseconds. */
export function curveChart(chart, { start, step }, marks) {
  const timeAt = (index) => +new Date(start) + index * step * 1000;
  const range = [timeAt(0), timeAt(chart.usual.length)];
  const usual = chart.is_usual_yesterday ? t("A day earlier") : t("Usual level");
  const lines = [
    ...Object.entries(chart.lines).map(([name, values], index) => ({ name, values, style: `series-${index}` })),
    chart.usual.some((value) => value != null) && { name: usual, values: chart.usual, style: "series-other" },
  ].filter(Boolean);
  const known = Object.values(chart.lines)[0].filter((value) => value != null);
  const extent = { title: chart.title, least: figure(Math.min(...known)), most: figure(Math.max(...known)) };
  const canvas = h("canvas", { role: "img", "aria-label": t("{title}, between {least} and {most}", extent) });

  function draw() {
    const axis = { grid: { color: colour("line") }, border: { display: false } };
    const ticks = { color: colour("muted"), font: { size: 11 } };
    const dataset = ({ name, values, style }) => {
      // A row every few minutes is no hole, and neither is a lone point invisible.
      const isSparse = 2 * values.filter((value) => value != null).length < values.length;
      return {
        label: name,
        data: values.map((y, index) => ({ x: timeAt(index), y })),
        borderColor: colour(style),
        backgroundColor: colour(style),
        borderWidth: 1.5,
        borderDash: style === "series-other" ? [4, 3] : [],
        pointRadius: isSparse ? 2 : 0,
      };
    };
    const x = {
      ...axis,
      type: "linear",
      min: range[0],
      max: range[1],
      afterBuildTicks: (scale) =>
        void (scale.ticks = ticksBetween(...range, scale.width / 70).map((value) => ({ value }))),
      ticks: { ...ticks, maxRotation: 0, callback: (at) => (clock(at) === "00:00" ? day(at) : clock(at)) },
    };
    return new Chart(canvas, {
      type: "line",
      data: { datasets: lines.map(dataset) },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "index", intersect: false },
        scales: {
          x,
          y: { ...axis, grace: "3%", beginAtZero: true, ticks: { ...ticks, maxTicksLimit: 5, callback: figure } },
        },
        plugins: {
          legend: { display: false },
          tooltip: { callbacks: { title: ([point]) => zoned(point.parsed.x) } },
          annotation: { annotations: annotations(chart, marks, range) },
        },
      },
    });
  }

  const box = h(".curve", canvas);
  let drawn = null;
  const redraw = () => {
    drawn?.destroy();
    drawn = box.isConnected ? draw() : null;
    if (drawn) return;
    observer.disconnect();
    document.removeEventListener("theme", redraw);
  };
  // It has a size only once it is shown, and none again when it is removed.
  const observer = new ResizeObserver(() => (!box.isConnected || (!drawn && box.clientWidth)) && redraw());
  observer.observe(box);
  document.addEventListener("theme", redraw);
  const caption = h("figcaption.text", h("b", chart.title), chart.tag && h("span.muted", ` · ${chart.tag}`));
  return h("figure", caption, box, legend(lines.map(({ style, name }) => [style, name])));
}
