"""Asks a table in which minutes it has rows, key by key. The replies are bit masks, and so stay small."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from whyset.executor.agent import MANY_KEYS, Stuck, Subtask
from whyset.executor.pushdown import fits_a_request, keys_parameter, values_by_column
from whyset.executor.source import Table, is_undecoded, text_of
from whyset.rules.keys import joined, split

WORD = 64
# One minute in so many. A prime, so that no table's beat stays out of step with it.
_SAMPLE = 31
_EARLIEST, _LATEST = 365 * 24 * 60, 2**32 // 60

Execute = Callable[[Subtask], Awaitable[Table | Stuck]]
Minutes = tuple[int, ...]


class UnreadableError(Exception):
    def __init__(self, stuck: Stuck) -> None:
        super().__init__(stuck.reason)
        self.stuck = stuck


@dataclass(frozen=True)
class Series:
    """A table, by one of its times."""

    table: str
    clock: str
    scale: int = 0
    """For a time kept as a number, how many of them make a second."""
    dates: tuple[str, ...] = ()
    """Coarser times, by which the table may be partitioned."""
    keys: tuple[str, ...] = ()
    key_tests: tuple[str, ...] = ()
    """The query's own limits on its keys. Others are none of its business."""
    form: str = ""
    """For a time kept as text or digits, its format."""
    shift: int = 0
    """For a local time kept without its zone, by how many minutes it is ahead."""
    joined: str = ""
    source: str = ""
    """What is read in the table's place."""

    @property
    def whole(self) -> "Series":
        return replace(self, keys=(), key_tests=())

    @property
    def through_its_join(self) -> "Series":
        keys = tuple(f"whyset_joined{place}" for place in range(len(self.keys)))
        return replace(self, keys=keys, joined="", source=self.joined)

    @property
    def seconds(self) -> str:
        time = f"intDiv({self.clock}, {self.scale})" if self.scale else f"toDateTime({self.clock})"
        time = f"parseDateTimeBestEffortOrZero(toString({self.clock}), 'UTC')" if self.form else time
        return f"toUInt32(toUInt32({time}) - {self.shift * 60})" if self.shift else f"toUInt32({time})"

    def within(self, minutes: range) -> str:
        """In terms of the column itself, so that ClickHouse can use its index."""

        def between(clock: str, margin: int) -> str:
            ends = (end + self.shift for end in (minutes.start - margin, minutes.stop + margin))
            low, high = (self._literal(min(max(end, _EARLIEST), _LATEST) * 60, clock) for end in ends)
            return f"({clock}) >= {low} AND ({clock}) < {high}"

        return " AND ".join([between(self.clock, 0), *(between(each, 2 * 24 * 60) for each in self.dates)])

    def _literal(self, seconds: int, clock: str) -> str:
        if clock == self.clock and self.form:
            return f"'{datetime.fromtimestamp(seconds, UTC):{self.form}}'"
        return str(seconds * self.scale) if clock == self.clock and self.scale else f"toDateTime({seconds}, 'UTC')"


def key_text(values: Iterable[object]) -> str:
    return joined([text_of(value) for value in values])


