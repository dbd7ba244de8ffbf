"""From rows to a fact that says no more than they do: for which keys a tag or a dimension is unknown, and why."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from whyset.executor.arrivals import key_text
from whyset.executor.freshness import Finding
from whyset.executor.source import Table, is_undecoded, text_of
from whyset.i18n import Words, phrase
from whyset.planner.dimensions import Dimensions, tag_rows
from whyset.planner.spelling import MISSPELT, lookalikes, plain
from whyset.rules.facts import Fact
from whyset.runbooks.model import Tag
from whyset.runbooks.queries import arbitrary_limit

_REASONS_SHOWN = 3
NO_DATA = phrase("No data for {key}: {gap}.")
_NULL = phrase("The dimensions query gives {key} a NULL {name}.")
_TORN = phrase("The dimensions query has rows for {key} that differ in {name}. Keep one, or give an array of values.")


def fact_of(rows: Sequence[Sequence[object]], sql: str | None, say: Words) -> Fact:
    doubtful = frozenset(text_of(row[0]) for row in rows if len(row) > 1 and row[0] is not None and _is_unread(row[1]))
    reason = say("The detail of {key} is NULL, or not UTF-8.", key=min(doubtful)) if doubtful else ""
    return Fact("fetched", tag_rows(rows), reason=reason, sql=sql, doubtful=doubtful)


def _is_unread(detail: object) -> bool:
    return detail is None or (isinstance(detail, str) and not detail.isdigit() and is_undecoded(detail))


def dimension_fact(dimensions: Dimensions, name: str, keys: frozenset[str] | None, say: Words) -> Fact:
    """With no `keys`, for all. One with a NULL then keeps its row, since it may be in any group."""
    if keys is None:
        fact = dimension_fact(dimensions, name, dimensions.keys, say)
        return replace(
            fact, rows=dict.fromkeys(dimensions.keys - dimensions.unlisted, "") | dict(fact.rows), is_whole=True
        )
    rows = {key: values for key, values in dimensions.values(name).items() if key in keys}
    torn = dimensions.torn(name) & keys
    reason = say(_TORN, key=min(torn), name=name) if torn else "The dimensions query has no row for the key."
    fact = Fact("fetched", rows, frozenset(rows), reason, doubtful=torn)
    return without(fact, {key: say(_NULL, key=key, name=name) for key in dimensions.lacking(name) & keys}, keys)


def without(fact: Fact, doubts: Mapping[str, str], keys: frozenset[str]) -> Fact:
    """The fact, unknown for the keys in `doubts`. `keys` are all that verdicts are wanted for."""
    if not doubts:
        return fact
    reasons = list(dict.fromkeys(doubts[key] for key in sorted(doubts)))
    covered = (keys.union(fact.rows) if fact.covered is None else fact.covered).difference(doubts)
    reason = " ".join(reasons[:_REASONS_SHOWN]) + " …" * (len(reasons) > _REASONS_SHOWN)
    return replace(fact.only(fact.rows.keys() - doubts.keys()), covered=covered, reason=reason)


@dataclass(frozen=True)
class Doubts:
    """Of one tag's rows, for the keys that verdicts are wanted for."""

    tag: Tag
    table: Table
    keys: frozenset[str]
    data: Finding
    say: Words

    def of_plain(self, fact: Fact, strays: Collection[str]) -> dict[str, str]:
        """`strays` are the tag's keys that nothing else knows."""
        found = self._cut(self.keys - fact.rows.keys())
        found |= {
            key: self.say(MISSPELT, key=key, other=other)
            for key, other in lookalikes(self.keys - fact.rows.keys(), strays).items()
        }
        return found | {
            key: self.say(NO_DATA, key=key, gap=gap) for key, (gap, _) in self.data.silent.items() if key in self.keys
        }

    def of_coarse(self, dimensions: Dimensions) -> dict[str, str]:
        by, rows, say = self.tag.by, self.table.rows, self.say
        name, everywhere = ", ".join(by), dimensions.places(by)
        places = {key: everywhere[key] for key in self.keys if key in everywhere}
        hit = {tuple(map(text_of, row[: len(by)])) for row in rows}
        missed = {key for key in places if hit.isdisjoint(places[key])}
        found = self._cut(missed)
        text = phrase(
            "It has a row for “{other}”, and no key has that {name}. Spell them as the dimensions query does."
        )
        known = [{place[column] for each in everywhere.values() for place in each} for column in range(len(by))]
        for stray in dimensions.unplaced(by, rows):
            meant = [_meant_by(value, values) for value, values in zip(stray, known, strict=True)]
            for key in missed - found.keys():
                if any(self._may_be(place, meant) for place in places[key]):
                    found[key] = say(text, other=key_text(stray), name=name)
        torn = (dimensions.torn(*by) & places.keys()) - missed
        found |= {key: say(_TORN, key=key, name=name) for key in torn if not places[key] <= hit}
        found |= {key: say(_NULL, key=key, name=name) for key in dimensions.lacking(*by) & self.keys if rows}
        silent = self.data.silent
        for key, own in places.items():
            for place in silent.keys() & map(key_text, own):
                found[key] = say(NO_DATA, key=place, gap=silent[place][0])
        return found

    def _may_be(self, place: tuple[str, ...], meant: Sequence[set[str] | None]) -> bool:
        """A value like none that is known could be any, unless the table has this place under its own name too."""
        if None in meant and key_text(place) in (self.data.present or ()):
            return False
        return all(values is None or value in values for value, values in zip(place, meant, strict=True))

    def _cut(self, absent: Collection[str]) -> dict[str, str]:
        limit = arbitrary_limit(self.tag.sql or "")
        if limit is None or len(self.table.rows) < limit:
            return {}
        return dict.fromkeys(
            absent, self.say("Its LIMIT of {limit} may have cut off other keys. Remove it.", limit=limit)
        )


def _meant_by(value: str, known: set[str]) -> set[str] | None:
    return {value} if value in known else {each for each in known if plain(each) == plain(value)} or None
