// How the text is understood: its problems, and each sentence beside its reading.
import { field, openForm } from "../../lib/dialog.js";
import { h } from "../../lib/dom.js";
import { notice } from "../../lib/feedback.js";
import { badge } from "../../lib/labels.js";
import { told } from "../../lib/messages.js";
import { t } from "../../lib/page.js";
import { button, disclosure } from "../../lib/parts.js";

export const problemList = (problems, source) =>
  problems.slice(0, 100).map(({ severity, line, file, message, fix }) => {
    const place = t("Line {line}", { line });
    const title = file || !source ? `${file ?? ""} ${place}` : button(place, () => source.goTo(line), "link");
    return notice(
      severity === "error" ? "bad" : "warn",
      null,
      title,
      " ",
      told(message),
      " ",
      h("span.muted", told(fix)),
    );
  });

function editButton(title, text, hint, onEdited) {
  const box = h("textarea.mono", { rows: 4, spellcheck: "false" }, text);
  const open = () => openForm(title, field(title, "text", box, hint), t("Apply"), (values) => onEdited(values.text));
  return h("button.link.small", { type: "button", "aria-label": title, onclick: open }, t("Edit"));
}

/** `edits` has `reword(line, text)`, and `correct(index among the sentences of prose, notation)`. */
export function sideBySide(lines, source, edits) {
  const prose = lines.filter((each) => each.by_model);
  function row(each) {
    const { line, written, by_model: byModel, rules, readback, notes, notation } = each;
    const hint = t("In notation, one rule a line. No model is asked.");
    return h(
      ".beside",
      source ? button(String(line), () => source.goTo(line), "link mono") : h("span.mono.muted", line),
      h(
        "div",
        h("p.text", written),
        h(
          ".row",
          byModel && badge("draft", t("Prose")),
          edits && editButton(t("Edit the sentence"), written, "", (text) => edits.reword(each, text)),
        ),
      ),
      h(
        ".stack.tight",
        rules.map((rule, index) => h("div", h("code", rule), h("p.muted.small", readback[index]))),
        notes.map((note) => notice("warn", null, told(note))),
        edits &&
          byModel &&
          h(
            "div",
            editButton(t("Edit the reading"), notation, hint, (text) => edits.correct(prose.indexOf(each), text)),
          ),
      ),
    );
  }
  return h(
    ".list",
    h(".beside.muted.small", h("span"), h("span", t("As written")), h("span", t("As it will run"))),
    lines.map(row),
  );
}

export function readingView({ plan, lines, needs_model: needsModel }, source, edits) {
  const counts = { tags: plan.tags.length, causes: plan.causes.length };
  const unenforced = plan.not_enforced.map(({ line, text }) => h("p.text", `${line}: ${text}`));
  return [
    h(
      ".pad.stack.tight",
      h(
        ".row",
        plan.ok ? badge("ok", t("Compiles")) : badge("failed", t("Doesn't compile")),
        plan.ok && h("span.muted", t("Tags {tags} · causes {causes}", counts)),
        plan.draft && badge("draft"),
        needsModel && edits && button(t("Have the model translate the prose"), edits.translate, "primary"),
      ),
      problemList(plan.problems, source),
      unenforced.length > 0 && disclosure(t("Text that is not enforced"), unenforced),
    ),
    lines.length > 0 && sideBySide(lines, source, edits),
  ];
}
