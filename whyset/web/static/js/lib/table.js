// A column is {title, cell(row), class, order(row)}. With `order` it can be sorted by.
import { get } from "./api.js";
import { h, refill } from "./dom.js";
import { region } from "./feedback.js";
import { remember, remembered, t } from "./page.js";

const collator = new Intl.Collator(undefined, { numeric: true });
const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);

const plainHeader = (column) => h("th", { class: column.class }, column.title);

/** On a phone, each row of a `stacked` table becomes a block, with every cell under its title. */
export function table(columns, rows, { header = plainHeader, stacked = false } = {}) {
  const shown = columns.filter(Boolean);
  const cell = (row) => (column) =>
    h("td", { class: column.class, "data-title": stacked && column.title }, [column.cell(row)]);
  const line = (row) => h("tr", shown.map(cell(row)));
  return h(
    ".scroll",
    h("table", { class: stacked && "stacked" }, h("thead", h("tr", shown.map(header))), h("tbody", rows.map(line))),
  );
}

function pager(text, onPrevious, onNext) {
  const step = (title, onclick) => h("button.quiet", { disabled: !onclick, onclick }, title);
  const steps = h(".row", step(t("Previous"), onPrevious), step(t("Next"), onNext));
  return h(".row.foot", h("span.muted.small", text), steps);
}

/**
 * Holds any number of rows, and puts one page of them in the document. `.show(rows)` replaces them. With a `name`, it
 * comes back with the page and the order that it had.
 */
export function pagedTable(columns, initial, { size = 50, none, name, stacked } = {}) {
  const element = h("div");
  let { page = 0, column = -1, direction = 1 } = (name && remembered(name)) || {};
  let [rows, sorted] = [initial, columns[column]];

  function header(column) {
    const onclick = () => {
      direction = sorted === column ? -direction : column.class?.includes("number") ? -1 : 1;
      [sorted, page] = [column, 0];
      draw();
    };
    const state = sorted === column && (direction > 0 ? "ascending" : "descending");
    const title = column.order ? h("button.link", { onclick }, column.title) : column.title;
    return h("th", { class: column.class, "aria-sort": state }, title);
  }

  function draw() {
    if (!rows.length) return refill(element, none);
    const ordered = sorted ? [...rows].sort((a, b) => direction * compare(sorted.order(a), sorted.order(b))) : rows;
    page = Math.min(page, Math.ceil(rows.length / size) - 1);
    const now = { page, column: columns.indexOf(sorted), direction };
    if (name && JSON.stringify(now) !== JSON.stringify(remembered(name))) remember(name, now);
    const [first, last] = [page * size, Math.min(rows.length, (page + 1) * size)];
    const turn = (by) => () => {
      page += by;
      draw();
    };
    const text = t("{first}–{last} of {total}", { first: first + 1, last, total: rows.length });
    const foot = rows.length > size && pager(text, page > 0 && turn(-1), last < rows.length && turn(1));
    refill(element, table(columns, ordered.slice(first, last), { header, stacked }), foot);
  }

  element.show = (others, { keepPage = false } = {}) => {
    [rows, page] = [others, keepPage ? page : 0];
    draw();
  };
  draw();
  return element;
}

/** A listing that the server pages. `.restart()` is for when `query()` has changed. */
export function serverTable(address, query, columns, none, seconds = 5) {
  let cursors = remembered(address) ?? [];
  const go = (others) => {
    remember(address, (cursors = others));
    element.reload();
  };
  const element = region(async () => {
    const { items, next } = await get(address, { ...query(), after: cursors.at(-1) });
    if (!items.length && !cursors.length) return none();
    const back = cursors.length > 0 && (() => go(cursors.slice(0, -1)));
    const on = next && (() => go([...cursors, next]));
    return [
      table(columns, items, { stacked: true }),
      (back || on) && pager(t("Page {page}", { page: cursors.length + 1 }), back, on),
    ];
  }, seconds);
  element.restart = () => go([]);
  return element;
}
