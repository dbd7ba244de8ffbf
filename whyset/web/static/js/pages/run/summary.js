// The top of a run's page: what was asked, what can't be relied on, and the figures.
import { path, post } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { notice } from "../../lib/feedback.js";
import { duration, number, period, runbookOf, short, some, time, zoned } from "../../lib/format.js";
import { label, runBadge } from "../../lib/labels.js";
import { told } from "../../lib/messages.js";
import { may, t } from "../../lib/page.js";
import { button, filterTexts, stat, stats } from "../../lib/parts.js";

const versionLink = (run, version, text) =>
  h("a", { href: path`/runbooks/${runbookOf(run)}?version=${version}` }, text);
const bullets = (items) =>
  h(
    "ul",
    items.slice(0, 20).map((item) => h("li", item)),
    items.length > 20 && h("li", "…"),
  );

export function header(run, liveVersion) {
  document.title = `${run.runbook} · ${label(run.status ?? run.state)} · whyset`;
  const repeat = (version) => async () =>
    location.assign(path`/runs/${(await post(path`/runs/${run.id}/rerun`, { version })).id}`);
  const rerun =
    liveVersion && liveVersion !== run.version
      ? [
          button(t("Rerun with this old version"), repeat("same")),
          button(t("Rerun with the live version"), repeat("live"), "primary"),
        ]
      : button(t("Rerun"), repeat("same"), "primary");
  const cancel = () => post(path`/runs/${run.id}/cancel`);
  const report = (format, text) =>
    h("a.button", { href: path`/api/v1/runs/${run.id}/report?format=${format}`, download: `whyset-${run.id}` }, text);
  const facts = [
    period(run.request.start, run.request.end),
    ...filterTexts(run.request),
    [label(run.trigger), run.actor && ` (${run.actor})`, ", ", time(run.created_at)],
    versionLink(run, run.version, t("version {version}", { version: short(run.version) })),
    h("span.mono", run.id),
  ];
  return h(
    "header.head",
    h(
      "div",
      h(".row", h("h1", runbookOf(run)), runBadge(run)),
      h(
        ".row.facts",
        facts.map((fact) => h("span", fact)),
      ),
    ),
    h(
      ".row",
      run.result && [report("csv", "CSV"), report("markdown", "Markdown"), report("json", "JSON")],
      may("operator") && (run.finished_at ? rerun : button(t("Cancel run"), cancel)),
    ),
  );
}

export function notices(run) {
  if (run.state === "cancelled") return notice("plain", null, t("This run was cancelled, so it has no verdicts."));
  if (run.state === "queued") {
    // Its caller conducts it, so no worker is missing.
    if (!run.due_at) return notice("plain", null, t("Waiting for other runs to finish."));
    const text =
      new Date(run.due_at) > Date.now()
        ? t("It starts at {time}, once late data has arrived.", { time: zoned(run.due_at) })
        : t("Waiting for a worker. If this lasts, run whyset doctor on the server.");
    return notice("plain", null, text);
  }
  return run.result && resultNotices(run, run.result);
}

function resultNotices(run, result) {
  const unknown = Object.entries(result.tags).filter(([, tag]) => tag.state === "unknown");
  const tone = { failed: "bad", partial: "warn", normal: "good" }[result.status] ?? "plain";
  const message = told(result.message) || (result.status === "normal" && t("Nothing is alerting in this window."));
  return [
    message && notice(tone, label(result.status), h("p.text", message)),
    result.check.problems.length > 0 &&
      notice("bad", t("The checker disagrees"), bullets(result.check.problems.map((each) => told(each.message)))),
    unknown.length > 0 &&
      notice(
        "warn",
        t("Unknown tags: causes that hinge on them are only possible, and others may be missing"),
        bullets(unknown.map(([name, tag]) => [h("b", name), " ", told(tag.reason)])),
      ),
    result.draft &&
      notice(
        "draft",
        t("Draft: a model wrote rules or SQL that nobody has approved"),
        versionLink(run, result.draft_version ?? run.version, t("Review the draft")),
      ),
    result.not_reproduced.length > 0 &&
      notice("warn", t("Alerted, but not found in the data"), some(result.not_reproduced, 30)),
    Object.keys(result.no_data).length > 0 &&
      notice(
        "warn",
        t("No data, so not known to be normal"),
        bullets(Object.entries(result.no_data).map(([key, gap]) => [h("b", key), " ", told(gap)])),
      ),
    result.warnings.length > 0 && notice("warn", t("Warnings"), bullets(result.warnings.map((each) => told(each)))),
    result.summary && notice("draft", t("Summary, written by a model"), h("p.text", result.summary)),
  ];
}

export function figures({ status, verdicts, causes, check, usage, impact_unit: unit }) {
  const all = Object.values(verdicts);
  const unexplained = all.filter((verdict) => verdict.unexplained).length;
  const found = Object.values(causes).filter((group) => group.keys.length && !group.catch_all).length;
  const measured = all.filter((verdict) => verdict.impact != null);
  const impact = measured.reduce((total, verdict) => total + verdict.impact, 0);
  const count = (value) => (status === "failed" && !all.length ? "–" : number(value));
  const opinion = check.ok ? t("Agrees") : check.problems.length ? t("Disagrees") : t("Can't confirm");
  const cost = t("Queries {queries} · model calls {calls}", { queries: usage.queries, calls: usage.model_calls });
  const tokens = usage.input_tokens + usage.output_tokens;
  return stats(
    stat(t("Alerting keys"), count(all.length), measured.length > 0 && `${t("Impact")} ${number(impact)} ${unit}`),
    stat(t("Explained"), count(all.length - unexplained), t("Causes found: {count}", { count: found })),
    stat(t("Unexplained"), count(unexplained), t("Left to a person"), unexplained && "warn"),
    stat(t("Checker"), opinion, t("An independent second opinion"), check.ok ? "good" : "bad"),
    stat(t("Took"), duration(usage.seconds), [cost, tokens > 0 && ` · ${t("{tokens} tokens", { tokens })}`]),
  );
}
