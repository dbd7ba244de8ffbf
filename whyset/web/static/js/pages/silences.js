import { get, path, remove } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { empty, region } from "../lib/feedback.js";
import { ago, time } from "../lib/format.js";
import { may, t } from "../lib/page.js";
import { button, chips, heading } from "../lib/parts.js";
import { openSilence } from "../lib/silences.js";
import { table } from "../lib/table.js";

const orAll = (names) => (names.length ? chips(names.slice(0, 20)) : h("span.muted", t("All")));

export default function (main) {
  const columns = [
    { title: t("Runbook"), cell: (each) => orAll([each.runbook].filter(Boolean)) },
    { title: t("Keys"), cell: (each) => orAll(each.keys) },
    { title: t("Causes"), cell: (each) => orAll(each.causes) },
    { title: t("Until"), cell: (each) => [time(each.until), h("p.muted.small", ago(each.until))] },
    { title: t("Note"), class: "text", cell: (each) => [each.note, h("p.muted.small", each.actor)] },
    may("operator") && {
      title: "",
      class: "number",
      cell: ({ id }) => button(t("End it now"), () => remove(path`/silences/${id}`).then(list.reload), "quiet"),
    },
  ];
  const list = region(async () => {
    const { items } = await get("/silences");
    return items.length ? table(columns, items, { stacked: true }) : empty(t("Nothing is silenced"));
  }, 15);
  const create = may("operator") && button(t("New silence"), () => openSilence(list.reload), "primary");
  fill(main, heading(t("Silences"), t("They hold messages back. Runs and incidents go on."), create), h(".card", list));
}
