// A run's or a schedule's filters as people type them: `isp=移动,联通; province!=广东`.
import { field } from "./dialog.js";
import { t } from "./page.js";

export const listOf = (text) =>
  text
    .split(/[,，、]/)
    .map((each) => each.trim())
    .filter(Boolean);

export function parseFilters(text) {
  const filters = { where: {}, exclude: {} };
  for (const part of text.split(/[;；]/).filter((each) => each.trim())) {
    const [, name, sign, values] = part.match(/^\s*([^=＝!！≠]+?)\s*([!！]?[=＝]|≠)(.+)$/) ?? [];
    if (!name) throw new Error(t("Write the filter “{part}” as name=value.", { part: part.trim() }));
    const side = /^[=＝]$/.test(sign) ? filters.where : filters.exclude;
    side[name] = [...(side[name] ?? []), ...listOf(values)];
  }
  return filters;
}

function printFilters({ where = {}, exclude = {} }) {
  const parts = (filters, sign) => Object.entries(filters).map(([name, values]) => name + sign + [values].flat());
  return [...parts(where, "="), ...parts(exclude, "!=")].join("; ");
}

export const filtersField = (current = {}) =>
  field(t("Filters"), "filters", { value: printFilters(current) }, t("Optional, such as isp=A,B; province!=C"));

/** `limit=5; isp=A,B` gives each parameter its text. */
export const parseParams = (text) =>
  Object.fromEntries(Object.entries(parseFilters(text).where).map(([name, values]) => [name, values.join(",")]));

export const paramsField = (current = {}) =>
  field(
    t("Parameters"),
    "params",
    { value: printFilters({ where: current }) },
    t("Optional, such as loss_pct=8; grace=10m"),
  );
