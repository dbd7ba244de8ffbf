// Trying the text before it is saved: a tag's rows, a dry run of every query, and a backtest.
import { given, post } from "../../lib/api.js";
import { field, valuesOf } from "../../lib/dialog.js";
import { fill, h } from "../../lib/dom.js";
import { empty, notice, region } from "../../lib/feedback.js";
import { number, percent, period } from "../../lib/format.js";
import { t } from "../../lib/page.js";
import { button, chips, disclosure, keyLink, select } from "../../lib/parts.js";
import { pagedTable, table } from "../../lib/table.js";
import { planBody, problemList } from "./reading.js";

/** A form with a window, and under it the outcome of whichever trial was last asked for. */
function trialPanel(hint, startHint, controls) {
  const outcome = h("div", empty("", hint));
  const run = (trial) => () =>
    fill(
      outcome,
      region(() => trial(given(valuesOf(form)))),
    );
  const form = h(
    "form.pad.stack",
    { onsubmit: (event) => event.preventDefault() },
    h(".row", field(t("Start"), "start", { placeholder: startHint }), field(t("End"), "end", { placeholder: "now" })),
    h(".row", controls(run)),
  );
  return h("div", form, outcome);
}

export function tagPanel(asked, source) {
  const chooser = h("span");
  const chosen = () => chooser.querySelector("select")?.value ?? "";
  const names = region(async () => {
    const { tags } = asked().text.trim() ? await post("/console/reading", asked()) : { tags: [] };
    return select(t("Tag"), tags, chosen());
  });
  chooser.append(names);

  async function preview(window) {
    const { columns, rows, total, staleness } = await post("/console/rows", { ...asked(), ...window, tag: chosen() });
    const shown = columns.map((title, index) => ({ title, class: "text", cell: (row) => row[index] }));
    return [
      h(".pad.stack.tight", staleness && notice("warn", null, staleness), h("p.muted", t("Rows: {total}", { total }))),
      pagedTable(shown, rows),
    ];
  }

  async function dryRun(window) {
    const { problems } = await post("/plan", { ...planBody(asked()), ...window, dry_run: true });
    source.mark(problems);
    const passed = notice("good", null, t("Every query ran, and nothing looks wrong."));
    return h(".pad.stack.tight", problems.length ? problemList(problems, source) : passed);
  }

  const panel = trialPanel(
    t("Both use the text as it stands, saved or not."),
    t("one window before the end"),
    (run) => [chooser, button(t("Preview rows"), run(preview)), button(t("Dry run"), run(dryRun))],
  );
  const shown = () => {
    names.reload();
    return panel;
  };
  return { shown };
}

export function backtestPanel(asked) {
  const trial = async (window) => backtestReport(await post("/console/backtest", { ...asked(), ...window }));
  const hint = t("See which past verdicts this text would change, against the live version.");
  return trialPanel(hint, t("the stored runs"), (run) => button(t("Run the backtest"), run(trial)));
}

export function backtestReport({ old, new: edited, windows, changed, changes, gaps, blind_spots: blind }) {
  const causes = (names) =>
    names === null ? h("span.muted", t("Not alerting")) : names.length ? chips(names) : t("No cause");
  const scores = [
    { title: "", class: "nowrap", cell: (score) => (score === old ? t("Live") : t("This text")) },
    { title: t("Verdicts"), class: "number", cell: (score) => number(score.keys) },
    { title: t("Manual review"), class: "number", cell: (score) => percent(score.manual_share) },
    { title: t("Undecided"), class: "number", cell: (score) => number(score.undecided) },
    { title: t("Agrees with people"), class: "number", cell: (score) => `${score.agreed} / ${score.judged}` },
  ];
  const columns = [
    { title: t("Window"), class: "muted", cell: (change) => period(change.start, change.end) },
    { title: t("Key"), class: "key", cell: ({ run, key }) => (run ? keyLink(run, key) : key) },
    { title: t("Live"), cell: (change) => causes(change.old) },
    { title: t("This text"), cell: (change) => causes(change.new) },
  ];
  const isSure = !gaps.length && !blind.length;
  const headline = isSure
    ? t("Windows replayed: {windows}. Verdicts that change: {changed}.", { windows, changed })
    : changed
      ? t("At least {changed} verdicts change. There may be more.", { changed })
      : t("Can't tell what changes.");
  return [
    h(
      ".pad.stack.tight",
      notice(
        isSure && !changed ? "good" : "warn",
        null,
        h("p", headline),
        blind.map((reason) => h("p", reason)),
      ),
      gaps.length > 0 &&
        notice(
          "warn",
          t("Some windows could not be replayed in full"),
          gaps.slice(0, 5).map((gap) => h("p", period(gap.start, gap.end), " ", gap.reason)),
        ),
      edited.never_fired.length > 0 &&
        disclosure(
          t("Rules that never fired"),
          edited.never_fired.map(({ line, rule }) => h("p.mono", `${line}: ${rule}`)),
        ),
    ),
    table(scores, [old, edited]),
    pagedTable(columns, changes, { size: 20 }),
  ];
}
