"""Numbers as spreadsheets write them: 1,234.5, 1.234,5 or 1 234,5."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from whyset.errors import InputError
from whyset.localize.arrays import Floats

_WITH_POINT = re.compile(r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:[, ']\d{3})+)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
_PLAIN = re.compile(r"[-+0-9.eE]*")
_SWAP_MARKS = str.maketrans(",.", ".,")
_GROUP_MARKS = str.maketrans("", "", ", '")


def read_numbers(
    columns: Mapping[str, Sequence[str]], place: Callable[[int], str], comma_may_be_decimal: bool
) -> dict[str, Floats]:
    """All the columns use one decimal mark. `place` names a row in an error."""
    if not comma_may_be_decimal and all(_PLAIN.fullmatch("".join(column)) for column in columns.values()):
        with suppress(ValueError):  # The slow way names the cell.
            return {name: np.fromiter(map(float, column), float, len(column)) for name, column in columns.items()}
    texts = {text for column in columns.values() for text in column}
    reading = {text: _number(text) for text in texts}
    doubtful: set[str] = set()
    if comma_may_be_decimal or None in reading.values():
        other = {text: _number(text.translate(_SWAP_MARKS)) for text in texts}
        unread, unread_otherwise = (list(each.values()).count(None) for each in (reading, other))
        if unread_otherwise < unread and (comma_may_be_decimal or not unread_otherwise):
            reading = other
        elif not unread and not unread_otherwise:
            doubtful = {text for text in texts if reading[text] != other[text]}
    faulty = doubtful or {text for text in texts if reading[text] is None}
    for name, column in columns.items():
        for index, text in enumerate(column if faulty else ()):
            if text in doubtful:
                advice = "Save the file without thousands separators, or with commas between the columns."
                raise InputError(f"{place(index)}: {name} is “{text}”, which may be thousands or decimals. {advice}")
            if text in faulty:
                fault = (
                    f"is “{text.strip()[:40]}”, which is not a number"
                    if text.strip()
                    else "is empty. For none, write 0"
                )
                raise InputError(f"{place(index)}: {name} {fault}.")
    return {name: np.array([reading[text] for text in column], float) for name, column in columns.items()}


def _number(text: str) -> float | None:
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("’", "'")
    return float(text.translate(_GROUP_MARKS)) if _WITH_POINT.fullmatch(text) else None