class Arrivals:
    """Its methods raise UnreadableError. With no key columns, the one key is the empty text."""

    def __init__(self, series: Series, execute: Execute) -> None:
        self._series, self._execute = series, execute
        self._names = [f"whyset_key{place}" for place in range(len(series.keys))]

    async def masks(self, minutes: range, size: int, only: Collection[str] | None) -> dict[int, list[str]]:
        """Keys by their mask, which has a bit for each `size` minutes. For a few words at most."""
        if size < _SAMPLE:
            return await self._masks(minutes, size, only)
        # A sample of the rows fills the masks of most keys. The others need every row.
        found, full = await self._masks(minutes, size, only, _SAMPLE), 2 ** -(-len(minutes) // size) - 1
        rest = set(only or ()).union(*found.values()).difference(found.get(full, ()))
        if full not in found or (rest and not self._narrows(rest)):
            return await self._masks(minutes, size, only)
        others = await self._masks(minutes, size, rest) if rest else {}
        return others | {full: found[full] + others.get(full, [])}

    async def _masks(
        self, minutes: range, size: int, only: Collection[str] | None, every: int = 1
    ) -> dict[int, list[str]]:
        slot = f"intDiv(toUInt32({self._series.seconds} - {minutes.start * 60}), {size * 60})"
        count = -(-len(minutes) // (size * WORD))
        words = [f"groupBitOr(bitShiftLeft(toUInt64(1), {slot}))"]
        if count > 1:
            bit = f"bitShiftLeft(toUInt64(1), {slot} % {WORD})"
            words = [f"groupBitOrIf({bit}, intDiv({slot}, {WORD}) = {place})" for place in range(count)]
        inner = self._select(f"[{', '.join(words)}] AS whyset_words", [minutes], only, [], every)
        keys = f"groupArray(tuple({', '.join(self._names)}))" if self._names else "[[]]"
        rows = await self._rows(f"SELECT whyset_words, {keys} FROM ({inner}) GROUP BY whyset_words", only)
        masks = {_joined(enumerate(words)): [key_text(_parts(key)) for key in keys] for words, keys in rows}
        return {mask: keys for mask, keys in masks.items() if mask}

    async def minutes(self, stretch: range, only: Collection[str] | None = None) -> dict[str, Minutes]:
        found: dict[str, Minutes] = {}
        for mask, keys in (await self._patterns(stretch, only)).items():
            found |= dict.fromkeys(keys, unpacked(mask, stretch.start))
        return found

    async def _patterns(self, stretch: range, only: Collection[str] | None) -> dict[int, list[str]]:
        """Keys by their mask, which has a bit for each minute of the stretch."""
        minute = f"intDiv({self._series.seconds}, 60)"
        bits = f"groupBitOr(bitShiftLeft(toUInt64(1), {minute} % {WORD})) AS whyset_bits"
        inner = self._select(f"intDiv({minute}, {WORD}) AS whyset_word, {bits}", [stretch], only, ["whyset_word"])
        keys = f"tuple({', '.join(self._names)})" if self._names else "[]"
        grouped = f"SELECT {keys} AS whyset_key, arraySort(groupArray((whyset_word, whyset_bits))) AS whyset_words"
        alike = f"SELECT whyset_words, groupArray(whyset_key) FROM ({grouped} FROM ({inner}) GROUP BY whyset_key)"
        first, spare = divmod(stretch.start, WORD)
        return {
            _joined((word - first, bits) for word, bits in map(_parts, words)) >> spare: [
                key_text(_parts(key)) for key in keys
            ]
            for words, keys in await self._rows(f"{alike} GROUP BY whyset_words", only)
        }

    async def keys(self, stretches: Sequence[range], only: Collection[str] | None) -> set[str]:
        inner = self._select("count()", stretches, only, [])
        [[keys]] = await self._rows(f"SELECT groupArray(tuple({', '.join(self._names)})) FROM ({inner})", only)
        return {key_text(_parts(key)) for key in keys}

    async def edges(self, minute: int) -> tuple[int, int, int]:
        """The table's first minute, its last before this one, and its first from this one on. 0 where there is none."""
        each, series = f"intDiv({self._series.seconds}, 60)", self._series
        asked = f"min({each}), maxIf({each}, {each} < {minute}), minIf({each}, {each} >= {minute})"
        [row] = await self._rows(f"SELECT {asked} FROM {series.table} WHERE {series.within(range(_LATEST))}", None)
        first, last, following = (int(value or 0) for value in row)
        return first, last, following

    async def is_empty(self) -> bool:
        return not await self._rows(f"SELECT 1 FROM {self._series.table} LIMIT 1", None)

    def _select(
        self, what: str, stretches: Sequence[range], only: Collection[str] | None, by: list[str], every: int = 1
    ) -> str:
        series = self._series
        keys = [f"{key} AS {name}" for key, name in zip(series.keys, self._names, strict=True)]
        wanted = " OR ".join(f"({series.within(each)})" for each in stretches)
        wanted = " AND ".join(f"({each})" for each in (wanted, *series.key_tests))
        if every > 1:
            wanted += f" AND toUInt32({stretches[-1].stop * 60 - 1} - {series.seconds}) % {every * 60} < 60"
        if self._narrows(only):
            for place, key in enumerate(series.keys):
                wanted += f" AND toString({key}) IN {{{keys_parameter(place)}:Array(String)}}"
        grouping = f" GROUP BY {', '.join(columns)}" if (columns := [*self._names, *by]) else ""
        return f"SELECT {', '.join([*keys, what])} FROM {series.source or series.table} WHERE {wanted}{grouping}"

    def _narrows(self, only: Collection[str] | None) -> bool:
        if only is None or len(only) > MANY_KEYS or not self._names:
            return False
        return fits_a_request(only) and not any(
            is_undecoded(part) for key in only for part in split(key, len(self._names))
        )

    async def _rows(self, sql: str, only: Collection[str] | None) -> list[list[Any]]:
        params = values_by_column(only or (), len(self._names)) if self._narrows(only) else {}
        table = await self._execute(Subtask(f"freshness of {self._series.table}", sql, params=params))
        if isinstance(table, Stuck):
            raise UnreadableError(table)
        return table.rows


def unpacked(mask: int, first: int = 0) -> Minutes:
    if not mask & (mask + 1):
        return tuple(range(first, first + mask.bit_length()))
    return tuple(first + place for place, bit in enumerate(reversed(f"{mask:b}")) if bit == "1")


def _joined(words: Iterable[tuple[int, int | str | None]]) -> int:
    return sum(int(bits or 0) << (WORD * place) for place, bits in words)


def _parts(value: Any) -> list[Any]:
    """ClickHouse may name a tuple's parts after their columns, and JSON then has an object."""
    return list(value.values()) if isinstance(value, dict) else list(value)
