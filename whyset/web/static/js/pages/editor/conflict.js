// Two edits of one text, side by side, and their merge.
import { diff3Merge, diffComm } from "../../../vendor/node-diff3-4.0.0.js";
import { actNotice } from "../../lib/acts.js";
import { get } from "../../lib/api.js";
import { openDialog } from "../../lib/dialog.js";
import { h } from "../../lib/dom.js";
import { notice } from "../../lib/feedback.js";
import { subject, t } from "../../lib/page.js";
import { disclosure } from "../../lib/parts.js";
import { comparison } from "./versions.js";

const CONTEXT = 2;

/** Line by line, so that comments and notes show too. */
function changes(before, after) {
  const line = (sign, tone) => (text) => h("div", { class: tone }, `${sign} ${text}`);
  const parts = diffComm(before, after);
  if (parts.every((part) => part.common)) return h("p.muted", t("The text is the same."));
  const shown = parts.map(({ common, buffer1: gone, buffer2: added }, index) => {
    if (!common) return [gone.map(line("-", "bad")), added.map(line("+", "good"))];
    const [head, tail] = [index > 0 ? CONTEXT : 0, index < parts.length - 1 ? CONTEXT : 0];
    const kept =
      common.length > head + tail + 1 ? [...common.slice(0, head), "…", ...common.slice(common.length - tail)] : common;
    return kept.map(line(" ", "muted"));
  });
  return h("pre.diff", shown);
}

function clash({ a: mine, b: theirs }, name) {
  const option = (value, title, lines) =>
    h(
      "label.stack.tight",
      h("span.check", h("input", { type: "radio", name, value, required: true }), title),
      lines && h("pre", lines.join("\n") || t("(removed)")),
    );
  return h(
    "fieldset.rule",
    h("legend", t("You both changed these lines")),
    option("mine", t("Keep mine"), mine),
    option("theirs", t("Keep theirs"), theirs),
    option("both", t("Keep both")),
  );
}

/** `edit` is {text, base, baseText}, and `saved` is what is live now. */
export async function openConflict(edit, saved, onMerged) {
  const [mine, base, theirs] = [edit.text, edit.baseText, saved.text].map((text) => text.split("\n"));
  const parts = diff3Merge(mine, base, theirs);
  const acts = (await get("/audit", { runbook: subject })).items.filter((act) => act.version && act.kind !== "draft");
  const began = acts.findIndex((act) => act.version === edit.base);
  const section = (title, ...body) => h("section.stack.tight", { "aria-label": title }, h("h3", title), body);
  const form = h(
    "form.stack",
    section(
      t("Their change"),
      acts.slice(0, began < 0 ? 3 : began).map(actNotice),
      changes(base, theirs),
      edit.base &&
        saved.version &&
        edit.base !== saved.version &&
        disclosure(t("As it will run"), comparison(edit.base, saved.version)),
    ),
    section(t("Your change"), changes(base, mine)),
    parts.map((part, index) => part.conflict && clash(part.conflict, `clash-${index}`)),
    parts.every((part) => part.ok) && notice("good", null, t("You changed different lines, so both edits can stay.")),
    h("div", h("button.primary", t("Merge into my text"))),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    const chosen = ({ a, b }, index) =>
      ({ mine: a, theirs: b, both: [...b, ...a] })[form.elements[`clash-${index}`].value];
    onMerged(parts.flatMap((part, index) => part.ok ?? chosen(part.conflict, index)).join("\n"));
    dialog.close();
  };
  const dialog = openDialog(t("Both edits"), form, { drawer: true });
}
