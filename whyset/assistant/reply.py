"""What the assistant gives back, how that is put together, and the events on the way there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from whyset.assistant.intent import Condition, Filters, Intent, Reading, Scenario
from whyset.common.steps import Journal, Step
from whyset.i18n import Language, Words
from whyset.reports.document import Block, Paragraph, to_markdown
from whyset.rules.result import Result

Kind = Literal["diagnosis", "explanation", "question", "open", "approval", "action", "failed"]


@dataclass(frozen=True)
class Action:
    """Something with effects that the model proposes."""

    name: str
    arguments: dict[str, Any]


@dataclass
class Reply:
    """The public JSON."""

    answer: str = ""
    """Markdown."""
    intent: Intent | None = None
    result: Result | None = None
    results: list[Result] = field(default_factory=list)
    """One for each runbook that was asked for. `result` is the first."""
    kind: Kind = "question"
    checked: bool = False
    """The answer comes from a runbook's run, and the checker confirmed that."""
    limits: list[str] = field(default_factory=list)
    """Each way in which the answer is wider than the question."""
    sql: list[str] = field(default_factory=list)
    """The queries behind the answer that no runbook holds."""
    action: Action | None = None
    """It waits for approval."""
    thread: str | None = None
    turn: int | None = None


@dataclass(frozen=True)
class Text:
    """The fragments add up to the answer."""

    fragment: str


@dataclass(frozen=True)
class Stage:
    name: str
    finished: bool


@dataclass(frozen=True)
class ToolUse:
    name: str
    arguments: dict[str, Any]
    output: str


Event = Text | Stage | ToolUse | Step
Listener = Callable[[Event], None]


class Composer:
    def __init__(self, language: Language, listener: Listener | None = None) -> None:
        self.say = Words(language)
        self.reply = Reply()
        self.blocks: list[Block] = []
        self.emit: Listener = listener or (lambda _: None)
        self.journal = Journal([self.emit])

    def add(self, *blocks: Block) -> None:
        for block in blocks:
            fragment = "\n\n" * bool(self.blocks) + to_markdown([block]).rstrip("\n")
            self.blocks.append(block)
            self.reply.answer += fragment
            self.emit(Text(fragment))

    def limit(self, text: str) -> None:
        """Say one way in which the answer is wider than the question."""
        self.reply.limits.append(text)
        self.add(Paragraph(text, "warning"))

    def read_as(self, what: str, reading: Reading) -> None:
        """Say how the question was read, and which of its words had no effect."""
        say = self.say

        def listed(filters: Filters) -> list[str]:
            return [f"{name} = {' / '.join(values)}" for name, values in filters.items()]

        others: list[Scenario | Condition] = [*reading.scenarios, *reading.conditions]
        clauses = [""]
        for side, filters in (("where", reading.where), ("exclude", reading.exclude)):
            parts = [reading.spelled[side]] if side in reading.spelled else listed(filters)
            parts += [str(replace(each, wanted=True)) for each in others if each.wanted == (side == "where")]
            if names := say.join(parts):
                clauses.append(
                    say("only {what}", what=names) if side == "where" else say("leaving out {what}", what=names)
                )
        scope = say.join_clauses(clauses)
        times = {name: f"{getattr(reading, name):%Y-%m-%d %H:%M:%S}".removesuffix(":00") for name in ("start", "end")}
        window = say("{start} to {end} ({zone})", zone=reading.start.tzinfo, **times)
        self.add(Paragraph(say("I read this as: {what}, {window}{scope}.", what=what, window=window, scope=scope)))
        if not reading.has_time:
            self.add(Paragraph(say("You gave no time, so this is the runbook's latest window."), "quiet"))
        for words, meaning in reading.settled.items():
            self.add(Paragraph(say("A model read “{words}” as {meaning}.", words=words, meaning=meaning), "warning"))
        if reading.unused:
            self.limit(
                say(
                    "Not applied: {words}. The answer is not narrowed by these words.",
                    words=say.join([f"“{each}”" for each in dict.fromkeys(reading.unused)]),
                )
            )

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self.emit(Stage(name, finished=False))
        try:
            yield
        finally:
            self.emit(Stage(name, finished=True))
