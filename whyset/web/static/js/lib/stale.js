// Tags that were unknown when a schedule or an alert last needed them.
import { post } from "./api.js";
import { h } from "./dom.js";
import { time } from "./format.js";
import { badge } from "./labels.js";
import { told } from "./messages.js";
import { may, t } from "./page.js";
import { button, runLink } from "./parts.js";

export function staleLine({ runbook, tag, reason, since, run, taken_by: actor }, onChange) {
  const toggle = () => post("/console/stale", { runbook, tag, taken: !actor }).then(onChange);
  return h(
    ".stack.tight",
    h(
      ".head",
      h("b.text", tag),
      h(
        ".row.tight",
        actor && badge("done", actor),
        may("operator") && button(actor ? t("Release") : t("Take"), toggle, "quiet"),
      ),
    ),
    h("p.text", told(reason)),
    h("p.muted.small", runLink(run, runbook), " · ", t("Since"), " ", time(since)),
  );
}
