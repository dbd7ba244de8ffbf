import { told } from "./messages.js";
import { t, visitor } from "./page.js";

export class ApiError extends Error {
  constructor(status, { error, fields = [], problems = [] }) {
    super(told(error));
    Object.assign(this, { status, fields, problems });
  }
}

/** Resolves to a successful response. An ended session goes to the sign-in page, and comes back here. */
export async function send(address, { method = "GET", body, signal } = {}) {
  const headers = { "X-CSRF-Token": visitor.csrf ?? "", ...(body && { "Content-Type": "application/json" }) };
  const response = await fetch(address, { method, headers, signal, body: body && JSON.stringify(body) }).catch(() => {
    throw new ApiError(0, { error: t("The server can't be reached. Check the network, and that whyset is running.") });
  });
  if (response.ok) return response;
  if (response.status === 401 && visitor.name) {
    location.assign(`/signin?${new URLSearchParams({ next: location.pathname + location.search })}`);
  }
  const fallback = { error: t("The server answered with status {status}.", { status: response.status }) };
  throw new ApiError(response.status, { ...fallback, ...(await response.json().catch(() => ({}))) });
}

/** The console's own routes are not part of the API, and stand outside its prefix. */
async function call(method, address, body) {
  const response = await send(address.startsWith("/console/") ? address : `/api/v1${address}`, { method, body });
  return response.status === 204 ? null : response.json();
}

/** Without the entries that were left blank. */
export const given = (values) =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== "" && value != null));

export const get = (address, query = {}) => call("GET", `${address}?${new URLSearchParams(given(query))}`);
export const post = (address, body) => call("POST", address, body);
export const put = (address, body) => call("PUT", address, body);
export const patch = (address, body) => call("PATCH", address, body);
export const remove = (address) => call("DELETE", address);

/** A template tag that escapes its values for a path or a query. */
export const path = (strings, ...values) => String.raw({ raw: strings }, ...values.map(encodeURIComponent));
