// A rule, and the facts that decided it for one key.
import { h } from "./dom.js";
import { told } from "./messages.js";
import { t } from "./page.js";

const SIGNS = { yes: ["✓", "good"], no: ["✕", "plain"], unknown: ["?", "warn"] };
// For each kind of reason, its wording when it holds and when it doesn't.
const WORDINGS = {
  tag: (it) => [t("In {name}", it), t("Not in {name}", it)],
  set: (it) => [t("In {name}", it), t("Not in {name}", it)],
  contains: (it) => [t("{name} contains “{word}”", it), t("{name} doesn't contain “{word}”", it)],
  dimension: (it) => [`${it.name} = ${it.word}`, `${it.name} ≠ ${it.word}`],
  assigned: (it) => [t("Has a cause from step {name}", it), t("Has no cause from step {name}", it)],
  empty: (it) => [t("{name} is empty", it), t("{name} is not empty", it)],
  measure: (it) => [it.name, t("Not so: {name}", it)],
  preceded: (it) => [t("An earlier rule gave {name}", it)],
  stopped: (it) => [t("The rules stopped: {name}", it)],
};

/** The sign says what the fact did to the rule: "not in Maintenance" can be the very reason that one fired. */
function reasonLine(reason, outcome) {
  const [sign, colour] = SIGNS[outcome === "unknown" && reason.holds !== "unknown" ? "yes" : outcome];
  const [holds, fails] = WORDINGS[reason.kind](reason);
  const text = { yes: holds, no: fails, unknown: t("Unknown: {fact}", { fact: holds }) }[reason.holds];
  const detail = reason.detail && [
    " ",
    h("span.muted.text", reason.holds === "unknown" ? told(reason.detail) : reason.detail),
  ];
  return h("li", h("span.sign", { class: colour, "aria-hidden": "true" }, sign), h("span", text, detail));
}

export const reasons = (rule) =>
  h(
    "ul",
    rule.reasons.map((reason) => reasonLine(reason, rule.outcome)),
  );

export const ruleBox = (rule, ...more) =>
  h(
    ".rule",
    h(".head", h("b", rule.cause), h("span.muted.small", t("Step {step}, line {line}", rule))),
    h("code.muted", rule.rule),
    reasons(rule),
    more,
  );
