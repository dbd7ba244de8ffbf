// The report for a shift or a week. The server lays it out, as it does for the files.
import { timeline } from "../charts/timeline.js";
import { get, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { notice } from "../lib/feedback.js";
import { zone } from "../lib/format.js";
import { incidentLink } from "../lib/incidents.js";
import { told } from "../lib/messages.js";
import { language, subject, t } from "../lib/page.js";
import { card, heading } from "../lib/parts.js";
import { pagedTable } from "../lib/table.js";
import { downloads } from "./reports.js";

const TONES = { warning: "warn", good: "good" };

export default async function (main) {
  const { blocks, start, end, incidents } = await get(path`/console/reports/${subject}`, { language });
  const [title, runbooks, ...rest] = blocks;
  const byId = new Map(incidents.map((each) => [each.id, each]));

  function section(name, { headers, rows }) {
    const shown = (text, header) =>
      byId.has(text) ? incidentLink(byId.get(text), text) : header === t("Why") ? told(text) : text;
    const columns = headers.map((header, place) => ({
      title: header,
      cell: (row) => shown(row[place], header),
    }));
    const chart = name === t("Timeline") && h(".pad", timeline(incidents, +new Date(start), +new Date(end)));
    return card(name, { note: chart && zone() }, chart, pagedTable(columns, rows, { stacked: true }));
  }

  const show = (block, place) =>
    block.rows
      ? section(rest[place - 1].text, block)
      : block.tone && notice(TONES[block.tone] ?? "plain", null, block.text);
  fill(main, heading(title.text, runbooks.text, downloads(subject)), rest.map(show));
}
