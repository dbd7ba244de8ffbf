// Times are shown in the browser's zone, which each names, and with the year unless it is this one.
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

const withYear = (options) => {
  const [plain, dated] = [formatter(options), formatter({ ...options, year: "numeric" })];
  return (moment) => (new Date(moment).getFullYear() === new Date().getFullYear() ? plain : dated)(moment);
};
const zones = new Intl.DateTimeFormat(locale, { timeZoneName: "short" });
const figures = new Intl.NumberFormat(locale, { notation: "compact", maximumSignificantDigits: 4 });
const dayAndClock = withYear({ ...DAY, ...CLOCK });

export const zoneName = zones.resolvedOptions().timeZone;
export const zone = (moment = Date.now()) =>
  zones.formatToParts(new Date(moment)).find((part) => part.type === "timeZoneName").value;
/** These two are for an axis, whose chart names the zone. */
export const [clock, day] = [formatter(CLOCK), withYear(DAY)];
export const zoned = (moment) => `${dayAndClock(moment)} ${zone(moment)}`;
export const figure = (value) => figures.format(value);
export const number = (value) => (value == null ? "–" : numbers.format(value));
export const percent = (share) => (share == null ? "–" : `${Math.round(share * 100)}%`);
const inUnit = (value, unit, more) => new Intl.NumberFormat(locale, { style: "unit", unit, ...more }).format(value);
export const duration = (seconds) =>
  seconds < 1
    ? inUnit(Math.round(seconds * 1000), "millisecond")
    : inUnit(seconds, "second", { maximumFractionDigits: 1 });
export const short = (version) => version?.slice(0, 8) ?? "–";
export const some = (items, most = 8) => items.slice(0, most).join(", ") + (items.length > most ? ", …" : "");

const stamp = (moment, text) => h("time", { datetime: moment, title: inFull(moment) }, text);
export const time = (moment) => (moment ? stamp(moment, zoned(moment)) : "–");
export function periodText(start, end) {
  if (zone(start) !== zone(end)) return `${zoned(start)} – ${zoned(end)}`;
  return `${dayAndClock(start)} – ${day(start) === day(end) ? clock(end) : dayAndClock(end)} ${zone(end)}`;
}
export const period = (start, end) => stamp(end, periodText(start, end));

export function ago(moment) {
  if (!moment) return "–";
  const seconds = (new Date(moment) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? UNITS.at(-1);
  return stamp(moment, relative.format((seconds > 0 ? Math.round : Math.trunc)(seconds / size), unit));
}

export function length(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds >= 2 * size) ?? UNITS.at(-1);
  return inUnit(Math.round(seconds / size), unit);
}

/** Of an incident, which may still be open. */
export const lasted = ({ start, end }) => length((new Date(end ?? Date.now()) - new Date(start)) / 1000);

export const runbookOf = (run) => (run.variant ? `${run.runbook}@${run.variant}` : run.runbook);
