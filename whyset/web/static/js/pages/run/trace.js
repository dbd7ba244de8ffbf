// The think and act steps, with the time and the tokens of each.
import { h } from "../../lib/dom.js";
import { empty } from "../../lib/feedback.js";
import { duration, number } from "../../lib/format.js";
import { label } from "../../lib/labels.js";
import { told } from "../../lib/messages.js";
import { t } from "../../lib/page.js";
import { card, disclosure } from "../../lib/parts.js";
import { pagedTable, table } from "../../lib/table.js";

const tokensOf = ({ data: { model_call: call } }) => (call ? (call.input_tokens ?? 0) + (call.output_tokens ?? 0) : 0);
const endOf = (step) => new Date(step.at) / 1000;

const WHO = { title: t("Step"), class: "nowrap muted", cell: (step) => `${label(step.agent)} · ${label(step.phase)}` };
const WHAT = {
  title: t("What happened"),
  class: "prose",
  cell: ({ text, data }) => (data.sql ? disclosure(told(text), h("pre", data.sql)) : h("span.text", told(text))),
};
const TIME = {
  title: t("Took"),
  class: "number",
  cell: (step) => step.seconds > 0 && duration(step.seconds),
  order: (step) => step.seconds,
};

export const stepTable = (steps) => steps.length > 0 && table([WHO, WHAT, TIME], steps);

/** `update` shows the steps that have been added to the list since. */
export function trace(steps) {
  function span(step) {
    const start = endOf(steps[0]) - steps[0].seconds;
    const share = (seconds) => `${Math.max(0, (98 * seconds) / (endOf(steps.at(-1)) - start || 1))}%`;
    return h(
      ".span",
      h("i", { style: { left: share(endOf(step) - step.seconds - start), width: share(step.seconds) } }),
    );
  }
  const columns = [
    { title: "#", class: "muted", cell: (step) => step.number, order: (step) => step.number },
    WHO,
    {
      title: t("Subtask"),
      class: "nowrap",
      cell: (step) => (step.subtask === "grouping" ? t("Check") : step.subtask),
      order: (step) => step.subtask,
    },
    WHAT,
    { title: t("Timeline"), class: "wide", cell: span },
    TIME,
    { title: t("Model tokens"), class: "number", cell: (step) => number(tokensOf(step) || null), order: tokensOf },
  ];
  const list = pagedTable(columns, steps, { size: 15, none: empty(t("No steps yet")) });
  const element = card(t("Trace"), { note: t("What the agents thought and did") }, list);
  element.classList.add("trace");
  return { element, update: () => list.show(steps, { keepPage: true }) };
}
