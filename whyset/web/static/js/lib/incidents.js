// How an incident looks in any list, and what can be done to it from there.
import { openAdoption } from "./adoption.js";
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

function takeButton(incident, onChange, style = "quiet") {
  if (!may("operator") || incident.state !== "open") return null;
  if (incident.taken_by) return button(t("Release"), () => act(incident, "release").then(onChange), style);
  const takeOver = () => act(incident, "take", { replace: true }).then(onChange);
  const take = () =>
    act(incident, "take").then(onChange, (error) => {
      if (error.status !== 409) throw error;
      openConfirmation(t("Take over"), t("Somebody else has just taken it."), t("Take over"), takeOver);
    });
  return button(t("Take"), take, style);
}

function openNote(incident, onChange) {
  openForm(t("Add a note"), noteField(), t("Save"), (values) => act(incident, "note", values).then(onChange));
}

function openCorrection(incident, onChange) {
  const fields = [
    field(t("The right cause"), "cause", { required: true, maxlength: 500, value: incident.corrections[0]?.causes[0] }),
    field(t("Only for these keys"), "keys", { placeholder: t("All") }, t("With commas between them.")),
    noteField(),
  ];
  openForm(t("Correct"), fields, t("Save"), ({ keys, ...values }) =>
    act(incident, "correct", { ...values, keys: listOf(keys) }).then(onChange),
  );
}

/** Take, note and correct. Where no rule gave the right cause, also investigate and adopt. */
export function mainActions(incident, onChange, style = "") {
  const [corrected] = incident.corrections;
  const key = corrected?.keys[0] ?? incident.alerting[0] ?? incident.keys[0];
  const investigate = async () => {
    await post(path`/console/incidents/${incident.id}/investigate`);
    if (location.pathname.endsWith(incident.id)) onChange();
    else location.assign(path`/incidents/${incident.id}`);
  };
  return [
    takeButton(incident, onChange, style || "primary"),
    button(t("Add a note"), () => openNote(incident, onChange), style),
    button(t("Correct"), () => openCorrection(incident, onChange), style),
    incident.unexplained && button(t("Investigate"), investigate, style),
    (incident.unexplained || corrected) &&
      button(t("Adopt"), () => openAdoption(incident.run, { key }, corrected?.causes[0]), style),
  ];
}

/** With `onChange`, an operator can take one from the list. */
export function incidentColumns(onChange) {
  const subject = (each) => [
    h("b", incidentLink(each)),
    h("p.muted.small", each.runbook),
    each.corrections.map((said) => h("p.small.text", "→ ", correctionText(said))),
    each.together.map((other) =>
      h("p.muted.small", t("Same culprit"), ": ", incidentLink(other, `${other.cause ?? "?"} (${other.runbook})`)),
    ),
    each.notes.slice(-3).map(({ actor, note }) => h("p.muted.small.text", `${actor}: ${note}`)),
  ];
  const reach = (each) => [
    h("b", number(each.key_count)),
    " × ",
    each.key,
    h("p.muted.small.text", some(each.keys, 3)),
  ];
  return [
    { title: t("Incident"), class: "prose", cell: subject },
    { title: t("Reach"), cell: reach },
    { title: t("Impact"), class: "number nowrap", cell: impactOf },
    { title: t("Duration"), cell: (each) => [lasted(each), h("p.muted.small", time(each.start))] },
    { title: t("Owner"), class: "muted", cell: (each) => each.owner ?? "–" },
    {
      title: t("Taken by"),
      cell: (each) =>
        h(
          ".row.tight",
          each.taken_by && badge("done", each.taken_by),
          each.state !== "open" ? stateBadge(each) : !each.taken_by && h("span.muted", t("Nobody")),
          onChange && takeButton(each, onChange),
        ),
    },
  ];
}
