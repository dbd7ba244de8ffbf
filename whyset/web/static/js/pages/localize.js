// Which slices of a metric explain its change, for a query that no runbook has.
import { given, post } from "../lib/api.js";
import { field, valuesOf } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { empty, notice, region } from "../lib/feedback.js";
import { listOf } from "../lib/filters.js";
import { number, percent } from "../lib/format.js";
import { pairs } from "../lib/incidents.js";
import { told } from "../lib/messages.js";
import { may, t } from "../lib/page.js";
import { card, disclosure, heading } from "../lib/parts.js";
import { table } from "../lib/table.js";

const EXAMPLE = `SELECT pop, isp, errors, requests FROM http
WHERE ts >= {start:DateTime('UTC')} AND ts < {end:DateTime('UTC')}`;

function findings({ actual, expected, ratio, causes, alternatives, figures, warnings }) {
  const amount = (value) => (ratio ? `${number(100 * value)}%` : number(value));
  const columns = [
    { title: t("Slice"), class: "prose", cell: (each) => h("b", pairs(each.where) || t("All")) },
    { title: t("Actual"), class: "number", cell: (each) => amount(each.actual) },
    { title: t("Expected"), class: "number", cell: (each) => amount(each.expected) },
    { title: t("Share of the change"), class: "number", cell: (each) => percent(each.share) },
  ];
  const answer = (slices, index) =>
    table(
      columns,
      slices.map((where, place) => ({ where, ...figures[index][place] })),
    );
  const total = t("In all {actual}, expected {expected}", { actual: amount(actual), expected: amount(expected) });
  return [
    h(
      ".pad.stack.tight",
      h("p", total),
      warnings.map((each) => notice("warn", null, told(each))),
    ),
    causes.length ? answer(causes, 0) : empty(t("No slice stands out")),
    alternatives.length > 0 &&
      h(
        ".foot",
        disclosure(
          t("Other answers that fit"),
          alternatives.map((each, index) => answer(each, index + 1)),
        ),
      ),
  ];
}

export default function (main) {
  const outcome = h(
    "div",
    empty("", t("Name a total's column with its expected value or its time, or the two columns of a ratio.")),
  );
  const form = h(
    "form.pad.stack",
    field("SQL", "query", h("textarea.mono", { rows: 5, required: true, spellcheck: "false", placeholder: EXAMPLE })),
    h(
      ".pair",
      field(t("Start"), "start", { placeholder: t("15 minutes before the end") }),
      field(t("End"), "end", { placeholder: t("now") }),
    ),
    h(".pair", field(t("Actual"), "actual"), field(t("Expected"), "expected")),
    h(".pair", field(t("Numerator"), "numerator"), field(t("Denominator"), "denominator")),
    h(".pair", field(t("Time"), "time"), field(t("Dimensions"), "dimensions", { placeholder: t("All") })),
    h("div", h("button.primary", t("Localize"))),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    const { dimensions, ...values } = valuesOf(form);
    fill(
      outcome,
      region(async () => findings(await post("/localize", { ...given(values), dimensions: listOf(dimensions) }))),
    );
  };
  const refusal = empty("", t("This runs queries, so it needs the operator role."));
  fill(
    main,
    heading(
      t("Localize"),
      t("Find the slices that explain a change in any metric. Times without an offset are in UTC."),
    ),
    h(".halves", card(t("Metric"), {}, may("operator") ? form : refusal), card(t("Slices"), {}, outcome)),
  );
}
