// The plan as a graph: waves of subtasks, side by side within a wave, in the order that the planner released them.
import { h } from "../../lib/dom.js";
import { drawer } from "../../lib/drawer.js";
import { notice } from "../../lib/feedback.js";
import { number } from "../../lib/format.js";
import { label, tone } from "../../lib/labels.js";
import { told } from "../../lib/messages.js";
import { t } from "../../lib/page.js";
import { stepTable } from "./trace.js";

const CHECK = "grouping";
const entryOf = (object, name) => (Object.hasOwn(object ?? {}, name) ? object[name] : undefined);

export const subtaskDrawer = (plan, steps, runNow) =>
  drawer("subtask", (name) => {
    const summary = entryOf(runNow().result?.tags, name);
    const content = [
      h("p.muted.text", entryOf(plan.tags, name)),
      summary?.state === "unknown" && notice("warn", null, told(summary.reason)),
      summary?.provisional && notice("draft", null, t("A model wrote this SQL, and nobody has approved it.")),
      summary?.sql && h("pre", summary.sql),
      stepTable(steps.filter((step) => step.subtask === name)),
    ];
    return { title: name === CHECK ? t("Check") : name, content };
  });

export function planGraph(plan, steps, run, onPick) {
  const [descriptions, summaries] = [plan.tags, run.result?.tags ?? {}].map((each) => new Map(Object.entries(each)));
  const released = new Set();
  const waves = steps
    .map((step) => (step.data.wave ?? []).filter((name) => !released.has(name) && released.add(name)))
    .filter((wave) => wave.length);
  const held = [...descriptions.keys()].filter((name) => !released.has(name));
  const latest = new Map(steps.map((step) => [step.subtask, step.state]));

  function stateOf(name) {
    const state = latest.get(name) ?? (released.has(name) ? "running" : "waiting");
    if (!run.finished_at || !["running", "waiting"].includes(state)) return state;
    return run.state === "cancelled" ? "cancelled" : "unknown";
  }

  function subtask(name, state = stateOf(name), title = name) {
    const summary = summaries.get(name);
    const remark = state === "done" ? summary?.keys != null && number(summary.keys) : label(state);
    const attributes = { class: tone(state), "data-state": state, title: label(state), onclick: () => onPick(name) };
    return h("li", h("button.subtask", attributes, h("i.dot"), title, h("span.muted", remark)));
  }

  const column = (title, items) => h("ul.wave", { "aria-label": title }, h("span.wave-name", title), items);
  const check = run.result ? (run.result.check.ok ? "done" : "failed") : stateOf(CHECK);
  const states = ["done", "running", "unknown", "skipped"];
  return [
    h(
      ".waves",
      waves.map((wave, index) =>
        column(
          t("Wave {number}", { number: index + 1 }),
          wave.map((name) => subtask(name)),
        ),
      ),
      held.length > 0 &&
        column(
          t("Held back"),
          held.map((name) => subtask(name)),
        ),
      column("", subtask(CHECK, check, t("Check"))),
    ),
    h(
      ".legend",
      states.map((state) => h("span", h("span.dot", { class: tone(state) }), label(state))),
    ),
  ];
}
