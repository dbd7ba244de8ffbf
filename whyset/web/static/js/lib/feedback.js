// Telling the visitor what is going on: loading, done, or wrong.
import { fill, h, refill } from "./dom.js";
import { t } from "./page.js";

export const notice = (tone, title, ...body) => h(".notice", { class: tone }, title && h("b", title), body);
export const empty = (title, ...advice) => h(".empty", h("b", title), advice);
export const loading = () => h("p.loading", t("Loading…"));

export function failure(error, retry) {
  const again = retry && h("p", h("button.link", { onclick: retry }, t("Try again")));
  return h(".notice.bad.failure", { role: "alert" }, h("p.text", error.message), again);
}

export function toast(tone, text) {
  const shown = notice(tone, null, text);
  // Behind a dialog it would be neither seen nor read out.
  const dialog = [...document.querySelectorAll("dialog[open] > .stack")].at(-1);
  (dialog ?? document.getElementById("toasts")).append(shown);
  shown.scrollIntoView({ block: "nearest" });
  setTimeout(() => shown.remove(), tone === "good" ? 5000 : 15000);
}

/** A button's handler, which ignores clicks while it works and reports its own failure. */
export const action = (work) => async (event) => {
  const button = event.currentTarget;
  if (button.hasAttribute("aria-busy")) return;
  button.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    toast("bad", error.message);
  } finally {
    button.removeAttribute("aria-busy");
  }
};

/**
 * An element that shows what `render` resolves to, again on `.reload()` and every so many seconds while the tab is
 * visible. When a refresh fails the last content stays, under a warning: it must never pass for current.
 */
export function region(render, seconds = 0, element = h("div")) {
  let latest = 0;
  let pending = 0;
  let warning = null;
  let hasContent = false;
  async function load(isRefresh) {
    const turn = ++latest;
    pending++;
    try {
      const content = await render();
      if (turn !== latest) return;
      refill(element, content);
      hasContent = true;
    } catch (error) {
      if (turn !== latest) return;
      warning?.remove();
      warning = failure(error, () => load(isRefresh));
      hasContent &&= isRefresh;
      if (hasContent) warning.prepend(h("b", t("What you see is out of date")));
      if (hasContent) element.prepend(warning);
      else fill(element, warning);
    } finally {
      pending--;
    }
  }
  const refresh = () => document.hidden || pending || load(true);
  if (seconds) {
    setInterval(refresh, seconds * 1000);
    document.addEventListener("visibilitychange", refresh);
  }
  element.reload = () => load(false);
  fill(element, loading());
  queueMicrotask(element.reload);
  return element;
}
