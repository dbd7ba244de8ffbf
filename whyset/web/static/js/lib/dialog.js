// Dialogs are the browser's own, which trap the focus, close on Escape and give the focus back.
import { fill, h } from "./dom.js";
import { failure } from "./feedback.js";
import { t } from "./page.js";

const [DOUBLE_TAP_MS, FINGER_PIXELS] = [500, 40];
let closingTap = null;

// The second tap of a double tap would land on whatever the dialog had covered, such as Sign out.
addEventListener(
  "click",
  (event) => {
    const { dialog, timeStamp, clientX, clientY } = closingTap ?? {};
    const isNear = Math.hypot(event.clientX - clientX, event.clientY - clientY) < FINGER_PIXELS;
    if (dialog && !dialog.open && event.detail && isNear && event.timeStamp - timeStamp < DOUBLE_TAP_MS) {
      event.preventDefault();
      return event.stopPropagation();
    }
    const within = event.target.closest("dialog");
    closingTap = within && {
      dialog: within,
      timeStamp: event.timeStamp,
      clientX: event.clientX,
      clientY: event.clientY,
    };
  },
  { capture: true },
);

export function openDialog(title, content, { drawer = false, onclose } = {}) {
  const close = h("button.quiet", { "aria-label": t("Close"), onclick: () => dialog.close() }, "✕");
  const head = h(".head", h("h2", title), close);
  const dialog = h("dialog", { class: drawer && "drawer", "aria-label": title }, head, h(".stack", content));
  dialog.onclose = () => {
    dialog.remove();
    onclose?.();
  };
  // A stray click must not lose a half-filled form, so only a drawer closes on its backdrop.
  if (drawer) {
    dialog.onmousedown = ({ clientX }) =>
      void (dialog.onclick = clientX < dialog.offsetLeft ? () => dialog.close() : null);
  }
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function field(title, name, control = {}, hint = "") {
  const input = control instanceof Element ? control : h("input", { autocomplete: "off", ...control });
  input.name = name;
  return h("label.field", h("span", title), input, hint && h("span.muted.small", hint));
}

export const checkbox = (title, name, checked, value = "on") =>
  h("label.check", h("input", { type: "checkbox", name, checked, value }), title);

export const valuesOf = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]));

/** Stays open, with what was typed, until `submit(values, form)` succeeds. */
export function openForm(title, fields, verb, submit) {
  const trouble = h("div", { hidden: true });
  const confirm = h("button.primary", verb);
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, t("Cancel"));
  const form = h("form.stack", fields, trouble, h(".row.end", cancel, confirm));
  form.onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(valuesOf(form), form);
      dialog.close();
    } catch (error) {
      fill(trouble, failure(error)).hidden = false;
      const wrong = (error.fields ?? []).map((each) => each.field.split(".")[0]);
      for (const each of form.elements) each.setAttribute("aria-invalid", wrong.includes(each.name));
    } finally {
      confirm.disabled = false;
    }
  };
  const dialog = openDialog(title, form);
  form.elements[0].focus();
  return form;
}

export const openConfirmation = (title, text, verb, work) => openForm(title, h("p", text), verb, work);
