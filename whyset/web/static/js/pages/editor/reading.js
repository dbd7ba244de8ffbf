// How the text is understood: its problems, and each line of the rules beside what it compiled to.
import { get, path, post } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { empty, notice } from "../../lib/feedback.js";
import { badge } from "../../lib/labels.js";
import { t } from "../../lib/page.js";
import { button, disclosure } from "../../lib/parts.js";

/** For a variant the lines are its prompt's, and the tags are not in the text. */
export const planBody = ({ runbook, text }) =>
  runbook?.includes("@") ? { runbook: runbook.split("@")[0], rules: text } : { runbook, text };

export const problemList = (problems, source) =>
  problems.slice(0, 100).map(({ severity, line, file, message, fix }) => {
    const place = t("Line {line}", { line });
    const title = file || !source ? `${file ?? ""} ${place}` : button(place, () => source.goTo(line), "link");
    return notice(severity === "error" ? "bad" : "warn", null, title, " ", message, " ", h("span.muted", fix));
  });

export const sideBySide = (lines, source) =>
  h(
    ".list",
    h(".beside.muted.small", h("span"), h("span", t("As written")), h("span", t("As it will run"))),
    lines.map(({ line, written, by_model: byModel, rules, readback, notes }) =>
      h(
        ".beside",
        source ? button(String(line), () => source.goTo(line), "link mono") : h("span.mono.muted", line),
        h("div", written, byModel && h("p", badge("draft", t("Read by a model")))),
        h(
          ".stack.tight",
          rules.map((rule, index) => h("div", h("code", rule), h("p.muted.small", readback[index]))),
          notes.map((note) => notice("warn", null, note)),
        ),
      ),
    ),
  );

export async function readingOf(asked, source, onTranslated) {
  if (!asked.text.trim()) {
    return { problems: [], content: empty(t("Nothing to read yet"), t("Paste or write rules, and they appear here.")) };
  }
  const { plan, lines, needs_model: needsModel } = await post("/console/reading", asked);
  const verdict = h("div");
  async function translate() {
    const translated = await post("/plan", planBody(asked));
    if (translated.ok) return onTranslated();
    source.mark(translated.problems);
    verdict.replaceChildren(h(".stack.tight", problemList(translated.problems, source)));
  }
  const counts = { tags: plan.tags.length, causes: plan.causes.length };
  verdict.append(h(".stack.tight", problemList(plan.problems, source)));
  const content = [
    h(
      ".pad.stack.tight",
      h(
        ".row",
        plan.ok ? badge("ok", t("Compiles")) : badge("failed", t("Doesn't compile")),
        plan.ok && h("span.muted", t("Tags {tags} · causes {causes}", counts)),
        plan.draft && badge("draft"),
        needsModel && button(t("Have the model translate the prose"), translate),
      ),
      verdict,
      plan.not_enforced.length > 0 &&
        disclosure(
          t("Text that is not enforced"),
          plan.not_enforced.map(({ line, text }) => h("p.text", `${line}: ${text}`)),
        ),
    ),
    lines.length > 0 && sideBySide(lines, source),
  ];
  return { problems: plan.problems, content };
}

/** For those who may only read. */
export async function compiledRules(version, source) {
  if (!version) return empty(t("No version is live"));
  return sideBySide((await get(path`/versions/${version}`)).review.lines, source);
}
