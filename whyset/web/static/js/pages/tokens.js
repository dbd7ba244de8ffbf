import { get, path, post, remove } from "../lib/api.js";
import { field, openConfirmation, openDialog, openForm } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { empty, notice, region } from "../lib/feedback.js";
import { ago, time } from "../lib/format.js";
import { badge, choices, label } from "../lib/labels.js";
import { may, t } from "../lib/page.js";
import { button, heading, select } from "../lib/parts.js";
import { table } from "../lib/table.js";

const stateOf = ({ revoked_at: revoked, expires_at: expiry }) =>
  revoked ? "revoked" : expiry && new Date(expiry) < Date.now() ? "expired" : "valid";

function create(onMade) {
  const roles = t("A viewer reads. An operator also runs and edits. An admin also manages tokens and destinations.");
  const fields = [
    field(t("Name"), "name", { required: true, maxlength: 32 }, t("Who will hold it. Records name them by this.")),
    field(t("Role"), "role", select(null, choices("viewer", "operator", "admin"), "operator"), roles),
    field(t("Days until it expires"), "days", { type: "number", min: 1, placeholder: t("never") }),
  ];
  openForm(t("New token"), fields, t("Create"), async ({ name, role, days }) => {
    const { token } = await post("/tokens", { name, role, days: days ? Number(days) : null });
    const secret = h("input.mono", { readonly: true, value: token, "aria-label": t("Token") });
    openDialog(name, [notice("warn", null, t("Copy it now. It is never shown again.")), secret]);
    secret.focus();
    secret.select();
    onMade();
  });
}

export default function (main) {
  const revoke = ({ id, name }) =>
    openConfirmation(name, t("It stops working at once, and whoever used it is signed out."), t("Revoke"), () =>
      remove(path`/tokens/${id}`).then(list.reload),
    );
  const columns = [
    { title: t("Name"), class: "key", cell: (token) => h("b", token.name) },
    { title: t("Role"), class: "nowrap", cell: (token) => label(token.role) },
    { title: t("Status"), cell: (token) => badge(stateOf(token)) },
    { title: t("Last used"), class: "wide muted", cell: (token) => ago(token.used_at) },
    { title: t("Expires"), class: "wide muted", cell: (token) => time(token.expires_at) },
    { title: t("Created"), class: "wide muted", cell: (token) => [time(token.created_at), " · ", token.created_by] },
    {
      title: "",
      class: "number",
      cell: (token) => stateOf(token) === "valid" && button(t("Revoke"), () => revoke(token), "quiet"),
    },
  ];
  const list = region(async () => {
    const { items } = await get("/tokens");
    return items.length
      ? table(columns, items)
      : empty(t("No tokens yet"), t("Give each person and program their own."));
  });
  const add = may("admin") && button(t("New token"), () => create(list.reload), "primary");
  fill(main, heading(t("Tokens"), t("For signing in here, and for the API."), add), h(".card", list));
}
