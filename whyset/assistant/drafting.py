"""One reply as it is being written."""

from collections.abc import Iterator
from contextlib import contextmanager

from whyset.assistant.phrases import Say
from whyset.assistant.reply import Listener, Reply, Stage, Text
from whyset.reports.document import Block, Paragraph
from whyset.reports.markdown import to_markdown
from whyset.steps import Journal


class Draft:
    def __init__(self, language: str, listener: Listener | None = None) -> None:
        self.say = Say(language)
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

    def limit(self, phrase: str, /, **values: object) -> None:
        self.reply.limits.append(text := self.say(phrase, **values))
        self.add(Paragraph(text, "warning"))

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self.emit(Stage(name, finished=False))
        try:
            yield
        finally:
            self.emit(Stage(name, finished=True))
