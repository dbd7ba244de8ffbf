"""Counts in English sentences."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from string import Formatter
from typing import Any, ClassVar


def plural(count: int, one: str, many: str = "") -> str:
    return one if count == 1 else many or one + "s"


def counted(count: int, one: str, many: str = "") -> str:
    """As in “1 key” and “2,000 keys”. Give `many` where adding an s won't do."""
    return f"{count:,} {plural(count, one, many)}"


class _WithPlurals(Formatter):
    """`{count:key|keys}` is the form that agrees with the count."""

    def format_field(self, value: Any, format_spec: str) -> str:
        return plural(value, *format_spec.split("|")) if "|" in format_spec else format(value, format_spec)


@dataclass(frozen=True)
class Bilingual:
    language: str
    chinese: ClassVar[Mapping[str, str]]
    """By the English phrase."""

    def __call__(self, english: str, /, **values: object) -> str:
        phrase = self.chinese[english] if self.language == "zh" else english
        # A storm's report has a phrase for every key, and str.format is many times as fast.
        return _WithPlurals().format(phrase, **values) if "|" in phrase else phrase.format(**values)

    def join(self, items: Iterable[str]) -> str:
        return ("，" if self.language == "zh" else ", ").join(items)
