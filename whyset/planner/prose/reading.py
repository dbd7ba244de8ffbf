"""One sentence of prose, and what is known of it so far."""

import re
from dataclasses import dataclass, field
from typing import Literal

from whyset.common.text import fold
from whyset.planner.prose import wording
from whyset.planner.prose.tokens import Token, merged
from whyset.rules.place import Place, at
from whyset.rules.plan import Expr
from whyset.rules.problems import NotationError

Role = Literal["rule", "otherwise", "exception", "restriction", "priority", "first-match", "scope", "stop"]


@dataclass(eq=False)
class Reading:
    place: Place
    tokens: list[Token] = field(default_factory=list)
    role: Role = "rule"
    cause: str = ""
    """The cause that the sentence gives, or the message of a stop."""
    about: list[str] = field(default_factory=list)
    """The causes of other rules that it names. For a priority, the highest first."""
    when: Expr | None = None
    notes: list[str] = field(default_factory=list)
    objection: str = ""
    """What the lint found wrong with the last reading of its condition."""
    passed_over: list[str] = field(default_factory=list)
    """Wording that code doesn't know, and that may hold a negation."""

    @property
    def text(self) -> str:
        return self.place.text

    @property
    def chinese(self) -> bool:
        """Whether the wording is Chinese. Names and causes can be in any language."""
        wording_only = (token for token in self.tokens if token.kind in ("link", "glue", "soft", "negation"))
        return any(wording.CHINESE.search(self.written(token)) for token in wording_only)

    @property
    def mentions(self) -> list[Token]:
        return [token for token in self.tokens if token.kind == "mention"]

    @property
    def frame(self) -> str:
        """The sentence with its mentions, causes and quotations blotted out, so that no cue is found in a name."""
        text = fold(self.text)
        for token in self.tokens:
            if token.kind in ("mention", "cause", "quoted"):
                text = text[: token.start] + "□" * (token.end - token.start) + text[token.end :]
        return text

    def written(self, first: Token, last: Token | None = None) -> str:
        return self.text[first.start : (last or first).end]

    def has(self, cue: re.Pattern[str]) -> bool:
        return bool(cue.search(self.frame))

    def mark(self, whole: Token) -> None:
        self.tokens = merged(self.tokens, whole)

    def account_for(self, cue: re.Pattern[str]) -> None:
        """These words say what kind of sentence it is, so they are neither a condition nor a negation."""
        for found in cue.finditer(self.frame):
            self.mark(Token(found.start(), found.end(), "glue"))

    def not_understood(self, why: str, fix: str, start: int = 0) -> NotationError:
        return NotationError("not-understood", at(self.place, start), f"Not understood: “{self.text}” {why}", fix)

    def ambiguous(self, question: str, *readings: str) -> NotationError:
        fix = "Write one of these: " + "; or ".join(readings) + "."
        return NotationError("ambiguous", self.place, f"“{self.text}”: {question}", fix)
