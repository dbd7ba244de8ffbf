// A runbook's versions: compare, review, approve, reject, roll back and retire.
import { actNotice, actTable } from "../../lib/acts.js";
import { get, path, post } from "../../lib/api.js";
import { backtestReport } from "../../lib/backtest.js";
import { checkbox, field, openForm } from "../../lib/dialog.js";
import { fill, h } from "../../lib/dom.js";
import { drawer } from "../../lib/drawer.js";
import { empty, region } from "../../lib/feedback.js";
import { short, time, zoned } from "../../lib/format.js";
import { badge } from "../../lib/labels.js";
import { language, may, subject, t } from "../../lib/page.js";
import { button, chips, disclosure, select } from "../../lib/parts.js";
import { pagedTable } from "../../lib/table.js";
import { problemList, sideBySide } from "./reading.js";

const diffView = (diff) =>
  diff
    ? h(
        "pre.diff",
        diff
          .split("\n")
          .slice(2)
          .map((line) => h("div", { class: { "+": "good", "-": "bad", "@": "muted" }[line[0]] }, line)),
      )
    : h("p.muted", t("They have the same settings, SQL and rules."));

export const comparison = (old, other) =>
  region(async () => diffView((await get("/console/diff", { old, new: other })).diff));

function decide(verb, text, address, body, then) {
  const fields = [h(".stack.tight", text), field(t("Note"), "note", { maxlength: 2000 })];
  openForm(verb, fields, verb, async ({ note, force }) => {
    await post(address, { ...body, note, force: force && true });
    await then();
  });
}

/** Returns `show(version)`. With `onEdit(text, reading)`, a version can be taken up in the editor. */
export function reviewDrawer(onChange, onEdit) {
  const show = drawer("version", (version) => reviewOf(version, show, onChange, onEdit));
  return show;
}

function reviewOf(version, show, onChange, onEdit) {
  const section = (title, ...body) => h("section.stack.tight", h("h3", title), body);
  const decided = async () => {
    await onChange();
    show.close();
  };
  const content = region(
    async () => {
      const { text, review } = await get(path`/versions/${version}`, { language });
      const acts = await get("/audit", { runbook: review.runbook, limit: 200 });
      const approve = () => {
        const force = checkbox(t("Force it, even over later edits of the runbook"), "force");
        const file =
          acts.items.some((act) => act.kind === "file") &&
          h("p", t("Bring this text into the runbook's file too. Until then, edits of the file wait for approval."));
        const text = [h("p", t("Schedules and alerts will run this version.")), file, force];
        decide(t("Approve"), text, path`/versions/${version}/approve`, {}, decided);
      };
      const reject = () =>
        decide(t("Reject"), t("This draft won't be used again."), path`/versions/${version}/reject`, {}, decided);
      const isProse = review.lines.some((line) => line.by_model);
      const takeUp = () => {
        show.close();
        onEdit(text, isProse ? version : undefined);
      };
      const revise = () => {
        const remark = field(t("What did the model misread?"), "say", h("textarea", { rows: 3, required: true }));
        openForm(t("Have it read again"), remark, t("Send"), async (values) => {
          show((await post(path`/versions/${version}/revise`, values)).version);
          await onChange();
        });
      };
      const examples = [
        { title: t("In these tags"), cell: (each) => chips(Object.keys(each.facts)) },
        review.examples.some((each) => each.live_causes) && {
          title: t("Live"),
          cell: (each) => chips(each.live_causes),
        },
        { title: t("This text"), cell: (each) => chips(each.causes) },
      ];
      const canDecide = review.state === "draft" && may("operator");
      return [
        h(
          ".head",
          h(".row", badge(review.state), h("span.muted", review.runbook)),
          h(
            ".row",
            onEdit && text && review.runbook === subject && button(t("Edit this text"), takeUp, "quiet"),
            canDecide && isProse && button(t("Have it read again"), revise, "quiet"),
            canDecide && [button(t("Reject"), reject), button(t("Approve"), approve, "primary")],
          ),
        ),
        acts.items.filter((act) => act.version === review.version && act.note).map(actNotice),
        problemList(review.warnings),
        review.diff && section(t("Against the live version"), diffView(review.diff)),
        review.sql.map(({ tag, model, sql }) =>
          section(t("SQL for {tag}, written by {model}", { tag, model }), h("pre", sql)),
        ),
        section(t("Rules"), sideBySide(review.lines)),
        review.backtest && section(t("Backtest"), backtestReport(review.backtest)),
        disclosure(t("Made-up keys and their verdicts"), pagedTable(examples, review.examples)),
        disclosure(t("Text"), h("pre", text)),
      ];
    },
    0,
    h(".stack"),
  );
  return { title: `${t("Version")} ${short(version)}`, content };
}

function comparer(items) {
  const options = items.map((each) => [each.version, `${short(each.version)} · ${zoned(each.created_at)}`]);
  const outcome = h("div");
  const compare = () => fill(outcome, comparison(old.value, other.value));
  const [old, other] = [
    select(t("From"), options, options[1][0], compare),
    select(t("To"), options, options[0][0], compare),
  ];
  compare();
  return h(".pad.stack.tight", h("h3", t("Compare")), h(".row", old, "→", other), outcome);
}

export function versionsPanel(saved, onChange, review) {
  function retire() {
    const text = t("Its schedules and alerts stop. Its versions and runs are kept, and a roll-back brings it back.");
    decide(t("Retire"), text, path`/runbooks/${subject}/retire`, {}, onChange);
  }
  function rollBack(to) {
    const body = { to, expected_version: saved().version };
    const text = t("Version {version} goes live again.", { version: short(to) });
    decide(t("Roll back"), text, path`/runbooks/${subject}/rollback`, body, onChange);
  }
  const columns = [
    {
      title: t("Version"),
      cell: ({ version }) => button(short(version), () => review(version), "link mono"),
    },
    { title: t("Status"), cell: (each) => badge(each.state) },
    { title: t("Author"), class: "text", cell: (each) => each.author },
    { title: t("Created"), class: "muted", cell: (each) => time(each.created_at) },
    {
      title: "",
      class: "number",
      cell: ({ version, state }) =>
        state === "approved" && may("operator") && button(t("Roll back"), () => rollBack(version)),
    },
  ];
  return region(async () => {
    if (!subject || !saved().name) return empty(t("No versions yet"), t("Saving makes the first."));
    const { items } = await get(path`/runbooks/${subject}/versions`);
    return [
      pagedTable(columns, items, { size: 10 }),
      items.length > 1 && comparer(items),
      h(".pad.head", h("h3", t("History")), saved().version && may("operator") && button(t("Retire"), retire)),
      actTable(() => ({ runbook: subject, limit: 20 })),
    ];
  });
}
