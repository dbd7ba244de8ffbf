import { send } from "../lib/api.js";
import { parameter, t } from "../lib/page.js";

/** Only ever a page of this console. */
function destination() {
  try {
    const wanted = new URL(parameter("next") || "/", location.origin);
    return wanted.origin === location.origin ? wanted.href : "/";
  } catch {
    return "/";
  }
}

export default async function (main) {
  document.title = `${t("Sign in")} · whyset`;
  const [form, trouble] = [main.querySelector("form"), main.querySelector(".notice")];

  async function signIn(token) {
    try {
      await send("/signin", { method: "POST", body: { token } });
      location.replace(destination());
    } catch (error) {
      trouble.textContent = error.status === 401 ? t("That token is wrong, expired or revoked.") : error.message;
      trouble.hidden = false;
    }
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    signIn(form.elements.token.value);
  };
  form.querySelector("button").disabled = false;
  // A sign-in link carries its secret after the #, which no server or proxy sees.
  async function followLink() {
    const invitation = new URLSearchParams(location.hash.slice(1)).get("token");
    if (!invitation) return;
    history.replaceState(null, "", location.pathname + location.search);
    await signIn(invitation);
  }
  // Pasted into a tab that shows this page, it loads nothing.
  addEventListener("hashchange", followLink);
  await followLink();
}
