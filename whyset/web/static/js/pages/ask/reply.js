// One answer: its steps and its text as they stream in, then the whole of it with tables and any approval to give.
import { path, post } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { loading, notice } from "../../lib/feedback.js";
import { badge } from "../../lib/labels.js";
import { may, t } from "../../lib/page.js";
import { button, disclosure } from "../../lib/parts.js";

const ELEMENTS = new Set("p h3 ul ol li strong em code pre br hr blockquote table thead tbody tr th td".split(" "));
const SHORT_CELL = 20;
const STAGES = {
  read: t("Read the question"),
  diagnose: t("Run the runbook"),
  narrow: t("Apply the conditions"),
  explore: t("Explore the data"),
};

function build(node) {
  if (typeof node === "string") return node;
  const [name, ...children] = node;
  const element = h(ELEMENTS.has(name) ? name : "span", children.map(build));
  if (name === "td" && element.textContent.length <= SHORT_CELL) element.className = "nowrap";
  return name === "table" ? h(".card.scroll", element) : element;
}

function approval({ name, arguments: given }, onDecide) {
  const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  return notice(
    "draft",
    t("The model proposes {name}", { name }),
    h(
      ".stack.tight",
      h(
        "pre",
        Object.entries(given)
          .map(([field, value]) => `${field}: ${shown(value)}`)
          .join("\n"),
      ),
      onDecide &&
        may("operator") &&
        h(
          ".row.decision",
          button(t("Approve"), () => onDecide(true), "primary"),
          button(t("Reject"), () => onDecide(false)),
        ),
    ),
  );
}

export function replyView(decide) {
  const [steps, text, after] = [h("ol"), h(".stack.tight.answer"), h(".stack.tight", loading())];
  const progress = h("details.muted.small", { open: true, hidden: true }, h("summary", t("Steps")), steps);
  const streamed = h("p.text");
  const calls = new Map();
  let rendering = null;
  text.append(streamed);

  function addStep(content) {
    progress.hidden = false;
    steps.append(h("li", content));
  }

  function show({ answer, action, checked, kind, run, result }, interruptId) {
    const runId = run ?? result?.run;
    streamed.textContent = answer;
    fill(
      after,
      action && approval(action, interruptId && ((approved) => decide(interruptId, approved))),
      h(
        ".row",
        checked && badge("ok", t("Checked")),
        kind === "open" && badge("draft", t("A model's answer, not checked")),
        runId && h("a", { href: path`/runs/${runId}` }, t("Open the run")),
      ),
    );
    // Should this fail, the plain text stays, and it is the whole answer.
    rendering = post("/console/markdown", { text: answer }).then(
      (tree) => fill(text, tree.map(build)),
      () => {},
    );
  }

  const HANDLERS = {
    STEP_STARTED: ({ stepName }) => addStep(STAGES[stepName] ?? stepName),
    TOOL_CALL_START: ({ toolCallId, toolCallName }) => {
      calls.set(toolCallId, h("pre"));
      addStep(disclosure(h("code", toolCallName), calls.get(toolCallId)));
    },
    TOOL_CALL_ARGS: ({ toolCallId, delta }) => calls.get(toolCallId).append(delta),
    TOOL_CALL_RESULT: ({ toolCallId, content }) => calls.get(toolCallId).append("\n→ ", content),
    TEXT_MESSAGE_START: () => streamed.textContent && streamed.append("\n\n"),
    TEXT_MESSAGE_CONTENT: ({ delta }) => streamed.append(delta),
    RUN_FINISHED: ({ result, outcome }) => {
      progress.open = false;
      show(result, outcome?.interrupts?.[0]?.id);
    },
  };

  return {
    element: h(".reply.stack", progress, text, after),
    take: (event) => HANDLERS[event.type]?.(event),
    show,
    fail: (message) => fill(after, message),
    settled: () => rendering,
  };
}
