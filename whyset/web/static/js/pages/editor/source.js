// A plain text field, so that undo, input methods and screen readers work, over numbered lines that show lint.
import { fill, h } from "../../lib/dom.js";
import { t } from "../../lib/page.js";

export function sourceField(text, { readonly, oninput }) {
  const lines = h(".lines", { "aria-hidden": "true" });
  const attributes = { "aria-label": t("Runbook text"), placeholder: t("Paste your rules here."), readonly };
  const input = h("textarea", { ...attributes, spellcheck: "false", autocapitalize: "off" });

  function draw() {
    const [written, drawn] = [input.value.split("\n"), [...lines.children]];
    if (written.length !== drawn.length)
      return fill(
        lines,
        written.map((line) => h("div", line)),
      );
    written.forEach((line, index) => drawn[index].textContent === line || fill(drawn[index], line));
  }

  function set(value) {
    if (input.value !== value) input.value = value;
    draw();
  }

  function mark(problems) {
    for (const line of lines.querySelectorAll("[class]")) line.removeAttribute("class");
    for (const { line, severity, file } of problems) {
      const marked = !file && lines.children[line - 1];
      if (marked && marked.className !== "bad") marked.className = severity === "error" ? "bad" : "warn";
    }
  }

  function goTo(number) {
    const written = input.value.split("\n");
    const start = written.slice(0, number - 1).reduce((length, line) => length + line.length + 1, 0);
    input.focus({ preventScroll: true });
    input.setSelectionRange(start, start + (written[number - 1]?.length ?? 0));
    lines.children[number - 1]?.scrollIntoView({ block: "center" });
  }

  input.oninput = () => {
    draw();
    oninput(input.value);
  };
  set(text);
  return { element: h(".source", h("div", lines, input)), set, mark, goTo };
}
