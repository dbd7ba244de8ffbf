"""One question in, one reply out: the way through router, runbook, model and thread."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from whyset.assistant.agent import OpenQuestion, Past
from whyset.assistant.diagnosis import Diagnoser, explain_verdict
from whyset.assistant.grounding import present, survey
from whyset.assistant.images import MAX_IMAGES
from whyset.assistant.intent import Context, Doubt, DoubtKind, Reading, Route, Tally, Uncovered, WhyNot
from whyset.assistant.offline.pieces import language_of, lower, tidy
from whyset.assistant.offline.router import completed
from whyset.assistant.offline.subjects import Subject
from whyset.assistant.reader import after, read_by_model, read_offline
from whyset.assistant.reply import Composer, Listener
from whyset.assistant.run_tools import RunTools
from whyset.assistant.threads import Memory, gist_of, memory_of, recall
from whyset.assistant.tools import Effect
from whyset.common.errors import ConflictError, InputError, NotFoundError, WhysetError
from whyset.common.serial import to_json
from whyset.common.settings import AssistantSettings
from whyset.executor.source import TagSource
from whyset.i18n import phrase
from whyset.llm.asker import Asker
from whyset.llm.client import ModelClient
from whyset.llm.masking import Masker
from whyset.llm.records import ModelStop
from whyset.llm.settings import ModelSettings
from whyset.prompts import Message
from whyset.reports.document import Paragraph
from whyset.runs.history import load_run
from whyset.runs.service import RunService
from whyset.store.store import Store
from whyset.store.threads import Thread
from whyset.versions.resolver import Resolver

MAX_QUESTION = 2_000
_KEYS_REMEMBERED = 50
_DECISIONS = {"approve": True, "批准": True, "reject": False, "拒绝": False}
_ASKING_BACK: dict[DoubtKind, str] = {
    "name": phrase("I don't know “{words}” as a place, a name or a scenario here. What do you mean by it?"),
    "dimension": phrase("“{words}” can mean several things. Which one?"),
    "addition": phrase("I can't tell how to add {words} to what you asked before. Please ask the whole question."),
    "runbook": phrase("More than one runbook fits. Which one?"),
    "negation": phrase("I can't tell what “{words}” applies to. What should be left out?"),
    "nothing": phrase("Nothing matches {words} all at once. Which did you mean?"),
    "no-data": phrase(
        "I can't look up “{words}”, because the runbook's dimensions can't be read. Can you ask without it?"
    ),
    "uncovered": phrase(
        "No runbook covers this question. I can rank, total or average one column that you name; for "
        "anything more I need a model (LLM_BASE_URL, LLM_MODEL). Did you mean one of these runbooks?"
    ),
    "unread": phrase("I don't understand “{words}”, and it may change the answer. Can you ask without it?"),
    "made-up": phrase(
        "The model read “{words}” into your question, which you did not say. Can you put it another way?"
    ),
    "disputed": phrase("The model and I read “{words}” differently. Can you put that another way?"),
    "unclear": phrase("I am not sure what you mean. {words}"),
    "key": phrase("Which of the keys that alerted do you mean?"),
    "time-unclear": phrase(
        "I can't tell the time from “{words}”. Which window do you mean? For example: yesterday 3pm to 4pm."
    ),
    "time-half": phrase("Is “{words}” before or after noon? Give the whole time again, such as: yesterday 3pm to 4pm."),
    "time-future": phrase("“{words}” has not begun yet. Which window do you mean?"),
}


def checked_question(question: str) -> str:
    if len(question) > MAX_QUESTION:
        raise InputError(f"The question is over the limit of {MAX_QUESTION:,} characters.")
    if not (text := tidy(question.encode(errors="replace").decode())) or len(text) > 2 * MAX_QUESTION:
        raise InputError("Ask a question, such as: why did traffic drop in the last hour?")
    return text


class Conversation:
    """For one question or one decision. Its methods use the store, so give them an event loop of their own."""

    def __init__(
        self,
        store: Store,
        resolver: Resolver,
        runs: RunService,
        data: TagSource,
        thread: Thread | None = None,
        *,
        effects: Sequence[Effect] = (),
        listener: Listener | None = None,
        now: str | None = None,
        actor: str = "",
    ) -> None:
        """With no thread nothing is remembered, and so nothing can wait for approval."""
        self._store, self._threads, self._resolver, self._runs, self._data = store, store.threads, resolver, runs, data
        self._thread, self._listener = thread, listener
        self._turns = self._threads.turns(thread.id) if thread else []
        self._last = memory_of(self._turns[-1]) if self._turns else Memory()
        self._effects = effects if thread else ()
        self._given_now, self._actor = now, actor
        self._now = datetime.now(UTC)

    async def ask(self, question: str, images: Sequence[str] = ()) -> Composer:
        """`images` are data URLs. They go to the model with this question, and are not kept."""
        text = checked_question(question)
        if len(images) > MAX_IMAGES:
            raise InputError(f"At most {MAX_IMAGES} images can go with a question.")
        word = lower(text).strip(" .。!“”\"'")
        if word in _DECISIONS and self._turns and self._turns[-1].approval:
            return await self.decide(self._turns[-1].number, _DECISIONS[word])
        context = self._last.context
        composer = Composer(language_of(completed(text, context), self._last.language), self._listener)
        runbooks, broken = self._resolver.all_runnable()
        self._now = present(self._given_now, runbooks)
        async with Asker(composer.journal) as asker:
            whole = text if asker.configured else completed(text, context)
            with composer.stage("read"):
                subjects = await survey(self._data, runbooks, whole, self._now, composer.journal, asker.masker)
                route = (
                    Uncovered() if images and asker.configured else await self._read(text, subjects, asker, composer)
                )
            if images and not asker.configured:
                composer.limit(composer.say("I can't look at an image without a model."))
            if broken:
                files = composer.say.join(broken)
                notice = composer.say("These runbook files have errors, and were not used: {files}", files=files)
                composer.add(Paragraph(notice, "warning"))
            asked: Message = {"role": "user", "content": asker.masker.text(whole)}
            if isinstance(route, Uncovered):
                uncovered = OpenQuestion(whole, subjects, self._now, self._data, asker.masker, composer)
                opened = replace(after(context, text, route), is_open=True, tally=None)
                if not images:
                    await uncovered.read_as_tally(context.tally)
                if asker.configured and (said := await self._explore(uncovered, asked, images)) is not None:
                    return self._keep(question, composer, opened, [asked, *said])
                if isinstance(uncovered.tally, Tally):
                    await uncovered.answer_by_tally(uncovered.tally)
                    context = replace(opened, tally=uncovered.tally)
                    return self._keep(question, composer, context, [asked, gist_of(composer.reply, asker.masker)])
                listed = [each.runbook.name for each in subjects]
                route = uncovered.tally or Doubt("uncovered", choices=listed, around=(f"{whole} ,", ""))
            context = replace(after(context, text, route), is_open=False, tally=None)
            context = await self._answer(route, context, subjects, asker, composer)
        return self._keep(question, composer, context, [asked, gist_of(composer.reply, asker.masker)])

    async def _read(self, text: str, subjects: list[Subject], asker: Asker, composer: Composer) -> Route:
        try:
            if asker.configured:
                return await read_by_model(text, subjects, self._now, self._last.context, asker)
        except ModelStop as stop:
            notice = composer.say("The model could not read the question ({why}), so I read it without one.", why=stop)
            composer.add(Paragraph(notice, "warning"))
        return read_offline(text, subjects, self._now, self._last.context)

    async def decide(self, turn: int, approved: bool) -> Composer:
        """Settle the action that a turn proposed, once only, and let the model go on from there."""
        if not self._thread or not 1 <= turn <= len(self._turns):
            raise NotFoundError(f"The thread has no turn {turn}.")
        memory = memory_of(self._turns[turn - 1])
        effect = next((each for each in self._effects if memory.action and each.name == memory.action.name), None)
        if memory.action and approved and not effect:
            raise InputError(f"{memory.action.name} can't be done from here.")
        composer = Composer(memory.language or "en", self._listener)
        composer.reply.kind, said = "action", composer.say("Rejected. Nothing was changed.")
        # It is marked as decided only once it is done. If the process dies in between, it still waits.
        with self._threads.deciding.held():
            if not memory.action or self._threads.turns(self._thread.id)[turn - 1].approval != "waiting":
                raise ConflictError(f"Turn {turn} has no action that waits for approval.")
            if approved and effect:
                try:
                    outcome = effect.apply(memory.action.arguments, f"{self._thread.id}{turn:x}")
                    said = composer.say("Approved. {outcome}", outcome=outcome)
                except WhysetError as error:
                    composer.reply.kind = "failed"
                    said = composer.say("Approved, but it failed. {outcome}", outcome=error)
            self._threads.decide(self._thread.id, turn, approved)
        composer.add(Paragraph(said))
        messages: list[Message] = [{"role": "user", "content": f"{memory.action.name}: {said}"}]
        if approved and composer.reply.kind == "action" and _has_model():
            messages += await self._resume(composer, messages[0])
        else:
            messages.append({"role": "assistant", "content": said})
        return self._keep("approve" if approved else "reject", composer, self._last.context, messages)

    async def _resume(self, composer: Composer, outcome: Message) -> list[Message]:
        """The action is done whatever becomes of this, and the reply must say so."""
        try:
            subjects = [Subject(each) for each in self._resolver.all_runnable()[0]]
            masker = Masker.from_settings(ModelSettings.load())
            going_on = OpenQuestion("", subjects, self._now, self._data, masker, composer)
            messages = await self._explore(going_on, outcome, ()) or []
        except WhysetError as error:
            composer.add(
                Paragraph(composer.say("I found no answer: {why}.", why=str(error).removesuffix(".")), "warning")
            )
            messages = []
        composer.reply.kind = "approval" if composer.reply.action else "action"
        return messages

    async def _answer(
        self,
        route: Reading | WhyNot | Doubt,
        context: Context,
        subjects: list[Subject],
        asker: Asker,
        composer: Composer,
    ) -> Context:
        runbooks, say = {each.runbook.name: each.compiled for each in subjects}, composer.say
        if isinstance(route, Reading):
            composer.reply.kind, composer.reply.intent = "diagnosis", route.intent
            diagnoser = Diagnoser(self._store, self._runs, self._data, asker, composer, self._actor)
            results = [await diagnoser.answer(runbooks[each.runbook], each, self._now) for each in route.all]
            return replace(context, run=results[0].run, keys=list(results[0].verdicts)[:_KEYS_REMEMBERED])
        if isinstance(route, WhyNot):
            try:
                explain_verdict(load_run(self._store, str(context.run)), route, composer)
            except NotFoundError as error:
                composer.add(Paragraph(str(error), "warning"))
                return context
            return replace(context, keys=[route.key])
        composer.add(Paragraph(say(_ASKING_BACK[route.kind], words=route.words)))
        if route.kind in ("runbook", "uncovered"):
            described = (f"{name}: {runbooks[name].runbook.description}".removesuffix(": ") for name in route.choices)
            composer.add(*map(Paragraph, described if runbooks else [say("There are none yet: see WHYSET_RUNBOOKS.")]))
        elif route.choices:
            is_reason = route.kind == "no-data"
            composer.add(
                Paragraph(route.choices[0] if is_reason else say("Perhaps: {choices}", choices=say.join(route.choices)))
            )
        return context

    async def _explore(self, question: OpenQuestion, asked: Message, images: Sequence[str]) -> list[Message] | None:
        if images:
            parts = [{"type": "image_url", "image_url": {"url": url}} for url in images]
            asked = {"role": "user", "content": [{"type": "text", "text": asked["content"]}, *parts]}
        async with ModelClient() as model:
            summary, earlier = "", list[Message]()
            if self._thread:
                budget = AssistantSettings.load().history_tokens
                summary, earlier = await recall(model, self._threads, self._thread, self._turns, budget)
            past = Past(summary, [*earlier, asked], self._turns[-1].question if self._turns else "")
            runbooks = [each.compiled for each in question.subjects]
            runs = RunTools(self._store, self._runs, runbooks, self._now, model.masker, question.composer, self._actor)
            return await question.answer_by_model(model, self._effects, runs, past)

    def _keep(self, question: str, composer: Composer, context: Context, messages: list[Message]) -> Composer:
        if self._thread:
            reply = composer.reply
            memory = to_json(Memory(context, composer.say.language, messages, reply.action))
            run = reply.result.run if reply.result else None
            said = question.encode(errors="replace").decode()
            reply.thread = self._thread.id
            reply.turn = self._threads.add(
                reply.thread, said, reply.answer, reply.kind, run, memory, bool(reply.action)
            )
        return composer


def _has_model() -> bool:
    try:
        return ModelSettings.load().configured
    except InputError:
        return False
