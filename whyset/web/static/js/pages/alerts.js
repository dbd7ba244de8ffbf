import { fill, h } from "../lib/dom.js";
import { empty } from "../lib/feedback.js";
import { ago, number, time } from "../lib/format.js";
import { badge, choices } from "../lib/labels.js";
import { parameter, setParameter, t } from "../lib/page.js";
import { chips, heading, runLink, select } from "../lib/parts.js";
import { serverTable } from "../lib/table.js";

function started({ runs, problem }) {
  if (problem) return h("span.text", problem);
  const links = Object.entries(runs).map(([runbook, id]) => h("p.nowrap", runLink(id, runbook)));
  return links.length
    ? links
    : h("span.muted", t("No run. A runbook claims an alert under alerts in its front matter."));
}

const COLUMNS = [
  {
    title: t("Alert"),
    class: "prose",
    cell: ({ labels: { alertname, ...others } }) => [
      h("b", alertname),
      chips(Object.entries(others).map(([name, value]) => `${name}=${value.slice(0, 200)}`)),
    ],
  },
  { title: t("Status"), cell: (alert) => badge(alert.problem ? "malformed" : alert.status) },
  { title: t("What it started"), cell: started },
  { title: t("Began"), cell: (alert) => time(alert.starts_at) },
  { title: t("Last seen"), class: "wide muted", cell: (alert) => ago(alert.last_seen) },
  { title: t("Times seen"), class: "wide number", cell: (alert) => number(alert.times_seen) },
  { title: t("Sender"), class: "wide muted", cell: (alert) => alert.source },
];

export default function (main) {
  const advice = t("Point an Alertmanager or Grafana webhook at {address}, with an operator's token.", {
    address: `${location.origin}/api/v1/alerts`,
  });
  const none = () => empty(t("No alerts"), advice);
  const list = serverTable("/alerts", () => ({ status: parameter("status") }), COLUMNS, none);
  const options = [["", t("Any status")], ...choices("firing", "resolved")];
  const filter = select(t("Status"), options, parameter("status"), (value) => {
    setParameter("status", value);
    list.restart();
  });
  fill(main, heading(t("Alerts"), t("What was received, and the runs that it started."), filter), h(".card", list));
}
