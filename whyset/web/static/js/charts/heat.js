// One dimension against another. A cell's colour is the share of its keys that are wrong, and its number their count.
import { svg } from "../lib/dom.js";
import { t } from "../lib/page.js";
import { clipped, legend, pressable, ranked, responsive, textWidth } from "./canvas.js";

const [ROW, NARROWEST_COLUMN, MOST_ROWS, LONGEST_LABEL] = [24, 24, 12, 96];

export function heatMap({ cells, rows: rowName, columns: columnName }, onPick) {
  const worstFirst = (side) => {
    const sizes = new Map(ranked(cells.map((cell) => [cell[side], cell.total])));
    const wrong = ranked(cells.map((cell) => [cell[side], cell.keys.length]));
    return wrong.sort((a, b) => b[1] - a[1] || sizes.get(b[0]) - sizes.get(a[0])).map(([name]) => name);
  };
  const [allRows, allColumns] = [worstFirst("row"), worstFirst("column")];
  const widest = (names) => Math.min(LONGEST_LABEL, Math.max(...names.map((name) => textWidth(name, 11))));

  function draw(width) {
    const left = widest(allRows.slice(0, MOST_ROWS)) + 12;
    const columns = allColumns.slice(0, Math.floor((width - left - 20) / NARROWEST_COLUMN));
    const filled = new Set(cells.filter((cell) => columns.includes(cell.column)).map((cell) => cell.row));
    const rows = allRows.filter((name) => filled.has(name)).slice(0, MOST_ROWS);
    const step = Math.min(72, (width - left - 20) / columns.length);
    const isSlanted = widest(columns) > step - 4;
    const top = isSlanted ? widest(columns) * 0.77 + 16 : 20;
    const isCut = rows.length < allRows.length || columns.length < allColumns.length;
    const bottom = top + rows.length * ROW;
    const counts = { rows: `${rows.length}/${allRows.length}`, columns: `${columns.length}/${allColumns.length}` };

    const vacant = (x, y) => svg("rect.vacant", { x: x + 0.5, y: y + 0.5, width: step - 3, height: ROW - 3, rx: 3 });

    function square(cell) {
      const [column, row, wrong] = [columns.indexOf(cell.column), rows.indexOf(cell.row), cell.keys.length];
      if (column < 0 || row < 0) return null;
      const [x, y] = [left + column * step, top + row * ROW];
      const name = `${cell.row} · ${cell.column}: ${t("{wrong} of {total} wrong", { wrong, total: cell.total })}`;
      return svg(
        "g",
        { class: `heat-${Math.ceil((4 * wrong) / cell.total)}`, ...(wrong && pressable(name, () => onPick(cell))) },
        svg("title", name),
        svg("rect.mark", { x, y, width: step - 2, height: ROW - 2, rx: 3 }),
        wrong > 0 && svg("text.count", { x: x + step / 2 - 1, y: y + 15, "text-anchor": "middle" }, wrong),
      );
    }

    return svg(
      "svg",
      { width, height: bottom + (isCut ? 18 : 0), role: "group", "aria-label": `${rowName} × ${columnName}` },
      rows.map((name, index) =>
        svg("text", { x: left - 8, y: top + index * ROW + 15, "text-anchor": "end" }, clipped(name, LONGEST_LABEL, 11)),
      ),
      columns.map((name, index) => {
        const transform = `translate(${left + (index + 0.5) * step} ${top - 6}) rotate(${isSlanted ? -50 : 0})`;
        return svg("text", { transform, "text-anchor": !isSlanted && "middle" }, clipped(name, LONGEST_LABEL, 11));
      }),
      rows.map((_, row) => columns.map((_, column) => vacant(left + column * step, top + row * ROW))),
      cells.map(square),
      isCut && svg("text", { x: left, y: bottom + 13 }, t("Only the worst are shown: {rows} × {columns}", counts)),
    );
  }

  const shares = [1, 2, 3, 4].map((level) => [`heat-${level}`, `≤ ${level * 25}%`]);
  return [responsive(draw), legend([["heat-0", t("None wrong")], ...shares])];
}
