// The keys that are wrong now, one by one.
import { get, path, post, remove } from "../../lib/api.js";
import { openConfirmation } from "../../lib/dialog.js";
import { h } from "../../lib/dom.js";
import { empty } from "../../lib/feedback.js";
import { ago } from "../../lib/format.js";
import { correctionText } from "../../lib/incidents.js";
import { badge } from "../../lib/labels.js";
import { told } from "../../lib/messages.js";
import { may, t } from "../../lib/page.js";
import { button, causeChips, keyLink } from "../../lib/parts.js";
import { pagedTable } from "../../lib/table.js";

/** With `onChange`, an operator can take a key or give it back. */
export function keyTable(keys, onChange, name) {
  function taking({ runbook, key, acknowledged }) {
    const acknowledge = (replace) => post("/acknowledgements", { runbook, keys: [key], replace }).then(onChange);
    const take = () =>
      acknowledge(false).catch(async (error) => {
        if (error.status !== 409) throw error;
        const { items } = await get("/keys", { runbook, limit: 500 });
        const actor = items.find((each) => each.key === key)?.acknowledged?.actor;
        if (!actor) throw error;
        const text = t("{actor} has just taken {key}.", { actor, key });
        openConfirmation(t("Take over"), text, t("Take over"), () => acknowledge(true));
      });
    const release = () => remove(path`/acknowledgements?runbook=${runbook}&key=${key}`).then(onChange);
    const control = acknowledged ? button(t("Release"), release, "quiet") : button(t("Take"), take, "quiet");
    return [acknowledged && badge("done", acknowledged.actor), onChange && may("operator") && control];
  }
  const causes = (each) => [
    each.state !== "not_reproduced" && causeChips({ ...each, causes: each.causes.map(({ cause }) => cause) }),
    each.state !== "alerting" && badge(each.state),
    each.silenced && badge("silenced"),
    each.correction && badge("corrected", correctionText(each.correction)),
    each.no_data && h("span.muted.small.text", told(each.no_data)),
    each.unknown.length > 0 && h("span.muted.small.text", t("Unknown: {fact}", { fact: each.unknown.join(", ") })),
  ];
  const columns = [
    { title: t("Key"), class: "key", cell: (each) => keyLink(each.run, each.key), order: (each) => each.key },
    { title: t("Causes"), cell: (each) => h(".row.tight", causes(each)), order: (each) => each.causes[0]?.cause ?? "" },
    { title: t("Runbook"), class: "wide muted nowrap", cell: (each) => each.runbook },
    { title: t("Since"), class: "wide muted", cell: (each) => ago(each.since), order: (each) => each.since },
    { title: "", class: "number", cell: taking },
  ];
  return pagedTable(columns, keys, { size: 10, name, none: empty(t("No key is known to be wrong")) });
}
