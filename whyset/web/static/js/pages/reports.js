import { get, given, path, post } from "../lib/api.js";
import { checkbox, field, openForm } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { empty } from "../lib/feedback.js";
import { number, zoneName } from "../lib/format.js";
import { told } from "../lib/messages.js";
import { language, may, t } from "../lib/page.js";
import { button, heading, select } from "../lib/parts.js";
import { serverTable } from "../lib/table.js";

async function create() {
  const names = (await get("/runbooks")).items.filter((each) => each.version).map((each) => each.name);
  const fields = [
    field(t("Runbook"), "runbook", select(t("Runbook"), [["", t("All runbooks")], ...names])),
    h(".pair", field(t("Start"), "start", { value: t("12h ago") }), field(t("End"), "end", { placeholder: t("now") })),
    field(t("Time zone"), "timezone", { value: zoneName }),
    checkbox(t("Search the times that no schedule watched. This can take minutes."), "search", true),
  ];
  openForm(t("New report"), fields, t("Create"), async ({ runbook, search, ...values }) => {
    const asked = { ...given(values), runbooks: [runbook].filter(Boolean), search: Boolean(search), language };
    location.assign(path`/reports/${(await post("/reports", asked)).id}`);
  });
}

const download = (id, format, text) =>
  h("a", { href: path`/api/v1/reports/${id}?format=${format}&language=${language}`, download: "" }, text);
export const downloads = (id) => [download(id, "markdown", "Markdown"), download(id, "html", "HTML")];
const COLUMNS = [
  { title: t("Report"), class: "prose", cell: ({ id, title }) => h("a", { href: path`/reports/${id}` }, told(title)) },
  { title: t("Incidents"), class: "number", cell: (each) => number(each.incidents) },
  { title: t("Still open"), class: "number", cell: (each) => number(each.open) },
  { title: t("Unknown stretches"), class: "number", cell: (each) => number(each.unknown) },
  { title: "", cell: ({ id }) => h(".row.end", downloads(id)) },
];

export default function (main) {
  const none = () => empty(t("No reports yet"), t("Make one here, or have a schedule send one after each shift."));
  const tools = may("operator") && [
    h("a.button", { href: "/schedules" }, t("Send reports")),
    button(t("New report"), create, "primary"),
  ];
  fill(
    main,
    heading(t("Reports"), t("The incidents of a shift or a week."), tools),
    h(
      ".card",
      serverTable("/reports", () => ({}), COLUMNS, none, 30),
    ),
  );
}
