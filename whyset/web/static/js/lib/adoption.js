// From a lead or a correction to a draft with the rule that would have caught it.
import { given, path, post } from "./api.js";
import { backtestReport } from "./backtest.js";
import { field, openDialog, openForm } from "./dialog.js";
import { h } from "./dom.js";
import { notice } from "./feedback.js";
import { some } from "./format.js";
import { told } from "./messages.js";
import { t } from "./page.js";
import { disclosure } from "./parts.js";

function openDraft({ runbook, version, cause, test, tag, sql, caught, warnings, backtest }) {
  const review = path`/runbooks/${runbook}?version=${version}`;
  const content = [
    h("p", t("This rule is a draft. It runs once somebody approves it.")),
    h("pre", `${test} → ${cause}`),
    h("p.text", t("It would have caught {keys}.", { keys: some(caught) })),
    warnings.map((each) => notice("warn", null, told(each))),
    sql && disclosure(t("The new tag, {tag}", { tag }), h("pre", sql)),
    h("div", h("a.button.primary", { href: review }, t("Review the draft"))),
    h(".card", h(".head", h("h2", t("Backtest"))), backtestReport(backtest)),
  ];
  openDialog(t("A new rule for {cause}", { cause }), content, { drawer: true });
}

/** `what` is {lead}, its place among the run's from 1, or {key}. */
export function openAdoption(run, what, cause = "") {
  const fields = [
    h("p.muted", t("whyset drafts the rule that would have caught this, and tries it on past runs.")),
    field(t("Cause"), "cause", { maxlength: 200, value: cause, placeholder: t("named after the lead") }),
  ];
  openForm(t("Adopt as a rule"), fields, t("Draft the rule"), async (values) => {
    const adoption = await post(path`/runs/${run}/adoptions`, { ...what, ...given(values) });
    setTimeout(() => openDraft(adoption));
  });
}
