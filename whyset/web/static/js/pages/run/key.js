// One key: why it got its causes, why not the others, and a person's word on that.
import { openAdoption } from "../../lib/adoption.js";
import { get, path, post } from "../../lib/api.js";
import { checkbox, field, openForm } from "../../lib/dialog.js";
import { h, refill } from "../../lib/dom.js";
import { notice, region } from "../../lib/feedback.js";
import { number, time } from "../../lib/format.js";
import { badge, label, tone } from "../../lib/labels.js";
import { leadsOfKey } from "../../lib/leads.js";
import { language, may, t } from "../../lib/page.js";
import { button, causeChips, disclosure } from "../../lib/parts.js";
import { reasons, ruleBox } from "../../lib/reasons.js";

async function explanation(run, key) {
  const { rules, sql } = await get(path`/runs/${run.id}/explain`, { key, language });
  const section = (title, items) => items.length > 0 && h("section.stack.tight", h("h3", title), items);
  const advice = ({ owner, action } = {}) => (owner || action) && notice("info", owner, action);
  const boxes = (outcome) =>
    rules
      .filter((rule) => rule.outcome === outcome)
      .map((rule) => ruleBox(rule, advice(run.result.causes[rule.cause])));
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
      standing &&
        notice(tone(standing.kind), [label(standing.kind), ` · ${standing.actor}, `, time(standing.at)], said),
      may("operator") &&
        h(
          ".row",
          standing?.kind !== "corrected" && button(t("Confirm"), () => judge({})),
          button(t("Change the causes"), correct),
          standing?.kind === "corrected" && button(t("Adopt"), () => openAdoption(run.id, { key })),
        ),
    );
  }
  draw();
  return element;
}

export function keyView(run, plan, key, judgement, onJudged) {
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
  return { title: key, content };
}
