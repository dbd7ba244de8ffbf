// Questions in plain words, answered over AG-UI.
import { get, path, post, remove } from "../lib/api.js";
import { openConfirmation } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { empty, failure, region } from "../lib/feedback.js";
import { may, parameter, setParameter, t } from "../lib/page.js";
import { button, card, heading } from "../lib/parts.js";
import { replyView } from "./ask/reply.js";
import { newId, runAgent } from "./ask/stream.js";

const imagePart = (file) =>
  new Promise((resolve, reject) => {
    const onload = ({ target }) =>
      resolve({ type: "image", source: { type: "data", mimeType: file.type, value: target.result } });
    Object.assign(new FileReader(), { onload, onerror: reject }).readAsDataURL(file);
  });

export default async function (main) {
  const threadId = parameter("thread") || newId();
  const messages = h(".messages.stack", { role: "log", "aria-label": t("Conversation") });
  const placeholder = t("Why did traffic drop in the last 15 minutes?");
  const input = h("textarea", { rows: 2, maxlength: 2000, "aria-label": t("Question"), placeholder });
  const submit = h("button.primary", t("Send"));
  const images = h("input", {
    type: "file",
    accept: "image/*",
    multiple: true,
    hidden: true,
    "aria-label": t("Screenshots"),
  });
  const attach = button("+", () => images.click());
  attach.title = attach.ariaLabel = t("Add screenshots");
  images.onchange = () => fill(attach, images.files.length || "+");
  const composer = h("form.composer", attach, images, input, submit);
  const said = (text) => h("p.said.text", text);

  const threads = region(
    async () => {
      const chats = (await get("/console/chats")).filter((chat) => chat.title);
      const link = ({ thread_id: id, title }) =>
        h("a", { href: path`/ask?thread=${id}`, title, "aria-current": id === threadId && "page" }, title);
      return chats.length ? h(".list", chats.map(link)) : empty("", t("Your threads appear here. Only you see them."));
    },
    0,
    h(".threads"),
  );

  /** Resolves to whether there was an answer. */
  async function exchange(text, request) {
    if (submit.disabled) return false;
    submit.disabled = true;
    messages.querySelector(":scope > .empty")?.remove();
    for (const choice of messages.querySelectorAll(".decision")) choice.remove();
    const [asked, reply] = [said(text), replyView(decide)];
    messages.append(asked, reply.element);
    asked.scrollIntoView({ block: "nearest" });
    setParameter("thread", threadId);
    try {
      await runAgent({ threadId, ...request }, reply.take);
      return true;
    } catch (error) {
      reply.fail(failure(error));
      return false;
    } finally {
      submit.disabled = false;
      threads.reload();
      await reply.settled();
      messages.scrollTop += asked.getBoundingClientRect().top - messages.getBoundingClientRect().top - 20;
    }
  }

  function decide(interruptId, approved) {
    const resume = [{ interruptId, status: "resolved", payload: { approved } }];
    return exchange(approved ? t("Approve") : t("Reject"), { resume });
  }

  composer.onsubmit = async (event) => {
    event.preventDefault();
    const text = input.value.trim();
    if (!text || submit.disabled) return;
    input.value = "";
    const content = [{ type: "text", text }, ...(await Promise.all([...images.files].map(imagePart)))];
    if (!(await exchange(text, { messages: [{ id: newId(), role: "user", content }] })))
      return void (input.value ||= text);
    images.value = "";
    images.onchange();
  };
  // While an input method is composing, Enter picks a word.
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    composer.requestSubmit();
  };

  const chat = parameter("thread") && (await get("/console/chats")).find((each) => each.thread_id === threadId);
  const turns = chat ? (await get(path`/threads/${chat.id}`)).turns : [];
  const earlier = turns.map((turn) => {
    const reply = replyView(decide);
    reply.show(turn, turn.approval === "waiting" && `turn-${turn.number}`);
    const fork = async () =>
      location.assign(
        path`/ask?thread=${(await post(path`/console/chats/${chat.id}/fork`, { turn: turn.number })).thread_id}`,
      );
    const isLast = turn === turns.at(-1);
    if (may("operator") && !isLast)
      reply.element.append(h("div", button(t("Go on from here in a new thread"), fork, "link small")));
    return { question: said(turn.question), reply };
  });
  const advice = t(
    "Name a symptom, and if you like a time and a place. Then ask why a key got its cause, or why not another.",
  );
  fill(
    messages,
    turns.length
      ? earlier.map((each) => [each.question, each.reply.element])
      : empty(t("Ask about your network"), advice),
  );
  const erase = () =>
    openConfirmation(chat.title, t("The thread is deleted. Its runs stay."), t("Delete"), () =>
      remove(path`/threads/${chat.id}`).then(() => location.assign("/ask")),
    );
  const refusal = empty("", t("Questions run queries, so they need the operator role."));
  fill(
    main,
    heading(
      t("Ask"),
      t("In Chinese or English. Answers from a runbook are checked."),
      chat && may("operator") && button(t("Delete"), erase),
      h("a.button", { href: "/ask" }, t("New thread")),
    ),
    h(".chat", card(t("Threads"), {}, threads), h(".card", messages, may("operator") ? composer : refusal)),
  );
  input.focus({ preventScroll: true });
  await Promise.all(earlier.map((each) => each.reply.settled()));
  messages.scrollTop = messages.scrollHeight;
}
