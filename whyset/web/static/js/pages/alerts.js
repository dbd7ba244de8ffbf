import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { empty, region } from "../lib/feedback.js";
import { ago, number, time } from "../lib/format.js";
import { badge, choices } from "../lib/labels.js";
import { told } from "../lib/messages.js";
import { may, parameter, setParameter, t } from "../lib/page.js";
import { button, card, chips, heading, runLink, select } from "../lib/parts.js";
import { NEW, openSchedule, scheduleTable } from "../lib/schedules.js";
import { serverTable } from "../lib/table.js";

function started({ runs, problem }) {
  if (problem) return h("span.text", told(problem));
  const links = Object.entries(runs).map(([runbook, id]) => h("p.nowrap", runLink(id, runbook)));
  return links.length
    ? links
    : h("span.muted", t("No run. A runbook claims an alert under alerts in its front matter."));
}

const SENDERS = {
  alertmanager: "Alertmanager",
  grafana: "Grafana",
  nightingale: t("Nightingale"),
  plain: t("Request"),
  mapped: t("Mapped JSON"),
  poll: t("Polled table"),
};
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
  { title: t("Sender"), class: "wide muted", cell: (alert) => SENDERS[alert.source] },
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
  const polls = region(async () => {
    const own = (await get("/schedules")).items.filter((each) => each.kind === "poll");
    return own.length > 0 && card(t("Tables that are polled"), {}, scheduleTable(own, polls.reload));
  }, 10);
  const add = may("operator") && button(t("Poll for alerts"), () => openSchedule(polls.reload, NEW.poll));
  fill(
    main,
    heading(t("Alerts"), t("What was received, and the runs that it started."), filter, add),
    polls,
    h(".card", list),
  );
}
