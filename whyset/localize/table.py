"""A metric's rows as checked columns."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC

import numpy as np
from dateutil import parser
from numpy.typing import NDArray

from whyset.common.errors import InputError
from whyset.common.tables import decimal_marks, plain_numbers, thousands_or_decimals
from whyset.common.times import parse_time
from whyset.localize.measure import MAX_ROWS, Measure

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]

_LARGEST = 1e30
_RARE = 0.001

_PLAIN = re.compile(r"[-+0-9.eE]*")


def subdivide(groups: Ints, count: int, codes: Ints) -> tuple[Ints, int]:
    """Split `count` groups of rows by one more column. Gives each row's new group, and how many there are."""
    width = int(codes.max()) + 1
    pairs = groups.astype(np.int64) * width + codes
    if count * width > 16 * len(pairs):
        distinct, numbers = np.unique(pairs, return_inverse=True)
        return numbers.astype(np.int32), len(distinct)
    present = np.zeros(count * width, bool)
    present[pairs] = True
    ranks = np.cumsum(present, dtype=np.int32)
    return ranks[pairs] - 1, int(ranks[-1])


@dataclass(frozen=True)
class Labels:
    """A column of text: its distinct values in order, and the place of each row's among them."""

    values: list[str]
    codes: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Labels":
        distinct = set(texts)
        places = {value: place for place, value in enumerate(sorted({text.strip() for text in distinct}))}
        codes = {text: places[text.strip()] for text in distinct}
        return cls(list(places), np.fromiter(map(codes.__getitem__, texts), np.int32, len(texts)))


@dataclass(frozen=True)
class Table:
    measure: Measure
    dimensions: dict[str, Labels]
    amounts: dict[str, Floats]
    periods: Labels | None
    """Earliest first."""
    notes: Sequence[str] = ()

    @property
    def warnings(self) -> list[str]:
        return [*self.notes] + [
            f"{name} is negative in {count} of {len(values):,} rows, down to {values.min():g}. Those count as 0."
            for name, values in self.amounts.items()
            if (count := np.count_nonzero(values < 0))
        ]


def table_from_rows(
    measure: Measure,
    columns: Sequence[str],
    rows: Sequence[Sequence[object]],
    only: Sequence[str] = (),
    place: Callable[[int], str] = lambda index: f"Row {index + 1}",
) -> Table:
    """`place` names a row in an error."""
    dimensions = measure.dimensions_among(columns, only)
    check_size(len(rows))
    for index, row in enumerate(rows):
        if len(row) != len(columns):
            raise InputError(f"{place(index)} has {len(row)} cells, but there are {len(columns)} columns.")
    places = {name: columns.index(name) for name in (*dimensions, *measure.columns)}
    return table_from_columns(
        measure, {name: [label_of(row[at]) for row in rows] for name, at in places.items()}, place
    )


def table_from_columns(
    measure: Measure,
    texts: Mapping[str, Sequence[str]],
    place: Callable[[int], str],
    comma_may_be_decimal: bool = False,
) -> Table:
    """Every column that is not the metric's is a dimension."""
    amounts = read_numbers({name: texts[name] for name in measure.amounts}, place, comma_may_be_decimal)
    for name, values in amounts.items():
        if not in_range(measure, values):
            index = int(np.argmax((values < 0) | (values > _LARGEST)))
            fault = "a count or an amount can't be negative" if values[index] < 0 else "that is too large"
            raise InputError(f"{place(index)}: {name} is {values[index]:g}, but {fault}.")
    periods = in_order_of_time(measure.time, Labels.of(texts[measure.time])) if measure.time else None
    dimensions = {name: Labels.of(column) for name, column in texts.items() if name not in measure.columns}
    return Table(measure, dimensions, amounts, periods)


def label_of(cell: object) -> str:
    return "" if cell is None else str(cell).strip()


def check_size(rows: int) -> None:
    if not rows:
        raise InputError("There are no rows.")
    if rows > MAX_ROWS:
        raise InputError(f"{rows:,} rows are too many: the limit is {MAX_ROWS:,}. Sum them by fewer dimensions.")


def in_range(measure: Measure, values: Floats) -> bool:
    """Noise can take a rare measurement or forecast below zero. It can't do that to a count."""
    if not (np.abs(values) <= _LARGEST).all():
        return False
    if not (negative := np.count_nonzero(values < 0)):
        return True
    return bool(measure.actual and negative <= _RARE * len(values) and (values != values.round()).any())


def in_order_of_time(name: str, periods: Labels) -> Labels:
    moments, first, places = np.unique(_moments(name, periods.values), return_index=True, return_inverse=True)
    if not np.isfinite(moments).all():
        raise InputError(f"{name} holds “{periods.values[first[np.argmin(np.isfinite(moments))]]}”, which is no time.")
    return Labels([periods.values[index] for index in first], places[periods.codes])


def _moments(name: str, texts: Sequence[str]) -> list[float]:
    try:
        return [float(text.replace(",", "")) for text in texts]
    except ValueError:
        try:
            return [parse_time(text, UTC, name).timestamp() for text in texts]
        except InputError:
            if moments := _in_either_reading(texts):
                return moments
            raise


def _in_either_reading(texts: Sequence[str]) -> list[float] | None:
    """Only the order matters, so 1/3/2026 will do if that is the same whichever number is the month."""

    if not all(re.fullmatch(r"\d\d?([-/.])\d\d?\1\d{1,4}[ \d:.,APMapm]*", text) for text in texts):
        return None
    try:
        first, *others = (
            [parser.parse(text, dayfirst=day, yearfirst=year).replace(tzinfo=UTC).timestamp() for text in texts]
            for day, year in ((False, False), (True, False), (False, True))
        )
    except (ValueError, OverflowError):
        return None
    return first if all(np.array_equal(np.argsort(first), np.argsort(other)) for other in others) else None


def read_numbers(
    columns: Mapping[str, Sequence[str]], place: Callable[[int], str], comma_may_be_decimal: bool
) -> dict[str, Floats]:
    """All the columns use one decimal mark. `place` names a row in an error."""
    if not comma_may_be_decimal and all(_PLAIN.fullmatch("".join(column)) for column in columns.values()):
        with suppress(ValueError):  # The slow way names the cell.
            return {name: np.fromiter(map(float, column), float, len(column)) for name, column in columns.items()}
    texts = {text for column in columns.values() for text in column}
    marks = decimal_marks(texts)
    mark = "," if marks == {","} else "."
    faulty = {text for text in texts if not text.strip()}
    if not marks:
        unread = ({text for text in texts if each not in decimal_marks([text])} for each in ".,")
        faulty |= min(unread, key=len) if comma_may_be_decimal else next(unread)
    is_doubtful = comma_may_be_decimal and len(marks) > 1
    doubtful = {text for text in texts if re.search("[.,．，]", text)} if is_doubtful else set()
    for name, column in columns.items():
        for index, text in enumerate(column if faulty or doubtful else ()):
            if text in doubtful:
                raise InputError(f"{place(index)}: {thousands_or_decimals(name, text)}")
            if text in faulty:
                fault = (
                    f"is “{text.strip()[:40]}”, which is not a number"
                    if text.strip()
                    else "is empty. For none, write 0"
                )
                raise InputError(f"{place(index)}: {name} {fault}.")
    reading = dict(zip(texts, map(float, plain_numbers(texts, mark)), strict=True))
    return {name: np.array([reading[text] for text in column], float) for name, column in columns.items()}
