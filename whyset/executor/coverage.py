"""Whether a table has the rows that a tag needs, as a whole and key by key, going by the table's own history.

One glance at the stretch and the hour before it settles the usual case. Only what looks amiss there is looked up in
the days before, since that may read much of a large table.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import pairwise
from operator import or_
from typing import Literal, get_args

import anyio

from whyset.executor.arrivals import WORD, Arrivals, Minutes, Series, UnreadableError, unpacked
from whyset.executor.rhythm import DAY, FEWEST_BEATS, HOUR, LONG_RUN, Gap, Need, Rhythm, gap_in, is_behind, rhythm_of

SHORTEST_HISTORY = 45
TABLE_HISTORY, KEY_HISTORY = 15 * DAY, 8 * DAY
_GLANCE_BEFORE, _GLANCE_AFTER = 70, 3
_STRAGGLING = 10
_LONGEST_BY_MINUTE = 4 * HOUR
# Hours before the stretch at which a few minutes are read, to find the keys that have gone quiet since.
_ROLL_CALLS = (1, 2, 3, 4, 6, 12, 24, 72, 168)
_ROLL_CALL = range(-1, 6)

Look = Literal["steady", "patchy", "scarce", "amiss"]
"""How a key looks at a glance. A scarce one has too few rows to tell."""


@dataclass(frozen=True)
class Watch:
    """Keys whose data matters even if they went quiet long ago."""

    keys: frozenset[str] = frozenset()
    lost: frozenset[str] = frozenset()
    """They had no data at the last look, and so have none until they have rows again."""
    named: frozenset[str] = frozenset()
    """A person asked about them."""


@dataclass(frozen=True)
class Standing:
    """Of a table as a whole."""

    minutes: Minutes = ()
    rhythm: Rhythm | None = None
    """None for a table that is not judged."""
    gap: Gap | None = None
    is_behind: bool = False
    is_empty: bool = False


@dataclass(frozen=True)
class Attendance:
    present: frozenset[str] = frozenset()
    """The keys that have rows in or just before the stretch, whether they were asked about or not."""
    steady: frozenset[str] = frozenset()
    """Those that were asked about, and have their rows regularly."""
    gaps: Mapping[str, Gap] = field(default_factory=dict)


class Coverage:
    """Of one table for one stretch, in one run. Its methods raise UnreadableError."""

    def __init__(
        self,
        series: Series,
        need: Need,
        now: int,
        arrivals: Callable[[Series], Arrivals],
        shortest: int = SHORTEST_HISTORY,
    ) -> None:
        self._series, self._need, self._now, self._shortest = series, need, now, shortest
        self._by_key, self._whole = arrivals(series), arrivals(series.whole)
        self._arrivals, wanted = arrivals, need.minutes
        self._glanced = range(wanted.start - _GLANCE_BEFORE, wanted.stop + _GLANCE_AFTER)
        self._size = 1 if len(wanted) <= _LONGEST_BY_MINUTE else -(-len(wanted) // WORD)
        self._masks: dict[frozenset[str] | None, dict[int, list[str]] | None] = {}
        self._standing: Standing | None = None
        self._attendance: dict[tuple[object, ...], Attendance] = {}
        self._lock = anyio.Lock()

    async def standing(self, keys: frozenset[str] | None) -> Standing:
        """`keys` are those that will be asked about. If they have their rows, so has the table."""
        async with self._lock:
            if self._standing is None:
                self._standing = await self._by_some_keys(keys) or await self._by_all_keys() or await self._by_history()
            return self._standing

    async def attendance(self, keys: frozenset[str] | None, watch: Watch) -> Attendance:
        """Of `keys`, or with None of all."""
        table = await self.standing(keys)
        async with self._lock:
            if (asked := (keys, watch)) not in self._attendance:
                masks = await self._glance(keys)
                found = Attendance(frozenset(key for alike in (masks or {}).values() for key in alike))
                if masks is not None and table.rhythm:
                    found = await self._attend(table, masks, found.present, keys, watch)
                self._attendance[asked] = found
            return self._attendance[asked]

    async def _glance(self, keys: frozenset[str] | None) -> dict[int, list[str]] | None:
        """None if the table has no such key columns."""
        keys = None if None in self._masks else keys
        if keys is not None and not keys:
            return {}
        if keys not in self._masks:
            minutes = self._glanced if self._size == 1 else self._need.minutes
            try:
                self._masks[keys] = await self._by_key.masks(minutes, self._size, keys) if self._series.keys else None
            except UnreadableError as error:
                if not error.stuck.needs_sql:
                    raise
                if self._series.joined:
                    self._series = self._series.through_its_join
                    self._by_key = self._arrivals(self._series)
                    return await self._glance(keys)
                self._masks[None] = self._masks[keys] = None
        return self._masks[keys]

    async def _by_some_keys(self, keys: frozenset[str] | None) -> Standing | None:
        """Rows that any keys have, the table has. That may spare a look at all of them."""
        if not (masks := await self._glance(keys)):
            return None
        if self._size == 1:
            found = self._at_a_glance(unpacked(reduce(or_, masks), self._glanced.start))
        else:
            fullest = masks[max(masks, key=int.bit_count)][0]
            found = self._at_a_glance((await self._by_key.minutes(self._glanced, [fullest])).get(fullest, ()))
        return found if found and found.rhythm == Rhythm(1, 1) and not found.is_behind else None

    async def _by_all_keys(self) -> Standing | None:
        if self._size == 1 and self._masks.get(None) is not None:
            return self._at_a_glance(unpacked(reduce(or_, self._masks[None] or (), 0), self._glanced.start))
        return self._at_a_glance((await self._whole.minutes(self._glanced)).get("", ()))

    def _at_a_glance(self, minutes: Minutes) -> Standing | None:
        """None if it takes more history to tell."""
        wanted = self._need.minutes
        rhythm = rhythm_of(minutes, wanted, 0)
        if rhythm is None or gap_in(minutes, rhythm, self._need, self._now):
            return None
        return Standing(minutes, rhythm, is_behind=is_behind(minutes, rhythm, wanted.stop))

    async def _by_history(self) -> Standing:
        wanted = self._need.minutes
        read = range(wanted.start - TABLE_HISTORY, wanted.stop + DAY)
        minutes = (await self._whole.minutes(read)).get("", ())
        before = minutes[: bisect_left(minutes, wanted.start)]
        # Its regular days may lie further back, or ahead.
        if not before or (len(before) < 2 * HOUR and before[0] < read.start + DAY and before[-1] < wanted.start - DAY):
            first, last, following = await self._whole.edges(wanted.start)
            if not first:
                return Standing(is_empty=await self._whole.is_empty())
            nearest = range(last - TABLE_HISTORY, last + 1) if last else range(following, following + TABLE_HISTORY)
            if first < read.start or not (last or minutes[FEWEST_BEATS:]):
                minutes = tuple(sorted({*minutes, *(await self._whole.minutes(nearest)).get("", ())}))
        if (rhythm := rhythm_of(minutes, wanted, self._shortest)) is None:
            return Standing(minutes)
        return Standing(
            minutes, rhythm, gap_in(minutes, rhythm, self._need, self._now), is_behind(minutes, rhythm, wanted.stop)
        )

    async def _attend(
        self,
        table: Standing,
        masks: dict[int, list[str]],
        present: frozenset[str],
        keys: frozenset[str] | None,
        watch: Watch,
    ) -> Attendance:
        watched, lost = watch.keys | watch.named, watch.lost
        looks: dict[Look, set[str]] = {look: set() for look in get_args(Look)}
        for mask, alike in masks.items():
            if asked := alike if keys is None else keys.intersection(alike):
                looks[self._look_of(mask, table)].update(asked)
        amiss, scarce = looks["amiss"], looks["scarce"] | ((watched | lost | (keys or frozenset())) - present)
        if keys is None or scarce:
            called = await self._roll_call(None if keys is None else scarce)
            # A young table has no roll to call, and costs little to read.
            worth_a_look = called | watched | lost | (present if keys is not None or not called else set())
            amiss |= (scarce & worth_a_look) | (called - present if keys is None else set())
        gaps = await self._gaps_of(amiss, table)
        if self._slots_of(table):
            # Where keys have rows as a rule, one that is asked about by name and has none is not known to be well.
            lost |= watch.named if 2 * len(looks["steady"]) > len(present) else frozenset()
            gaps |= {key: Gap(None, None, len(self._need.minutes)) for key in lost - present - gaps.keys()}
        return Attendance(present, frozenset(looks["steady"]), gaps)

    def _look_of(self, mask: int, table: Standing) -> Look:
        need = self._need
        if self._size > 1:
            lacking = 1 - mask.bit_count() / max(1, self._slots_of(table))
            return "steady" if lacking <= 0 or (lacking < need.share and not need.minds_holes) else "amiss"
        minutes = unpacked(mask, self._glanced.start)
        if len(minutes) <= FEWEST_BEATS:
            return "steady" if minutes == self._glimpse_of(table) else "scarce"
        if (rhythm := rhythm_of(minutes, need.minutes, 0)) is None:
            return "patchy"
        return "amiss" if self._gap_of_key(minutes, rhythm, table) else "steady"

    def _slots_of(self, table: Standing) -> int:
        """How many bits of a mask the table has rows for."""
        wanted = self._need.minutes
        edges = (bisect_left(table.minutes, each) for each in (*wanted[:: self._size], wanted.stop))
        return sum(first < following for first, following in pairwise(edges))

    def _glimpse_of(self, table: Standing) -> Minutes:
        return tuple(minute for minute in table.minutes if minute in self._glanced)

    async def _roll_call(self, keys: Collection[str] | None) -> set[str]:
        hour = self._need.minutes.start // HOUR
        calls = [
            range((hour - back) * HOUR + _ROLL_CALL.start, (hour - back) * HOUR + _ROLL_CALL.stop)
            for back in _ROLL_CALLS
        ]
        return await self._by_key.keys(calls, keys)

    async def _gaps_of(self, keys: set[str], table: Standing) -> dict[str, Gap]:
        wanted, gaps = self._need.minutes, {}
        slow = FEWEST_BEATS * (table.rhythm.step if table.rhythm else 0)

        @cache
        def judged(minutes: Minutes) -> Gap | None:
            # In a table of errors, a key's rows begin with its trouble and end with it.
            is_newcomer = minutes[0] > max(began, wanted.start - back) + HOUR and minutes[0] < wanted.start
            rhythm = rhythm_of(minutes, wanted, LONG_RUN if is_newcomer else self._shortest)
            return self._gap_of_key(minutes, rhythm, table) if rhythm else None

        # One day clears most suspects. It takes a week to know a key's habits, or one that stopped days ago.
        for back in (DAY + slow, KEY_HISTORY + slow):
            if keys:
                found = await self._by_key.minutes(range(wanted.start - back, wanted.stop + DAY), keys)
                began = min([table.minutes[0], *(minutes[0] for minutes in found.values())])
                judged.cache_clear()
                gaps = {key: gap for key in keys & found.keys() if (gap := judged(found[key]))}
                keys = {key for key in keys if key in gaps or key not in found or found[key][-1] < wanted.start}
        return gaps

    def _gap_of_key(self, minutes: Minutes, rhythm: Rhythm, table: Standing) -> Gap | None:
        """What the whole table lacks is not held against one key."""

        def table_has(minute: int) -> bool:
            place = bisect_left(table.minutes, minute - rhythm.step // 2)
            return place < len(table.minutes) and table.minutes[place] <= minute + rhythm.step // 2

        # The keys' newest rows don't arrive together.
        now = min(self._now, max(table.minutes[-1] + 1, self._now - _STRAGGLING))
        return gap_in(minutes, rhythm, self._need, now, table_has)
