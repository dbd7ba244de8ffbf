// A slider for each number in the text. Moving one edits the text.
import { fill, h } from "../../lib/dom.js";
import { t } from "../../lib/page.js";

/** It stays the same when the number, or the text before it, changes. */
function identified(thresholds) {
  const counts = new Map();
  return thresholds.map((each) => {
    const name = each.line ? `${each.name} ·` : each.name;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return { ...each, id: `${name}${counts.get(name)}` };
  });
}

/** The server counts characters, where a string here counts UTF-16 units. */
export function moved(text, thresholds, id, value) {
  const found = identified(thresholds).find((each) => each.id === id);
  if (!found) return text;
  const letters = [...text];
  const written = value.toLocaleString("en", { useGrouping: false, maximumFractionDigits: 12 });
  return [...letters.slice(0, found.start), found.before, written, found.after, ...letters.slice(found.end)].join("");
}

function slider({ id, name, line, value, unit }, onMove) {
  const size = Math.abs(value) || 1;
  const step = Math.max(10 ** Math.floor(Math.log10(size) - 1), Number.isInteger(value) && size >= 10 ? 1 : 0);
  const title = line ? `${line}: ${name}` : name;
  const range = h("input", {
    type: "range",
    min: value < 0 ? -3 * size : 0,
    max: value < 0 ? 0 : unit === "%" ? Math.max(100, value) : 3 * size,
    step,
    value,
    "aria-label": title,
  });
  const exact = h("input", {
    type: "number",
    step: "any",
    value,
    "aria-label": t("Value of {name}", { name: title }),
  });
  range.oninput = () => (exact.value = range.value);
  exact.oninput = () => (range.value = exact.value);
  range.onchange = exact.onchange = () => exact.value && exact.validity.valid && onMove(id, Number(exact.value));
  const element = h(".threshold", h("code.text", title), range, h("span.nowrap", exact, ` ${unit}`));
  return Object.assign(element, { isAt: (other) => Number(exact.value) === other });
}

export function thresholdList(onMove) {
  const element = h(".stack.tight");
  let sliders = new Map();
  element.show = (thresholds) => {
    const now = identified(thresholds);
    // One that is being dragged must stay in the document.
    const kept = (each) =>
      (sliders.get(each.id)?.isAt(each.value) || sliders.get(each.id)?.contains(document.activeElement)) &&
      sliders.get(each.id);
    if (now.length === sliders.size && now.every(kept)) return;
    sliders = new Map(now.map((each) => [each.id, kept(each) || slider(each, onMove)]));
    fill(element, [...sliders.values()]);
  };
  return element;
}
