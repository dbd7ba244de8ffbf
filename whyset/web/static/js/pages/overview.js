// What is broken now, as schedules and alerts last found it.
import { ranked } from "../charts/canvas.js";
import { heatMap } from "../charts/heat.js";
import { timeline } from "../charts/timeline.js";
import { trendChart } from "../charts/trend.js";
import { get } from "../lib/api.js";
import { fill, h, refill } from "../lib/dom.js";
import { drawer } from "../lib/drawer.js";
import { empty, notice, region } from "../lib/feedback.js";
import { zone } from "../lib/format.js";
import { incidentColumns } from "../lib/incidents.js";
import { newRunButton } from "../lib/new-run.js";
import { parameter, setParameter, t } from "../lib/page.js";
import { card, heading, select } from "../lib/parts.js";
import { pagedTable } from "../lib/table.js";
import { keyTable } from "./overview/keys.js";
import { figures, isUndecided, queueCards, troubles } from "./overview/now.js";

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

function heat(map, runbook, onPick) {
  if (!map.cells.length) {
    return empty(
      t("Nothing to map"),
      t("Give {runbook} a dimensions query with two columns besides the key.", { runbook }),
    );
  }
  const unplaced = map.unplaced > 0 && t("Wrong, but not in the dimensions: {count}", { count: map.unplaced });
  return h(".pad", heatMap(map, onPick), unplaced && h("p.muted.small", unplaced));
}

const choice = (title, name, options, value, ...regions) =>
  select(title, options, value, (chosen) => {
    setParameter(name, chosen);
    regions.forEach((each) => each.reload());
  });

/** `keysNow()` gives the keys that are wrong, or null until they are known. */
function whereCard(names, keysNow) {
  const axes = h(".row");
  const nameOf = (cell) => `${cell.row} · ${cell.column}`;
  let [cells, showCell] = [[], null];
  const map = region(async () => {
    const keys = keysNow();
    if (!keys) return null;
    const runbook = parameter("runbook") || (ranked(keys.map((each) => [each.runbook, 1]))[0]?.[0] ?? names[0]);
    if (!runbook) return empty(t("No runbook is live"), h("a", { href: "/new-runbook" }, t("Write a runbook")));
    const asked = { runbook: runbook.split("@")[0], rows: parameter("rows"), columns: parameter("columns") };
    const found = await get("/console/heat-map", asked);
    const axis = (title, name) => choice(title, name, found.dimensions, found[name], map);
    refill(
      axes,
      found.cells.length > 0 && [
        h("span.muted", asked.runbook),
        axis(t("Rows"), "rows"),
        axis(t("Columns"), "columns"),
      ],
    );
    const own = keys.filter((each) => each.runbook === runbook);
    cells = found.cells.map((cell) => ({
      title: nameOf(cell),
      keys: () => own.filter((each) => cell.keys.includes(each.key)),
    }));
    showCell ??= drawer("cell", (title) => {
      const cell = cells.find((each) => each.title === title);
      return cell && { title, content: h(".card", keyTable(cell.keys())) };
    });
    return heat(found, runbook, (cell) => showCell(nameOf(cell)));
  });
  return Object.assign(card(t("Where"), { tools: axes }, map), { reload: map.reload });
}

export default async function (main) {
  const runbooks = await get("/runbooks");
  const names = runbooks.items.filter((each) => each.version && !each.name.includes("@")).map((each) => each.name);
  const reload = () => top.reload();
  const none = empty(t("No incident is open"));
  const incidents = pagedTable(incidentColumns(reload), [], { size: 10, none, name: "incidents", stacked: true });
  const [undecided, wrong] = [keyTable([], reload, "undecided"), keyTable([], reload, "keys")];
  const undecidedCard = card(
    t("Undecided keys"),
    { note: t("Data is missing for these, and nobody has taken them") },
    undecided,
  );
  const [day, side] = [h(".pad"), h(".stack")];
  const chart = region(trend, 3 * REFRESH_SECONDS);
  let [keys, seen, wasBusy] = [null, "", false];
  const where = whereCard(names, () => keys);

  const top = region(
    async () => {
      const runbook = parameter("runbook");
      const isOwn = (each) => !runbook || each.runbook.split("@")[0] === runbook;
      const asked = [
        get("/console/now", { runbook }),
        wrongKeys(runbook),
        get("/console/stale"),
        get("/schedules"),
        get("/status"),
      ];
      const [now, page, allStale, allSchedules, status] = await Promise.all(asked);
      const [stale, schedules] = [
        allStale.filter((each) => isOwn(each) && !each.taken_by),
        allSchedules.items.filter(isOwn),
      ];
      keys = page.items;
      incidents.show(now.open, { keepPage: true });
      undecided.show(keys.filter(isUndecided), { keepPage: true });
      wrong.show(keys, { keepPage: true });
      undecidedCard.hidden = !keys.some(isUndecided);
      refill(day, now.day.length ? timeline(now.day) : empty(t("No incident in the last 24 hours")));
      refill(side, queueCards(now.open, stale, schedules, reload));
      body.hidden = false;
      // The map costs a query, so it is drawn again only when the keys change.
      const signature = JSON.stringify([runbook, keys.map((each) => each.key).sort()]);
      if (signature !== seen) where.reload();
      if (wasBusy) chart.reload();
      [seen, wasBusy] = [signature, status.scheduler.running + status.scheduler.queued > 0];
      return [troubles(now, page, status, schedules), figures(now.open, keys, stale, status)];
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
  // Until there is an answer, an empty table would read as "all is well".
  const body = h(
    ".stack",
    { hidden: true },
    card(t("Open incidents"), { note: t("Worst impact first") }, incidents),
    h(".columns", h(".stack", card(t("The last 24 hours"), { note: zone() }, day), undecidedCard), side),
    h(
      ".columns",
      h(
        ".stack",
        card(
          t("Causes over time"),
          { note: `${t("Keys in each period's worst run")} · ${zone()}`, tools: length },
          chart,
        ),
        card(t("Wrong now"), {}, wrong),
      ),
      where,
    ),
  );
  const chooser = choice(
    t("Runbook"),
    "runbook",
    [["", t("All runbooks")], ...names],
    parameter("runbook"),
    top,
    chart,
  );
  const about = t("What is broken now. This page keeps itself up to date.");
  fill(
    main,
    heading(
      t("Overview"),
      about,
      chooser,
      newRunButton(() => parameter("runbook")),
    ),
    top,
    body,
  );
}
