"""Masks what the masker can't see in a row: values quoted in errors, and keys."""

import re
from collections.abc import Iterable

from whyset.llm.masking import MASK, Masker

_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


def uses_masked_column(masker: Masker, expression: str) -> bool:
    return bool(masker.sample([expression], [[None]]).rows[0][0] == MASK)


def masked_error(masker: Masker, sql: str, message: str) -> str:
    """ClickHouse quotes the value that it could not parse, and that may come from a masked column."""
    if uses_masked_column(masker, sql):
        message = _QUOTED.sub(lambda found: found[0] if found[0][1:-1] in sql else MASK, message)
    return masker.text(message)


class StandIns:
    """Numbered names for keys that a model may not see but must tell apart."""

    def __init__(self, masker: Masker, column: str, keys: Iterable[str]) -> None:
        hides_all = uses_masked_column(masker, column)
        hidden = [key for key in keys if hides_all or masker.text(key) != key]
        self._names = {key: f"masked-key-{number}" for number, key in enumerate(hidden, 1)}

    def name(self, key: str) -> str:
        return self._names.get(key, key)

    def hide(self, text: str) -> str:
        return _swapped(text, self._names)

    def reveal(self, text: str) -> str:
        return _swapped(text, {name: key for key, name in self._names.items()})


def whole_words(words: Iterable[str]) -> re.Pattern[str]:
    """Finds any of the words, the longest first, but not inside a longer Latin word or number."""
    options = [
        ("(?<![A-Za-z0-9_])" if re.match(r"\w", word, re.ASCII) else "")
        + re.escape(word)
        + ("(?![A-Za-z0-9_]|[-.][A-Za-z0-9])" if re.match(r"\w", word[-1], re.ASCII) else "")
        for word in sorted(filter(None, words), key=len, reverse=True)
    ]
    return re.compile("|".join(options) or "(?!)")


def _swapped(text: str, replacements: dict[str, str]) -> str:
    return whole_words(replacements).sub(lambda found: replacements[found[0]], text)
