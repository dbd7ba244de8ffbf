// A drawer is part of the address. Back closes it, and a link, a reload or coming back opens it again.
import { openDialog } from "./dialog.js";
import { parameter, setParameter } from "./page.js";

/** `build(value)` gives {title, content}, or nothing for a value that it doesn't know. Returns `show(value)`. */
export function drawer(name, build) {
  let open = null;

  function follow() {
    const value = parameter(name);
    if (open?.value === value) return;
    const [before, built] = [open, value && build(value)];
    open = null;
    before?.dialog.close();
    if (!built) return;
    const own = { value, dialog: openDialog(built.title, built.content, { drawer: true, onclose: () => closed(own) }) };
    open = own;
  }

  function closed(which) {
    if (which !== open) return;
    open = null;
    if (history.state?.drawer === name) history.back();
    else setParameter(name, "");
  }

  function show(value) {
    if (!open) history.pushState({ ...history.state, drawer: name }, "");
    setParameter(name, value);
    follow();
  }

  addEventListener("popstate", follow);
  queueMicrotask(follow);
  return Object.assign(show, { close: () => open?.dialog.close() });
}
