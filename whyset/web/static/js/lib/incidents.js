// How an incident looks in any list, and what can be done to it from there.
import { path, post } from "./api.js";
import { field, openConfirmation, openForm } from "./dialog.js";
import { h } from "./dom.js";
import { listOf } from "./filters.js";
import { lasted, number, some, time } from "./format.js";
import { badge } from "./labels.js";
import { may, t } from "./page.js";
import { button } from "./parts.js";

export const pairs = (values) =>
  Object.entries(values)
    .map((pair) => pair.join(" = "))
    .join(", ");
export const culpritOf = ({ culprit, lead }) => pairs(culprit) || (pairs(lead) && `${t("Lead")}: ${pairs(lead)}`);
export const titleOf = (incident) => [culpritOf(incident), incident.cause ?? t("No cause")].filter(Boolean).join(" · ");
export const impactOf = ({ impact, impact_unit: unit }) => (impact == null ? "–" : `${number(impact)} ${unit ?? ""}`);
export const incidentLink = (incident, text = titleOf(incident)) =>
  h("a.text", { href: path`/incidents/${incident.id}` }, text);
export const stateBadge = ({ state, ending }) => badge(state === "open" ? "open" : (ending ?? "recovered"));
export const correctionText = ({ causes, actor }) =>
  t("{causes}, says {actor}", { causes: causes.join(", ") || t("No cause"), actor });
export const noteField = (value = "") => field(t("Note"), "note", h("textarea", { maxlength: 2000, rows: 3 }, value));

export const act = (incident, verb, body = {}) => post(path`/incidents/${incident.id}/${verb}`, body);

export function takeButton(incident, onChange, style = "quiet") {
  if (!may("operator") || incident.state !== "open") return null;
  if (incident.taken_by) return button(t("Release"), () => act(incident, "release").then(onChange), style);
  const takeOver = () => act(incident, "take", { replace: true }).then(onChange);
  const take = () =>
    act(incident, "take").then(onChange, (error) => {
      if (error.status !== 409) throw error;
      openConfirmation(t("Take over"), error.message, t("Take over"), takeOver);
    });
  return button(t("Take"), take, style);
}

export function openNote(incident, onChange) {
  openForm(t("Add a note"), noteField(), t("Save"), (values) => act(incident, "note", values).then(onChange));
}

export function openCorrection(incident, onChange) {
  const fields = [
    field(t("The right cause"), "cause", { required: true, maxlength: 500, value: incident.corrections[0]?.causes[0] }),
    field(t("Only for these keys"), "keys", { placeholder: t("All") }, t("With commas between them.")),
    noteField(),
  ];
  openForm(t("Correct"), fields, t("Save"), ({ keys, ...values }) =>
    act(incident, "correct", { ...values, keys: listOf(keys) }).then(onChange),
  );
}

/** With `onChange`, an operator can take one from the list. */
export function incidentColumns(onChange) {
  const subject = (each) => [
    h("b", incidentLink(each)),
    each.corrections.map((said) => h("p.small.text", "→ ", correctionText(said))),
    each.together.map((other) =>
      h("p.muted.small", t("Same culprit"), ": ", incidentLink(other, `${other.cause ?? "?"} (${other.runbook})`)),
    ),
    each.notes.slice(-3).map(({ actor, note }) => h("p.muted.small.text", `${actor}: ${note}`)),
  ];
  const reach = (each) => [h("b", number(each.key_count)), " ", each.key, h("p.muted.small.text", some(each.keys, 3))];
  return [
    { title: t("Incident"), class: "prose", cell: subject },
    { title: t("Reach"), cell: reach },
    { title: t("Impact"), class: "number nowrap", cell: impactOf },
    { title: t("Began"), class: "wide", cell: (each) => [time(each.start), h("p.muted.small", lasted(each))] },
    { title: t("Owner"), class: "wide muted", cell: (each) => each.owner },
    {
      title: t("Status"),
      cell: (each) => h(".row.tight", each.taken_by && each.state === "open" ? badge("done", each.taken_by) : stateBadge(each), onChange && takeButton(each, onChange)),
    },
  ];
}
