// What a backtest found, wherever one is shown.
import { h } from "./dom.js";
import { notice } from "./feedback.js";
import { number, percent, period } from "./format.js";
import { told } from "./messages.js";
import { t } from "./page.js";
import { chips, disclosure, keyLink } from "./parts.js";
import { pagedTable, table } from "./table.js";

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
  // Both versions usually meet the same gap.
  const distinct = [...new Map(gaps.map((gap) => [gap.start + gap.reason, gap])).values()];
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
        blind.map((reason) => h("p", told(reason))),
      ),
      gaps.length > 0 &&
        notice(
          "warn",
          t("Some windows could not be replayed in full"),
          distinct.slice(0, 5).map((gap) => h("p", period(gap.start, gap.end), " ", told(gap.reason))),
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
