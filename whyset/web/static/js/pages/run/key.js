// One key: why it got its causes, why not the others, and a person's word on that.
import { get, path, post } from "../../lib/api.js";
import { checkbox, field, openDialog, openForm } from "../../lib/dialog.js";
import { h, refill } from "../../lib/dom.js";
import { notice, region } from "../../lib/feedback.js";
import { number, time } from "../../lib/format.js";
import { badge, label, tone } from "../../lib/labels.js";
import { may, setParameter, t } from "../../lib/page.js";
import { button, causeChips, disclosure } from "../../lib/parts.js";
import { leadsOfKey } from "./leads.js";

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
  const detail = reason.detail && [" ", h("span.muted.text", reason.detail)];
  return h("li", h("span.sign", { class: colour, "aria-hidden": "true" }, sign), h("span", text, detail));
}

const reasons = (rule) =>
  h(
    "ul",
    rule.reasons.map((reason) => reasonLine(reason, rule.outcome)),
  );

function ruleBox(rule, result) {
  const advice = result.causes[rule.cause];
  return h(
    ".rule",
    h(".head", h("b", rule.cause), h("span.muted.small", t("Step {step}, line {line}", rule))),
    h("code.muted", rule.rule),
    reasons(rule),
    (advice?.owner || advice?.action) && notice("info", advice.owner, advice.action),
  );
}

async function explanation(run, key) {
  const { rules, sql } = await get(path`/runs/${run.id}/explain`, { key });
  const section = (title, items) => items.length > 0 && h("section.stack.tight", h("h3", title), items);
  const boxes = (outcome) => rules.filter((rule) => rule.outcome === outcome).map((rule) => ruleBox(rule, run.result));
  const whyNot = (rule) => h(".rule.missed", h("span", { title: rule.rule }, rule.cause), reasons(rule));
  return [
    section(t("Why these causes"), boxes("yes")),
    section(t("Can't tell"), boxes("unknown")),
    leadsOfKey(run.result, key),
    section(t("Why not"), rules.filter((rule) => rule.outcome === "no").map(whyNot)),
    section(
      "SQL",
      Object.entries(sql).map(([tag, text]) => disclosure(tag, h("pre", text))),
    ),
  ];
}

function judging(run, plan, key, standing, onJudged) {
  const element = h(".stack.tight");
  async function judge(body) {
    standing = await post(path`/runs/${run.id}/judgements`, { key, ...body });
    onJudged(standing);
    draw();
  }
  function correct() {
    const current = standing?.causes ?? run.result.verdicts[key].causes;
    const causes = [...new Set([...plan.causes, ...current])];
    const fields = [
      h(
        ".stack.tight",
        causes.map((cause) => checkbox(cause, "cause", current.includes(cause), cause)),
      ),
      field(t("Another cause"), "other", { maxlength: 500 }),
      field(t("Note"), "note", { maxlength: 2000, value: standing?.note }),
    ];
    openForm(t("The right causes"), fields, t("Save"), ({ other, note }, form) =>
      judge({ causes: [...new FormData(form).getAll("cause"), other].filter(Boolean), note }),
    );
  }
  function draw() {
    const said = standing && [standing.causes.join(", ") || t("No cause"), h("p.text", standing.note)];
    refill(
      element,
      standing && notice(tone(standing.kind), [label(standing.kind), ` · ${standing.actor}, `, time(standing.at)], said),
      may("operator") &&
        h(
          ".row",
          standing?.kind !== "corrected" && button(t("Confirm"), () => judge({})),
          button(t("Change the causes"), correct),
        ),
    );
  }
  draw();
  return element;
}

export function openKey(run, plan, key, judgement, onJudged) {
  const { verdicts, impact_unit: unit } = run.result;
  const verdict = Object.hasOwn(verdicts, key) && verdicts[key];
  const content = [
    verdict && [
      h(".row", causeChips(verdict), verdict.provisional && badge("provisional")),
      h(
        "p.text",
        [verdict.detail, verdict.impact != null && `${t("Impact")} ${number(verdict.impact)} ${unit}`]
          .filter(Boolean)
          .join(" · "),
      ),
      judging(run, plan, key, judgement, onJudged),
    ],
    region(() => explanation(run, key), 0, h(".stack")),
  ];
  setParameter("key", key);
  openDialog(key, content, { drawer: true, onclose: () => setParameter("key", "") });
}
