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
-- Made-up rows. Query your own table, and keep to the window:
-- ts >= {start:DateTime('UTC')} AND ts < {end:DateTime('UTC')}
SELECT * FROM values(('a', '7% errors'), ('b', '9% errors'))
\`\`\`

### Maintenance
\`\`\`sql
SELECT 'b', 'CHG-1'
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

/** The text with another wording for a sentence that begins on this line. Prose may have been wrapped. */
export function reworded(text, { line, written }, wording) {
  const start = text.split("\n", line - 1).reduce((length, each) => length + each.length + 1, 0);
  const words = written.split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const sentence = new RegExp(words.join("\\s*"));
  if (!sentence.test(text.slice(start)))
    throw new Error(t("That sentence isn't written like this. Edit it in the text."));
  return text.slice(0, start) + text.slice(start).replace(sentence, () => wording);
}

const place = `whyset.unsaved/${visitor.name}/${subject}`;
// Each tab has an entry of its own, so that none can erase another's.
const own = `${place}#${Math.random().toString(36).slice(2)}`;
let current = null;

export const unsaved = {
  /** Takes over what this tab held before a reload, or else the newest entry. A tab that is open writes its own back. */
  read() {
    try {
      const entries = Object.keys(localStorage)
        .filter((name) => name === place || name.startsWith(`${place}#`))
        .map((name) => ({ name, ...JSON.parse(localStorage.getItem(name)) }))
        .sort((a, b) => (b.at ?? 0) - (a.at ?? 0));
      const found = entries.find(({ name }) => name === sessionStorage.getItem(place)) ?? entries[0];
      if (!found) return null;
      const { name, at, ...edit } = found;
      if (unsaved.write(edit)) localStorage.removeItem(name);
      return current;
    } catch {
      return null;
    }
  },
  write(edit) {
    current = edit;
    try {
      if (edit) localStorage.setItem(own, JSON.stringify({ ...edit, at: Date.now() }));
      else localStorage.removeItem(own);
      sessionStorage.setItem(place, own);
      return true;
    } catch {
      if (!window.onbeforeunload) toast("warn", t("This browser can't keep your text. Save it before you leave."));
      window.onbeforeunload = (event) => event.preventDefault();
      return false;
    }
  },
};

window.addEventListener(
  "storage",
  ({ key, newValue }) => key === own && !newValue && current && unsaved.write(current),
);
