import { actTable } from "../lib/acts.js";
import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { parameter, setParameter, t } from "../lib/page.js";
import { heading, select } from "../lib/parts.js";

export default async function (main) {
  const names = (await get("/runbooks")).items.map((each) => each.name);
  const list = actTable(() => ({ runbook: parameter("runbook") }), { withRunbook: true });
  const filter = select(t("Runbook"), [["", t("All runbooks")], ...names], parameter("runbook"), (name) => {
    setParameter("runbook", name);
    list.restart();
  });
  fill(main, heading(t("Audit"), t("Who changed runbooks, schedules and silences."), filter), h(".card", list));
}
