// A Sankey picture: the alerting keys on the left, sets between, causes on the right.
import { svg } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { t } from "../lib/page.js";
import { clipped, legend, pressable, responsive, sum, textWidth } from "./canvas.js";

const [BAR, GAP, LINE, CAPTION, BANDS, HEIGHT] = [6, 5, 15, 22, 180, 290];
const STYLES = { main: "series-other", set: "series-other", cause: "series-0" };
const styleOf = (node) => STYLES[node.kind] ?? "series-manual";
const isEnd = (node) => node.kind !== "main" && node.kind !== "set";

export const nameOf = (node) => ({ open: t("Undecided"), none: t("No cause") })[node.kind] ?? node.name;

/** Gives each node a column, a place and a height, and each link the places of its two ends. */
function layOut(flow) {
  const nodes = new Map(flow.nodes.map((node) => [node.id, { ...node, into: [], from: [] }]));
  for (const each of flow.links) {
    const link = { ...each, source: nodes.get(each.source), target: nodes.get(each.target) };
    link.source.from.push(link);
    link.target.into.push(link);
  }
  // Depth first, so that a set's causes lie together and few bands cross.
  const ordered = new Set();
  (function visit(node, depth) {
    node.depth = depth;
    ordered.add(node);
    const targets = node.from.map((link) => link.target).sort((a, b) => isEnd(a) - isEnd(b) || b.keys - a.keys);
    for (const target of targets) if (!ordered.has(target)) visit(target, depth + 1);
  })(nodes.get("main"), 0);

  const [ends, inner] = [[...ordered].filter(isEnd), [...ordered].filter((node) => !isEnd(node))];
  const last = Math.max(...inner.map((node) => node.depth)) + 1;
  const keysOn = (links) => sum(links.map((link) => link.keys));
  const load = (node) => Math.max(keysOn(node.into), keysOn(node.from));
  const scale = Math.min(24, BANDS / Math.max(sum(ends.map(load)), ...inner.map(load)));
  const thickness = (link) => Math.max(1, link.keys * scale);
  for (const node of ordered) node.height = Math.max(sum(node.into.map(thickness)), sum(node.from.map(thickness)));

  // With few causes they are spread out, to stand as tall as the sets and their captions.
  const spare = HEIGHT - CAPTION - sum(ends.map((node) => Math.max(node.height, LINE)));
  const gap = Math.min(4 * GAP, Math.max(GAP, spare / ends.length));
  let height = CAPTION;
  for (const node of ends) {
    const room = Math.max(node.height, LINE);
    Object.assign(node, { depth: last, y: height + (room - node.height) / 2 });
    height += room + gap;
  }
  for (let depth = last - 1; depth >= 0; depth--) {
    let free = CAPTION;
    for (const node of inner.filter((each) => each.depth === depth)) {
      const pull = sum(node.from.map(({ target, keys }) => keys * (target.y + target.height / 2))) / keysOn(node.from);
      node.y = Math.max(free, (pull || 0) - node.height / 2);
      free = node.y + node.height + CAPTION + GAP;
      height = Math.max(height, node.y + node.height + GAP);
    }
  }
  for (const node of ordered) {
    for (const [links, other, end] of [
      [node.from, "target", "y0"],
      [node.into, "source", "y1"],
    ]) {
      let y = node.y + (node.height - sum(links.map(thickness))) / 2;
      for (const link of links.sort((a, b) => a[other].y - b[other].y)) {
        Object.assign(link, { [end]: y, thickness: thickness(link) });
        y += link.thickness;
      }
    }
  }
  return { nodes: [...ordered], ends, last, height };
}

export function flowChart(flow, onPick) {
  const { nodes, ends, last, height } = layOut(flow);

  function draw(width) {
    const labels = Math.min(width * 0.42, 18 + Math.max(...ends.map((n) => textWidth(`${nameOf(n)}  ${n.keys},`))));
    const step = (width - labels - BAR) / last;

    function band({ source, target, y0, y1, thickness, keys }) {
      const [x0, x1] = [source.depth * step + BAR, target.depth * step];
      // It bends early and then runs level, to pass beside the sets in between.
      const bent = x0 + step - BAR;
      const [middle, low0, low1] = [(x0 + bent) / 2, y0 + thickness, y1 + thickness];
      const d =
        `M${x0},${y0}C${middle},${y0} ${middle},${y1} ${bent},${y1}H${x1}V${low1}H${bent}` +
        `C${middle},${low1} ${middle},${low0} ${x0},${low0}Z`;
      return svg(
        "path.band",
        { d, class: styleOf(target) },
        svg("title", `${nameOf(source)} → ${nameOf(target)}: ${keys}`),
      );
    }

    function bar(node) {
      const [x, amount] = [node.depth * step, number(node.keys)];
      const place = isEnd(node) ? { x: x + BAR + 6, y: node.y + node.height / 2 + 4 } : { x, y: node.y - 6 };
      const name = clipped(nameOf(node), (isEnd(node) ? labels : step) - textWidth(amount) - 14);
      return svg(
        "g",
        pressable(`${nameOf(node)}: ${amount}`, () => onPick(node)),
        svg("title", nameOf(node)),
        svg("rect.mark", { class: styleOf(node), x, y: node.y, width: BAR, height: Math.max(2, node.height), rx: 1.5 }),
        svg("text", place, name, svg("tspan.amount", { dx: 6 }, amount)),
      );
    }

    const bands = nodes.flatMap((node) => node.from).map(band);
    return svg(
      "svg.flow",
      { width, height, role: "group", "aria-label": t("From keys to causes") },
      bands,
      nodes.map(bar),
    );
  }

  const entries = [
    ["series-other", t("Set")],
    ["series-0", t("Cause")],
    ["series-manual", t("Needs a person")],
  ];
  return [responsive(draw, 160 + 90 * last), legend(entries)];
}
