// The runbook editor: the text on one side, and what it means and would do on the other.
import { get, path, post, put } from "../lib/api.js";
import { field, openConfirmation, openForm } from "../lib/dialog.js";
import { fill, h, refill } from "../lib/dom.js";
import { empty, notice, region, toast } from "../lib/feedback.js";
import { short } from "../lib/format.js";
import { badge } from "../lib/labels.js";
import { newRunButton } from "../lib/new-run.js";
import { language, may, subject, t, visitor } from "../lib/page.js";
import { button, card, heading, tabs } from "../lib/parts.js";
import { openConflict } from "./editor/conflict.js";
import { readingView, sideBySide } from "./editor/reading.js";
import { sourceField } from "./editor/source.js";
import { fetchSaved, isVariant, reworded, unsaved } from "./editor/text.js";
import { moved } from "./editor/thresholds.js";
import { backtestPanel, tagPanel } from "./editor/trials.js";
import { reviewDrawer, versionsPanel } from "./editor/versions.js";

const LINT_PAUSE_MS = 400;

export default async function (main) {
  const canEdit = may("operator") && (!isVariant || subject.split("@")[1] === visitor.name);
  let saved = await fetchSaved();
  const onSaved = () => ({ base: saved.version, baseText: saved.text });
  // `base` and `baseText` are what the text was edited from. `reading` is the version whose reading of prose it keeps,
  // `isCorrected` says that a person chose that one, and `drafted` is the text that was last saved as a draft.
  let edit = { text: saved.text, baseText: "", ...((canEdit && unsaved.read()) || onSaved()) };
  if (edit.text === saved.text) edit = { ...edit, ...onSaved() };
  let [timer, latest] = [0, {}];
  const source = sourceField(edit.text, { readonly: !canEdit, oninput: (text) => change({ text }, LINT_PAUSE_MS) });
  const [state, conflict] = [h(".row"), h("div")];
  const asked = () => ({ runbook: subject || undefined, text: edit.text, reading: edit.reading });
  const isDirty = () => edit.text !== saved.text || edit.isCorrected;
  const isBehind = () => edit.base !== saved.version || edit.baseText !== saved.text;

  /** The server's view of the text as it stands. It is asked once for each text. */
  function view(more) {
    const question = JSON.stringify(asked());
    if (more || latest.question !== question) {
      latest = { question, answer: post("/console/reading", { ...asked(), language, ...more }) };
      latest.answer.catch(() => (latest = {}));
    }
    return latest.answer;
  }

  function change(changes, pause = 0) {
    edit = { ...edit, ...changes };
    if (edit.text === saved.text) edit = { ...edit, ...onSaved() };
    source.set(edit.text);
    unsaved.write(isDirty() ? edit : null);
    drawState();
    for (const panel of [tags, backtest]) panel.markIfOld();
    clearTimeout(timer);
    timer = setTimeout(rules.reload, pause);
  }

  const translate = () => view({ ask_model: true }).then(rules.reload);
  const edits = canEdit && {
    translate,
    async reword(line, text) {
      change({ text: reworded(edit.text, line, text) });
      if (line.by_model) await translate();
    },
    async correct(sentence, notation) {
      const { version } = await post("/console/correction", { ...asked(), sentence, notation });
      change({ reading: version, isCorrected: true });
    },
  };
  const rules = region(async () => {
    if (!may("operator")) {
      if (!saved.version) return empty(t("No version is live"));
      return sideBySide((await get(path`/versions/${saved.version}`, { language })).review.lines, source);
    }
    if (!edit.text.trim()) return empty(t("Nothing to read yet"), t("Paste or write rules, and they appear here."));
    const [text, found] = [edit.text, await view()];
    if (text === edit.text && found.reading) edit.reading = found.reading;
    source.mark(found.plan.problems);
    for (const panel of [tags, backtest]) panel.show(found);
    return readingView(found, source, edits);
  });

  let moving = Promise.resolve();
  const move = (id, value) =>
    (moving = moving
      .catch(() => {})
      .then(async () => change({ text: moved(edit.text, (await view()).thresholds, id, value) })));
  const [tags, backtest] = [tagPanel(asked, source), backtestPanel(asked, move)];
  const startFrom = (text, reading) =>
    change({ text, reading, isCorrected: Boolean(reading), drafted: text, ...onSaved() });
  const review = reviewDrawer(refresh, canEdit && ((text, reading) => unlessKept(() => startFrom(text, reading))));
  const versions = versionsPanel(() => saved, refresh, review);
  const takeSaved = () => change({ text: saved.text, reading: undefined, isCorrected: false, drafted: undefined });

  function unlessKept(work) {
    if (!isDirty() || edit.text === edit.drafted) return work();
    openConfirmation(t("Discard"), t("Your unsaved text will be lost."), t("Discard"), work);
  }

  /** After anything that may have changed which version is live. Unsaved text stays. */
  async function refresh() {
    const [wasClean, before] = [!isDirty(), saved.version];
    saved = await fetchSaved();
    if (wasClean || (edit.text === saved.text && (!edit.isCorrected || saved.version !== before))) takeSaved();
    drawState();
    versions.reload();
  }

  function drawState() {
    const kept =
      edit.text === edit.drafted
        ? badge("draft", t("Saved as a draft"))
        : badge("unknown", t("Unsaved, kept in this browser"));
    refill(
      state,
      saved.version && badge("live", `${t("Live")} ${short(saved.version)}`),
      isDirty() && [kept, button(t("Discard"), () => unlessKept(takeSaved), "quiet")],
    );
    const compare = () => openConflict(edit, saved, (text) => change({ text, ...onSaved() }));
    refill(
      conflict,
      isBehind() &&
        notice(
          "warn",
          t("Someone changed this runbook while you were editing"),
          h("p", t("Nothing was overwritten.")),
          h(
            ".row",
            button(t("Compare and merge"), compare, "primary"),
            button(t("My text should replace theirs"), () => change(onSaved())),
          ),
        ),
    );
  }

  async function save(note, draft) {
    // A save of comments alone makes no version, so the server could not tell that this would undo one.
    if (subject && isDirty()) await refresh();
    if (isBehind()) return;
    const name = subject.split("@")[0] || (await view()).name;
    if (!name) throw new Error(t("Correct the front matter first: it needs a name."));
    const body = { expected_version: edit.base, note, draft, reading: edit.reading };
    const request = isVariant
      ? put(path`/runbooks/${name}/variant`, { ...body, rules: edit.text })
      : put(path`/runbooks/${name}`, { ...body, text: edit.text });
    const outcome = await request.catch(async (error) => {
      if (error.status !== 409) throw error;
      if (!subject) throw new Error(t("A runbook named {name} exists. Choose another name.", { name }));
      await refresh();
      if (!isBehind()) throw error;
    });
    if (!outcome) return;
    const isDraft = outcome.state === "draft";
    if (!subject) {
      unsaved.write(null);
      return location.assign(path`/runbooks/${outcome.name}` + (isDraft ? `?version=${outcome.version}` : ""));
    }
    if (isDraft) change({ drafted: edit.text });
    await refresh();
    if (!isDraft) takeSaved();
    const tell = () => toast("good", t("Saved. Version {version} is live.", { version: short(outcome.version) }));
    setTimeout(isDraft ? () => review(outcome.version) : tell);
  }

  const saveButton = (title, about, draft, style) => {
    const fields = () => [h("p.muted", about), field(t("Note"), "note", { maxlength: 2000 })];
    return button(title, () => openForm(title, fields(), t("Save"), ({ note }) => save(note, draft)), style);
  };
  const panels = tabs({
    rules: [t("Rules"), () => rules],
    ...(may("operator") && { tags: [t("Tags and dry run"), () => tags.element] }),
    ...(may("operator") && subject && { backtest: [t("Backtest"), () => backtest.element] }),
    ...(subject && { versions: [t("Versions"), () => versions] }),
  });
  const ownPrompt = may("operator") && saved.version && !isVariant && path`/runbooks/${`${subject}@${visitor.name}`}`;
  fill(
    main,
    heading(
      subject || t("New runbook"),
      isVariant
        ? t("Your own rules, params and aliases over this runbook's tags. The runbook stays as it is.")
        : saved.description,
      ownPrompt && h("a.button", { href: ownPrompt }, t("Use my own prompt")),
      saved.version && newRunButton(() => subject, ""),
      canEdit && [
        saveButton(t("Save as a draft"), t("The live version stays, until somebody approves this one."), true),
        saveButton(
          t("Save"),
          t("Notation goes live at once. Prose becomes a draft, which someone must approve."),
          false,
          "primary",
        ),
      ],
    ),
    conflict,
    h(".workbench", card(t("Text"), { tools: state }, source.element), panels),
  );
  drawState();
}
