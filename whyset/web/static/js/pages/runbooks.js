import { get, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { empty, notice, region } from "../lib/feedback.js";
import { ago, short } from "../lib/format.js";
import { badge } from "../lib/labels.js";
import { told } from "../lib/messages.js";
import { may, t } from "../lib/page.js";
import { heading, runbookLink } from "../lib/parts.js";
import { table } from "../lib/table.js";

const draftLink = (name, version) =>
  h("a", { href: path`/runbooks/${name}?version=${version}` }, badge("draft", short(version)));

const COLUMNS = [
  { title: t("Runbook"), class: "prose", cell: (each) => [runbookLink(each.name), h("p.muted", each.description)] },
  { title: t("Status"), cell: (each) => badge(each.version ? "live" : "retired") },
  { title: t("Version"), class: "mono wide", cell: (each) => short(each.version) },
  {
    title: t("Drafts to review"),
    cell: ({ name, drafts }) =>
      drafts.length
        ? h(
            ".row.tight",
            drafts.map((each) => draftLink(name, each)),
          )
        : "–",
  },
  { title: t("Changed"), class: "wide muted", cell: (each) => ago(each.changed_at) },
];

export default function (main) {
  const list = region(
    async () => {
      const { items, broken } = await get("/runbooks");
      const none = empty(t("No runbooks yet"), t("Write one here, or put its file in the WHYSET_RUNBOOKS folder."));
      return [
        broken.map(({ file, error }) => notice("bad", t("{file} can't go live", { file }), h("p.text", told(error)))),
        h(".card", items.length ? table(COLUMNS, items) : none),
      ];
    },
    15,
    h(".stack"),
  );
  const create = may("operator") && h("a.button.primary", { href: "/new-runbook" }, t("New runbook"));
  fill(main, heading(t("Runbooks"), t("Tags, and the rules that turn them into causes."), create), list);
}
