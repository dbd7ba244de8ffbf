// One run, followed live.
import { flowChart } from "../charts/flow.js";
import { get, path } from "../lib/api.js";
import { fill, h, refill } from "../lib/dom.js";
import { failure, notice } from "../lib/feedback.js";
import { investigationCard, leadsCard } from "../lib/leads.js";
import { subject, t } from "../lib/page.js";
import { card } from "../lib/parts.js";
import { incidentsCard } from "./run/incidents.js";
import { planGraph, subtaskDrawer } from "./run/plan.js";
import { figures, header, notices } from "./run/summary.js";
import { trace } from "./run/trace.js";
import { verdicts } from "./run/verdicts.js";

const RECONNECT_MS = 3000;

export default async function (main) {
  let [run, plan] = await Promise.all([get(path`/runs/${subject}`), get(path`/console/runs/${subject}/plan`)]);
  const steps = [];
  const [top, connection, graph, flow, outcome] = [h(".stack"), h("div"), h("div"), h("div"), h(".stack")];
  const history = trace(steps);
  let showSubtask;
  fill(main, top, connection, h(".pictures", graph, flow), outcome, history.element);

  const drawTop = () =>
    refill(
      top,
      header(run, plan.live_version),
      notices(run),
      run.result && [figures(run.result), incidentsCard(run.result)],
    );
  function drawSteps() {
    const progress = !run.finished_at && steps.findLast((step) => step.data.total)?.data;
    // A search has a plan for each window.
    if (run.request.search)
      refill(
        graph,
        progress && card(t("Search"), {}, h(".pad", h("progress", { value: progress.done, max: progress.total }))),
      );
    else
      refill(
        graph,
        card(
          t("Plan"),
          { note: t("Click a subtask for its SQL") },
          h(".pad", planGraph(plan, steps, run, showSubtask)),
        ),
      );
    history.update();
  }

  async function drawResult() {
    if (!Object.keys(run.result?.verdicts ?? {}).length) return;
    try {
      if (!plan.flow) plan = await get(path`/console/runs/${run.id}/plan`);
      const table = verdicts(run, plan, (await get(path`/runs/${run.id}/judgements`)).items);
      const picture = h(".pad", flowChart(plan.flow, table.narrowTo));
      fill(flow, card(t("From keys to causes"), { note: t("Click to filter the verdicts") }, picture));
      fill(outcome, table.element, leadsCard(run.result, table.open), investigationCard(run.result));
    } catch (error) {
      fill(outcome, failure(error, drawResult));
    }
  }

  function follow() {
    const events = new EventSource(path`/api/v1/runs/${run.id}/events?after=${steps.at(-1)?.number ?? 0}`);
    let frame = 0;
    events.onopen = () => fill(connection);
    events.addEventListener("step", ({ data }) => {
      steps.push(JSON.parse(data));
      if (run.state === "queued") {
        run.state = "running";
        drawTop();
      }
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(drawSteps);
    });
    events.addEventListener("end", ({ data }) => {
      events.close();
      run = JSON.parse(data);
      drawTop();
      drawSteps();
      drawResult();
    });
    // The browser gives up by itself on an error status, such as a proxy's during a restart.
    events.onerror = () => {
      events.close();
      fill(connection, notice("warn", null, t("The connection was lost. Reconnecting…")));
      setTimeout(() => get("/me").then(follow, follow), RECONNECT_MS);
    };
  }

  const hasEnded = Boolean(run.finished_at);
  if (hasEnded) steps.push(...(await get(path`/runs/${run.id}/steps`)).items);
  showSubtask = subtaskDrawer(plan, steps, () => run);
  drawTop();
  drawSteps();
  if (hasEnded) await drawResult();
  else follow();
}
