// Where the editor's text comes from: the server, or this browser's copy of an unsaved edit.
import { get, path } from "../../lib/api.js";
import { toast } from "../../lib/feedback.js";
import { subject, t, visitor } from "../../lib/page.js";

export const isVariant = subject.includes("@");

const STARTER = `---
name: my-runbook
key: pop
window: 15m
---
## Tags

### Alerting
\`\`\`sql
SELECT DISTINCT pop FROM drops
WHERE ts >= {start:DateTime('UTC')} AND ts < {end:DateTime('UTC')}
\`\`\`

### Maintenance
\`\`\`sql
SELECT pop, ticket FROM tickets
\`\`\`

## Rules

A: every POP in Alerting ∩ Maintenance → Planned work
B: every POP in Alerting - assigned_A → Needs manual review
`;

// A text field holds only line feeds.
const typed = (saved) => ({ ...saved, text: saved.text.replace(/\r\n?/g, "\n") });

export async function fetchSaved() {
  if (!subject) return { text: STARTER, version: null };
  try {
    return typed(await get(path`/runbooks/${subject}`));
  } catch (error) {
    if (error.status !== 404 || !isVariant) throw error;
    await get(path`/runbooks/${subject.split("@")[0]}`);
    return { text: "", version: null };
  }
}

const place = `whyset.unsaved/${visitor.name}/${subject}`;

export const unsaved = {
  read() {
    try {
      return JSON.parse(localStorage.getItem(place));
    } catch {
      return null;
    }
  },
  write(edit) {
    try {
      if (edit) localStorage.setItem(place, JSON.stringify(edit));
      else localStorage.removeItem(place);
    } catch {
      if (!window.onbeforeunload) toast("warn", t("This browser can't keep your text. Save it before you leave."));
      window.onbeforeunload = (event) => event.preventDefault();
    }
  },
};
