"""What a model may say that a sentence means."""

import re
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints

Text = Annotated[str, StringConstraints(strip_whitespace=True)]


class _Said(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Written(_Said):
    test: Text
    """In the notation."""


class Holds(_Said):
    tag: Text

    @property
    def test(self) -> str:
        return self.tag


class Lacks(_Said):
    not_tag: Text

    @property
    def test(self) -> str:
        return f"not {self.not_tag}"


class Conditional(_Said):
    when: tuple[Holds | Lacks | Written, ...]
    """All must hold."""

    @property
    def test(self) -> str:
        tests = [re.sub(r"\s*[\r\n]\s*", " ", each.test) for each in self.when if each.test]
        return " and ".join(map(grouped, tests) if tests[1:] else tests)


def grouped(test: str) -> str:
    return test if re.fullmatch(r"(not )?\w+", test) else f"({test})"


class Gives(Conditional):
    kind: Literal["rule", "otherwise"]
    cause: Text

    @property
    def is_catch_all(self) -> bool:
        return self.kind == "otherwise" and not self.test


class Spares(Conditional):
    kind: Literal["exception"]
    causes: tuple[Text, ...]


class Ranks(_Said):
    kind: Literal["priority"]
    causes: tuple[Text, ...]


class FirstMatch(_Said):
    kind: Literal["first_match"]


class Stops(Conditional):
    kind: Literal["stop"]
    message: Text


class Defines(Conditional):
    kind: Literal["set"]
    name: Text


class NewTag(_Said):
    kind: Literal["new_tag"]
    name: Text
    meaning: Text


class Number(_Said):
    kind: Literal["number"]
    words: Text
    value: Text


class Question(_Said):
    kind: Literal["question"]
    readings: tuple[Text, ...]


Statement = Gives | Spares | Ranks | FirstMatch | Stops | Defines | NewTag | Number | Question


class Meaning(_Said):
    number: int
    statements: tuple[Statement, ...]


class Answer(_Said):
    sentences: tuple[Meaning, ...]


class Fault(Exception):
    """Something wrong with an answer, worded for the model. `sentence` counts from 0."""

    def __init__(self, sentence: int, text: str) -> None:
        super().__init__(f"Sentence {sentence + 1}: {text}")
        self.sentence, self.text = sentence, text
