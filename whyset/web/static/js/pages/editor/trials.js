// Trying the text before it is saved: a tag's rows, a dry run of every query, and a backtest.
import { given, post } from "../../lib/api.js";
import { backtestReport } from "../../lib/backtest.js";
import { field, valuesOf } from "../../lib/dialog.js";
import { fill, h } from "../../lib/dom.js";
import { empty, notice, region } from "../../lib/feedback.js";
import { told } from "../../lib/messages.js";
import { t } from "../../lib/page.js";
import { button, select } from "../../lib/parts.js";
import { pagedTable } from "../../lib/table.js";
import { problemList } from "./reading.js";
import { thresholdList } from "./thresholds.js";

/** A form with a window, and under it the outcome of whichever trial was last asked for. */
function trialPanel(asked, hint, startHint, controls) {
  const outcome = h(".outcome", empty("", hint));
  let [latest, tried] = [null, ""];
  const warning = notice(
    "warn",
    t("This result is for an earlier text"),
    button(t("Run it again"), () => run(latest), "link"),
  );

  function markIfOld() {
    warning.hidden = !latest || tried === JSON.stringify(asked());
    outcome.classList.toggle("old", !warning.hidden);
  }

  function run(trial) {
    const body = { ...asked(), ...given(valuesOf(form)) };
    [latest, tried] = [trial, JSON.stringify(asked())];
    fill(
      outcome,
      region(() => trial(body)),
    );
    markIfOld();
  }

  const zone = h("p.muted.small");
  const showZone = ({ timezone }) => fill(zone, t("Times that you type here are in {timezone}.", { timezone }));
  const form = h(
    "form.pad.stack",
    { onsubmit: (event) => event.preventDefault() },
    h(
      ".row",
      field(t("Start"), "start", { placeholder: startHint }),
      field(t("End"), "end", { placeholder: t("now") }),
    ),
    zone,
    h(".row", controls(run)),
    warning,
  );
  markIfOld();
  return { element: h("div", form, outcome), run, markIfOld, showZone };
}

export function tagPanel(asked, source) {
  const chooser = h("span");
  const chosen = () => chooser.querySelector("select")?.value ?? "";

  async function preview(body) {
    const { columns, rows, total, staleness } = await post("/console/rows", { ...body, tag: chosen() });
    const shown = columns.map((title, index) => ({ title, class: "text", cell: (row) => row[index] }));
    return [
      h(
        ".pad.stack.tight",
        staleness && notice("warn", null, told(staleness)),
        h("p.muted", t("Rows: {total}", { total })),
      ),
      pagedTable(shown, rows),
    ];
  }

  async function dryRun(body) {
    const problems = await post("/console/dry-run", body);
    source.mark(problems);
    const passed = notice("good", null, t("Every query ran, and nothing looks wrong."));
    return h(".pad.stack.tight", problems.length ? problemList(problems, source) : passed);
  }

  const panel = trialPanel(
    asked,
    t("Both use the text as it stands, saved or not."),
    t("one window before the end"),
    (run) => [chooser, button(t("Preview rows"), () => run(preview)), button(t("Dry run"), () => run(dryRun))],
  );
  let listed = "";
  function show({ tags, timezone }) {
    panel.showZone({ timezone });
    if (tags.length && listed !== (listed = tags.join("\n"))) fill(chooser, select(t("Tag"), tags, chosen()));
  }
  return { ...panel, show };
}

/** `move(id, value)` edits the text. */
export function backtestPanel(asked, move) {
  const trial = async (body) => backtestReport(await post("/console/backtest", body));
  const hint = t("See which past verdicts this text would change, against the live version.");
  const panel = trialPanel(asked, hint, t("the stored runs"), (run) => button(t("Run the backtest"), () => run(trial)));
  const thresholds = thresholdList((id, value) => move(id, value).then(() => panel.run(trial)));
  const box = h(
    "details.foot",
    { open: true },
    h("summary", t("Move a threshold, and the backtest follows")),
    thresholds,
  );
  function show(view) {
    panel.showZone(view);
    box.hidden = !view.thresholds.length;
    thresholds.show(view.thresholds);
  }
  panel.element.prepend(box);
  return { ...panel, show };
}
