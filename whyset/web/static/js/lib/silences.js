import { get, given, post } from "./api.js";
import { field, openForm } from "./dialog.js";
import { listOf } from "./filters.js";
import { t } from "./page.js";
import { select } from "./parts.js";

/** `about` fills the form: {runbook, keys, causes}. */
export async function openSilence(onSaved, about = {}) {
  const names = (await get("/runbooks")).items.map((each) => each.name);
  const typed = (name) => (about[name] ?? []).join(", ");
  const fields = [
    field(t("Runbook"), "runbook", select(t("Runbook"), [["", t("All runbooks")], ...names], about.runbook)),
    field(t("Keys"), "keys", { value: typed("keys") }, t("Separated by commas. Blank for all.")),
    field(t("Causes"), "causes", { value: typed("causes") }, t("Separated by commas. Blank for all.")),
    field(t("For how long"), "duration", { value: "2h", required: true }, t("Such as 30m, 2h or 7d.")),
    field(t("Note"), "note", { maxlength: 2000 }),
  ];
  openForm(t("New silence"), fields, t("Silence"), async (values) => {
    // A list that wasn't touched is sent as it was: a name in it may hold a comma.
    const list = (name) => (values[name] === typed(name) ? (about[name] ?? []) : listOf(values[name]));
    await post("/silences", { ...given(values), keys: list("keys"), causes: list("causes") });
    onSaved();
  });
}
