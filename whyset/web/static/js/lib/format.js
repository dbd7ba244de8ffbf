// Times are shown in the browser's zone. Hovering over one gives it in full, with that zone.
import { h } from "./dom.js";
import { language } from "./page.js";

const locale = language === "zh" ? "zh-CN" : "en-GB";
const formatter = (options) => {
  const format = new Intl.DateTimeFormat(locale, options);
  return (moment) => format.format(new Date(moment));
};
const CLOCK = { hour: "2-digit", minute: "2-digit" };
const DAY = { month: "short", day: "numeric" };
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];
const relative = new Intl.RelativeTimeFormat(locale, { numeric: "auto", style: "short" });
const inFull = formatter({ dateStyle: "medium", timeStyle: "long" });
const numbers = new Intl.NumberFormat(locale, { maximumFractionDigits: 2 });

export const clock = formatter(CLOCK);
export const day = formatter(DAY);
export const dayAndClock = formatter({ ...DAY, ...CLOCK });
export const zoned = formatter({ ...DAY, ...CLOCK, timeZoneName: "short" });
export const number = (value) => (value == null ? "–" : numbers.format(value));
export const percent = (share) => (share == null ? "–" : `${Math.round(share * 100)}%`);
export const duration = (seconds) => (seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`);
export const short = (version) => version?.slice(0, 8) ?? "–";
export const some = (items, most = 8) => items.slice(0, most).join(", ") + (items.length > most ? ", …" : "");

const stamp = (moment, text) => h("time", { datetime: moment, title: inFull(moment) }, text);
export const time = (moment) => (moment ? stamp(moment, dayAndClock(moment)) : "–");
export const period = (start, end) =>
  stamp(end, `${dayAndClock(start)} – ${day(start) === day(end) ? clock(end) : dayAndClock(end)}`);

export function ago(moment) {
  if (!moment) return "–";
  const seconds = (new Date(moment) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? UNITS.at(-1);
  return stamp(moment, relative.format(Math.trunc(seconds / size), unit));
}

/** Of an incident, which may still be open. */
export function lasted({ start, end }) {
  const seconds = (new Date(end ?? Date.now()) - new Date(start)) / 1000;
  const [unit, size] = UNITS.find(([, size]) => seconds >= 2 * size) ?? UNITS.at(-1);
  return new Intl.NumberFormat(locale, { style: "unit", unit }).format(Math.round(seconds / size));
}

export const runbookOf = (run) => (run.variant ? `${run.runbook}@${run.variant}` : run.runbook);
