// The client's side of AG-UI. EventSource can't post, so the stream is read here.
import { send } from "../../lib/api.js";
import { told } from "../../lib/messages.js";
import { t } from "../../lib/page.js";

// crypto.randomUUID is missing on plain HTTP.
export const newId = () => [...crypto.getRandomValues(new Uint32Array(4))].map((each) => each.toString(36)).join("");

/** Hands over each event. Throws unless the run finishes. */
export async function runAgent(input, onEvent) {
  const body = { runId: newId(), state: {}, messages: [], tools: [], context: [], forwardedProps: {}, ...input };
  const reader = (await send("/ag-ui", { method: "POST", body })).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    if (done) throw new Error(t("The answer was cut off. Reload the page to see if it was finished."));
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const line of lines.filter((each) => each.startsWith("data:"))) {
      const event = JSON.parse(line.slice("data:".length));
      if (event.type === "RUN_ERROR") throw new Error(told(event.message));
      onEvent(event);
      if (event.type === "RUN_FINISHED") return;
    }
  }
}
