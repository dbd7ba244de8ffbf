import { fill, h } from "../lib/dom.js";
import { empty } from "../lib/feedback.js";
import { incidentColumns } from "../lib/incidents.js";
import { choices } from "../lib/labels.js";
import { parameter, setParameter, t } from "../lib/page.js";
import { heading, select } from "../lib/parts.js";
import { serverTable } from "../lib/table.js";

const TEXTS = { culprit: t("Culprit"), cause: t("Cause"), key: t("Key"), owner: t("Owner") };

export default function (main) {
  const query = () =>
    Object.fromEntries(
      ["state", "runbook", "since", "until", ...Object.keys(TEXTS)].map((name) => [name, parameter(name)]),
    );
  const none = () => empty(t("No incidents"), t("Schedules and alerts open them."));
  const list = serverTable(
    "/incidents",
    query,
    incidentColumns(() => list.reload()),
    none,
  );
  const choose = (name) => (value) => {
    setParameter(name, value.trim());
    list.restart();
  };
  const filters = [
    parameter("since") && h("a.button", { href: "/incidents" }, t("One period only"), " ✕"),
    select(t("Status"), [["", t("Any status")], ...choices("open", "closed")], parameter("state"), choose("state")),
    Object.entries(TEXTS).map(([name, title]) =>
      h("input", {
        type: "search",
        size: 12,
        placeholder: title,
        "aria-label": title,
        value: parameter(name),
        onchange: ({ target }) => choose(name)(target.value),
      }),
    ),
  ];
  fill(
    main,
    heading(t("Incidents"), t("One for each cause and culprit, the latest first."), filters),
    h(".card", list),
  );
}
