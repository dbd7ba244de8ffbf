"""What whyset says, in each language.

Sentences stand in English where they are said: `say("…")` in Python and `t("…")` in the console. `LANGUAGE.po`, beside
this file, has their translations in gettext's format. `make messages` brings it up to date with the source.

Errors, reasons and a run's steps are plain English strings. They are stored, and only later is it known who reads them.
The catalogue has their sentences too, and the console translates them as it shows them.
"""

import gettext
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

import polib

Language = Literal["en", "zh"]

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Catalogue:
    forms: dict[str, list[str]]
    """By the English sentence: its translation, or one for each plural form."""
    form_for: Callable[[int], int]
    messages: dict[str, str] = field(default_factory=dict)
    """Those of the server's sentences that have enough words of their own to be found again in a finished text."""


@dataclass(frozen=True)
class Words:
    """Call it with a sentence and the values of its `{placeholders}`. One with no translation stays in English."""

    language: Language

    def __call__(self, english: str, /, **values: object) -> str:
        return self._translated(english).format(**values).strip()

    def plural(self, one: str, many: str, count: int, /, **values: object) -> str:
        """The form that agrees with `{count}`."""
        found = catalogue(self.language)
        forms = found.forms.get(one)
        return (
            (forms[found.form_for(count)] if forms else plural(count, one, many)).format(count=count, **values).strip()
        )

    def join(self, items: Iterable[str]) -> str:
        return self._translated(phrase(", ")).join(items)

    def join_clauses(self, clauses: Iterable[str]) -> str:
        return self._translated(phrase("; ")).join(clauses)

    def _translated(self, english: str) -> str:
        return catalogue(self.language).forms.get(english, [english])[0]


def phrase(english: str) -> str:
    """Marks, for `make messages`, a sentence that is kept in a table and said later."""
    return english


@cache
def catalogue(language: Language) -> Catalogue:
    if language == "en":
        return Catalogue({}, lambda count: count != 1)
    entries = polib.pofile(FOLDER / f"{language}.po", encoding="utf-8")
    forms = {each.msgid: [*each.msgstr_plural.values()] or [each.msgstr] for each in entries.translated_entries()}
    rule = entries.metadata["Plural-Forms"].partition("plural=")[2].rstrip("; ")
    messages = {
        english: forms[each.msgid][0]
        for each in entries.translated_entries()
        if any(file.endswith(".py") for file, _ in each.occurrences)
        for english in (each.msgid, each.msgid_plural)
        if re.search(r"\w{3}", own := re.sub(r"\{[^{}]*\}", "", english)) and (" " in own or own.endswith("."))
    }
    return Catalogue(forms, gettext.c2py(rule), messages)


def plural(count: int, one: str, many: str = "") -> str:
    return one if count == 1 else many or one + "s"


def counted(count: int, one: str, many: str = "") -> str:
    """For messages that are only in English: “1 key”, “2,000 keys”. Give `many` where adding an s won't do."""
    return f"{count:,} {plural(count, one, many)}"
