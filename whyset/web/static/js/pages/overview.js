// What is wrong now, as schedules and alerts last found it.
import { ranked } from "../charts/canvas.js";
import { heatMap } from "../charts/heat.js";
import { trendChart } from "../charts/trend.js";
import { get } from "../lib/api.js";
import { fill, h, refill } from "../lib/dom.js";
import { empty, notice, region } from "../lib/feedback.js";
import { newRunButton } from "../lib/new-run.js";
import { parameter, setParameter, t } from "../lib/page.js";
import { card, heading, select } from "../lib/parts.js";
import { causeList, figures, keyTable, openKeys, reviewQueue, scheduleList, troubles } from "./overview/now.js";

const REFRESH_SECONDS = 10;
const MOST_KEYS = 10000;

async function wrongKeys(runbook) {
  const first = await get("/keys", { runbook, limit: 1000 });
  for (let page = first; page.next && first.items.length < MOST_KEYS; first.items.push(...page.items)) {
    page = await get("/keys", { runbook, limit: 1000, after: page.next });
  }
  return first;
}

async function trend() {
  const found = await get("/console/trend", { hours: parameter("hours") || 48, runbook: parameter("runbook") });
  if (!found.periods.some((period) => period.runs)) {
    return empty(t("No schedule or alert ran in this time"), h("a", { href: "/schedules" }, t("Add a schedule")));
  }
  return h(".pad", trendChart(found), found.truncated && notice("warn", null, t("Only the latest runs are counted.")));
}

async function heat(runbook, keys, showAxes) {
  if (!runbook) return empty(t("No runbook is live"), h("a", { href: "/new-runbook" }, t("Write a runbook")));
  const map = await get("/console/heat-map", { runbook, rows: parameter("rows"), columns: parameter("columns") });
  if (!map.cells.length) {
    return empty(
      t("Nothing to map"),
      t("Give {runbook} a dimensions query with two columns besides the key.", { runbook }),
    );
  }
  function pick(cell) {
    const inCell = keys.filter((each) => each.runbook === runbook && cell.keys.includes(each.key));
    openKeys(`${cell.row} · ${cell.column}`, inCell);
  }
  const unplaced = map.unplaced > 0 && t("Wrong, but not in the dimensions: {count}", { count: map.unplaced });
  showAxes(map);
  return h(".pad", heatMap(map, pick), unplaced && h("p.muted.small", unplaced));
}

export default async function (main) {
  const runbooks = await get("/runbooks");
  const names = runbooks.items.filter((each) => each.version && !each.name.includes("@")).map((each) => each.name);
  const [causes, queue, schedules, axes] = [h("div"), h("div"), h("div"), h(".row")];
  const table = keyTable([], () => top.reload());
  // Until there is an answer, an empty table would read as "all is well".
  table.hidden = true;
  const chart = region(trend, 3 * REFRESH_SECONDS);
  let [keys, seen, wasBusy] = [null, "", false];

  const choice = (title, name, options, value, ...regions) =>
    select(title, options, value, (chosen) => {
      setParameter(name, chosen);
      regions.forEach((each) => each.reload());
    });

  const map = region(async () => {
    if (!keys) return null;
    const runbook = parameter("runbook") || (ranked(keys.map((each) => [each.runbook, 1]))[0]?.[0] ?? names[0]);
    return heat(runbook, keys, ({ dimensions, rows, columns }) =>
      refill(
        axes,
        h("span.muted", runbook),
        choice(t("Rows"), "rows", dimensions, rows, map),
        choice(t("Columns"), "columns", dimensions, columns, map),
      ),
    );
  });

  const top = region(
    async () => {
      const runbook = parameter("runbook");
      const [now, all, status] = await Promise.all([wrongKeys(runbook), get("/schedules"), get("/status")]);
      const own = all.items.filter((each) => !runbook || each.runbook.split("@")[0] === runbook);
      keys = now.items;
      table.show(keys, { keepPage: true });
      table.hidden = false;
      refill(causes, causeList(keys));
      refill(queue, reviewQueue(keys));
      refill(schedules, scheduleList(own));
      // The map costs a query, so it is drawn again only when the keys change.
      const signature = JSON.stringify([runbook, keys.map((each) => each.key).sort()]);
      if (signature !== seen) {
        seen = signature;
        map.reload();
      }
      if (wasBusy) chart.reload();
      wasBusy = status.scheduler.running + status.scheduler.queued > 0;
      return [troubles(now, status, own), figures(now, status, own)];
    },
    REFRESH_SECONDS,
    h(".stack"),
  );

  const lengths = [
    ["12", t("12 hours")],
    ["48", t("2 days")],
    ["192", t("8 days")],
    ["576", t("24 days")],
  ];
  const length = choice(t("Period"), "hours", lengths, parameter("hours") || "48", chart);
  fill(
    main,
    heading(
      t("Overview"),
      t("What schedules and alerts last found. This page keeps itself up to date."),
      choice(t("Runbook"), "runbook", [["", t("All runbooks")], ...names], parameter("runbook"), top, chart),
      newRunButton(() => parameter("runbook")),
    ),
    top,
    h(
      ".columns",
      h(
        ".stack",
        card(t("Causes over time"), { note: t("Keys in each period's worst run"), tools: length }, chart),
        card(t("Where"), { tools: axes }, map),
        card(t("Wrong now"), {}, table),
      ),
      h(
        ".stack",
        card(t("Causes now"), {}, causes),
        card(t("Manual review"), { note: t("No rule explains these") }, queue),
        card(t("Schedules"), {}, schedules),
      ),
    ),
  );
}
