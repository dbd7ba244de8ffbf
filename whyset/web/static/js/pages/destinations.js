import { get, given, patch, path, post, remove } from "../lib/api.js";
import { checkbox, field, openConfirmation, openForm } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { empty, region, toast } from "../lib/feedback.js";
import { listOf } from "../lib/filters.js";
import { time } from "../lib/format.js";
import { badge, choices, label } from "../lib/labels.js";
import { told } from "../lib/messages.js";
import { language, may, t } from "../lib/page.js";
import { button, card, chips, heading, runLink, select } from "../lib/parts.js";
import { serverTable, table } from "../lib/table.js";

const KINDS = choices("dingtalk", "feishu", "wecom", "slack", "webhook");
const UNSIGNED = ["wecom", "slack"];

function edit(onSaved, current = { runbooks: [], owners: [], enabled: true }) {
  const kept = current.id && t("unchanged if left blank");
  const fields = [
    field(t("Name"), "name", { value: current.name, required: true }),
    field(t("Service"), "kind", select(null, KINDS, current.kind)),
    field("URL", "url", { type: "url", required: !current.id, placeholder: kept }, t("Once saved, it is never shown.")),
    field(t("Signing secret"), "secret", { type: "password", autocomplete: "new-password", placeholder: kept }),
    field(t("Runbooks"), "runbooks", { value: current.runbooks.join(", ") }, t("Separated by commas. Blank for all.")),
    field(t("Owners"), "owners", { value: current.owners.join(", ") }, t("Separated by commas. Blank for all.")),
    h(
      ".stack.tight",
      checkbox(t("Also failures, and causes that no destination owns"), "default", current.default),
      checkbox(t("After every run, not only when something changes"), "every_run", current.every_run),
      checkbox(t("Enabled"), "enabled", current.enabled),
    ),
  ];
  openForm(current.id ? t("Edit") : t("New destination"), fields, t("Save"), async (values) => {
    const { name, kind, url, secret } = values;
    const body = { ...(UNSIGNED.includes(kind) && { secret: null }), ...given({ name, kind, url, secret }) };
    // A list that wasn't touched is sent as it was: a name in it may hold a comma.
    for (const list of ["runbooks", "owners"]) {
      body[list] = values[list] === current[list].join(", ") ? current[list] : listOf(values[list]);
    }
    for (const flag of ["default", "every_run", "enabled"]) body[flag] = flag in values;
    await (current.id ? patch(path`/destinations/${current.id}`, body) : post("/destinations", body));
    onSaved();
  });
}

function destinationList(log) {
  async function test({ id }) {
    const { state, error } = await post(path`/destinations/${id}/test?language=${language}`);
    if (state === "sent") toast("good", t("The test message was delivered."));
    else toast(error ? "bad" : "warn", told(error) ?? t("The test message waits for the service's rate limit."));
    log.restart();
  }
  const erase = ({ id, name }) =>
    openConfirmation(name, t("Messages that wait for it are given up."), t("Delete"), () =>
      remove(path`/destinations/${id}`).then(list.reload),
    );
  const all = (names) => (names.length ? chips(names) : h("span.muted", t("All")));
  const columns = [
    { title: t("Name"), class: "key", cell: (each) => h("b", each.name) },
    { title: t("Service"), class: "nowrap", cell: (each) => label(each.kind) },
    { title: t("Status"), cell: (each) => badge(each.enabled ? "enabled" : "paused") },
    { title: t("Runbooks"), class: "wide", cell: (each) => all(each.runbooks) },
    {
      title: t("Owners"),
      class: "wide",
      cell: (each) => all([...each.owners, ...(each.default ? [t("the rest")] : [])]),
    },
    {
      title: "",
      class: "number",
      cell: (each) => [
        button(t("Send a test"), () => test(each), "quiet"),
        button(t("Edit"), () => edit(list.reload, each), "quiet"),
        button(t("Delete"), () => erase(each), "quiet"),
      ],
    },
  ];
  const list = region(async () => {
    const { items } = await get("/destinations");
    return items.length
      ? table(columns, items, { stacked: true })
      : empty(t("Nobody is notified yet"), t("Add a chat bot or a webhook."));
  });
  return list;
}

export default function (main) {
  const retry = ({ id }) => post(path`/deliveries/${id}/retry`).then(log.reload);
  const columns = [
    { title: t("Created"), class: "muted", cell: (each) => time(each.created_at) },
    { title: t("Destination"), class: "key", cell: (each) => each.destination_name },
    { title: t("Message"), cell: (each) => [label(each.event), " ", each.run && runLink(each.run, each.runbook)] },
    { title: t("Status"), cell: (each) => [badge(each.state), h("p.muted.small.text", told(each.error))] },
    { title: t("Attempts"), class: "number", cell: (each) => each.attempts },
    may("admin") && { title: "", cell: (each) => each.state === "failed" && button(t("Try again"), () => retry(each)) },
  ];
  const none = () => empty(t("No messages yet"), t("Schedules and alerts send one when something changes."));
  const log = serverTable("/deliveries", () => ({}), columns, none);
  const list = may("admin") ? destinationList(log) : empty("", t("Only an admin sees and changes destinations."));
  const create = may("admin") && button(t("New destination"), () => edit(list.reload), "primary");
  fill(
    main,
    heading(t("Destinations"), t("Who hears of a change."), create),
    h(".card", list),
    card(t("Delivery log"), {}, log),
  );
}
