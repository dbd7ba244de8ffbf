// What the charts share. They are drawn at the size they have, so that their text never scales.
import { h, refill } from "../lib/dom.js";

/** Calls `draw(width)` once the element is laid out, and again when its width changes. */
export function responsive(draw, narrowest = 300) {
  const element = h(".chart");
  let drawnAt = 0;
  const observer = new ResizeObserver(() => {
    const width = Math.max(narrowest, element.clientWidth);
    if (!element.isConnected) observer.disconnect();
    else if (width !== drawnAt) refill(element, draw((drawnAt = width)));
  });
  observer.observe(element);
  return element;
}

const ruler = document.createElement("canvas").getContext("2d");

export function textWidth(text, size = 12) {
  ruler.font = `${size}px ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

export function clipped(text, width, size = 12) {
  if (textWidth(text, size) <= width) return text;
  const letters = [...text].slice(0, 80);
  while (letters.length && textWidth(`${letters.join("")}…`, size) > width) letters.pop();
  return `${letters.join("")}…`;
}

export const legend = (entries) =>
  h(
    ".legend",
    entries.map(([series, text]) => h("span", { class: series }, h("i"), text)),
  );

/** The attributes that make an SVG shape a button. */
export const pressable = (name, onclick) => ({
  role: "button",
  tabindex: 0,
  "aria-label": name,
  onclick,
  onkeydown: (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onclick();
  },
});

export const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** The totals of [name, amount] pairs, as such pairs, the largest first. */
export function ranked(pairs) {
  const totals = new Map();
  for (const [name, amount] of pairs) totals.set(name, (totals.get(name) ?? 0) + amount);
  return [...totals].sort((a, b) => b[1] - a[1]);
}

const TICK_MINUTES = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 2880];

/** At most so many times, in milliseconds, that are round on the visitor's clock. */
export function ticksBetween(start, end, most) {
  const step = 60000 * (TICK_MINUTES.find((each) => each * 60000 * most >= end - start) ?? TICK_MINUTES.at(-1));
  const offset = new Date(end).getTimezoneOffset() * 60000;
  const ticks = [];
  for (let at = Math.ceil((start - offset) / step) * step + offset; at < end; at += step) ticks.push(at);
  return ticks;
}
