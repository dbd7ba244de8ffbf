// The runbook editor: the text on one side, and what it means and would do on the other.
import { path, post, put } from "../lib/api.js";
import { field, openConfirmation, openDialog, openForm } from "../lib/dialog.js";
import { fill, h, refill } from "../lib/dom.js";
import { notice, region, toast } from "../lib/feedback.js";
import { short } from "../lib/format.js";
import { badge } from "../lib/labels.js";
import { newRunButton } from "../lib/new-run.js";
import { may, parameter, subject, t, visitor } from "../lib/page.js";
import { button, card, disclosure, heading, tabs } from "../lib/parts.js";
import { compiledRules, readingOf } from "./editor/reading.js";
import { sourceField } from "./editor/source.js";
import { fetchSaved, isVariant, unsaved } from "./editor/text.js";
import { backtestPanel, tagPanel } from "./editor/trials.js";
import { comparison, openReview, versionsPanel } from "./editor/versions.js";

const LINT_PAUSE_MS = 400;

export default async function (main) {
  const canEdit = may("operator") && (!isVariant || subject.split("@")[1] === visitor.name);
  let saved = await fetchSaved();
  // `base` is the live version that the text was edited from. The server refuses to save over any other.
  let { text, base } = (canEdit && unsaved.read()) || { text: saved.text, base: saved.version };
  if (text === saved.text) base = saved.version;
  let timer = 0;
  const source = sourceField(text, { readonly: !canEdit, oninput: edited });
  const [state, conflict] = [h(".row"), h("div")];
  const asked = () => ({ runbook: subject || undefined, text });

  const rules = region(async () => {
    if (!may("operator")) return compiledRules(saved.version, source);
    const { problems, content } = await readingOf(asked(), source, () => rules.reload());
    source.mark(problems);
    return content;
  });
  const versions = versionsPanel(() => saved, refresh);

  function edited(typed) {
    text = typed;
    if (text === saved.text) base = saved.version;
    unsaved.write(text === saved.text ? null : { text, base });
    drawState();
    clearTimeout(timer);
    timer = setTimeout(rules.reload, LINT_PAUSE_MS);
  }

  function adoptSaved() {
    source.set(saved.text);
    edited(saved.text);
  }

  /** After anything that may have changed which version is live. Unsaved text stays. */
  async function refresh() {
    const wasClean = text === saved.text;
    saved = await fetchSaved();
    if (wasClean || text === saved.text) adoptSaved();
    drawState();
    versions.reload();
  }

  function drawState() {
    const isDirty = text !== saved.text;
    const discard = () =>
      openConfirmation(t("Discard"), t("Your unsaved text will be lost."), t("Discard"), adoptSaved);
    refill(
      state,
      saved.version && badge("live", `${t("Live")} ${short(saved.version)}`),
      isDirty && [badge("unknown", t("Unsaved, kept in this browser")), button(t("Discard"), discard, "quiet")],
    );
    const keepMine = () => {
      base = saved.version;
      edited(text);
    };
    const theirs = () =>
      openDialog(
        t("Their change"),
        [base && saved.version && comparison(base, saved.version), disclosure(t("Text"), h("pre", saved.text))],
        { drawer: true },
      );
    refill(
      conflict,
      base !== saved.version &&
        notice(
          "warn",
          t("Someone changed this runbook while you were editing"),
          h("p", t("Nothing was overwritten. Bring their change into your text, or discard yours.")),
          h(".row", button(t("See their change"), theirs), button(t("My text should replace theirs"), keepMine)),
        ),
    );
  }

  async function save({ note }) {
    const edit = { expected_version: base, note };
    const name = subject.split("@")[0] || (await post("/console/reading", asked())).name;
    if (!name) throw new Error(t("Correct the front matter first: it needs a name."));
    const request = isVariant
      ? put(path`/runbooks/${name}/variant`, { ...edit, rules: text })
      : put(path`/runbooks/${name}`, { ...edit, text });
    const outcome = await request.catch(async (error) => {
      if (error.status !== 409) throw error;
      if (!subject) throw new Error(t("A runbook named {name} exists. Choose another name.", { name }));
      await refresh();
      if (base === saved.version) throw error;
    });
    if (!outcome) return;
    const isDraft = outcome.state === "draft";
    if (!subject) {
      unsaved.write(null);
      return location.assign(path`/runbooks/${outcome.name}` + (isDraft ? `?version=${outcome.version}` : ""));
    }
    if (!isDraft) base = outcome.version;
    await refresh();
    if (isDraft) setTimeout(() => openReview(outcome.version, refresh));
    else {
      adoptSaved();
      setTimeout(() => toast("good", t("Saved. Version {version} is live.", { version: short(outcome.version) })));
    }
  }

  const askToSave = () =>
    openForm(
      t("Save"),
      [
        h("p.muted", t("Notation goes live at once. Prose becomes a draft, which someone must approve.")),
        field(t("Note"), "note", { maxlength: 2000 }),
      ],
      t("Save"),
      save,
    );

  const [tags, backtest] = [tagPanel(asked, source), backtestPanel(asked)];
  const panels = tabs({
    rules: [t("Rules"), () => rules],
    ...(may("operator") && { tags: [t("Tags and dry run"), tags.shown] }),
    ...(may("operator") && subject && { backtest: [t("Backtest"), () => backtest] }),
    ...(subject && { versions: [t("Versions"), () => versions] }),
  });
  const ownPrompt =
    may("operator") &&
    saved.version &&
    !isVariant &&
    h("a.button", { href: path`/runbooks/${`${subject}@${visitor.name}`}` }, t("Use my own prompt"));
  fill(
    main,
    heading(
      subject || t("New runbook"),
      isVariant ? t("Your own rules over this runbook's tags. The runbook stays as it is.") : saved.description,
      ownPrompt,
      saved.version && newRunButton(() => subject, ""),
      canEdit && button(t("Save"), askToSave, "primary"),
    ),
    conflict,
    h(".workbench", card(t("Text"), { tools: state }, source.element), panels.element),
  );
  drawState();
  if (parameter("version")) openReview(parameter("version"), refresh);
}
