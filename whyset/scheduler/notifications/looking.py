"""What a run can prove about keys: which it looked at, and whether a later window has been seen already."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from whyset.rules.facts import SKIPPED, Fact
from whyset.rules.result import Result
from whyset.serial import from_json
from whyset.store.key_states import RunbookState, Sighting
from whyset.store.runs import Run, facts

_ALL_KEYS = ""
_MAX_LOOKS = 100


@dataclass(frozen=True)
class Look:
    """One run, as evidence about keys."""

    runbook: str
    sighting: Sighting
    start: datetime
    alerted: frozenset[str] | None
    """The keys that its alerts named, which may be none. None for a schedule's run."""
    result: Result
    clears: Callable[[str], bool]
    """Whether this run proves that the key has stopped alerting."""
    overruled: Callable[[str], bool]
    """Whether a complete run of a later window has looked at the key."""
    incomplete: str
    """Why something may alert that has no verdict."""

    def alerts_for(self, key: str) -> bool:
        return self.alerted is not None and (not self.alerted or key in self.alerted)


def look_of(connection: Connection, run: Run, result: Result, book: RunbookState, now: datetime) -> Look:
    """Also notes a complete run in `book`."""
    # A window that ends in the future would otherwise overrule every run until then.
    sighting = Sighting(min(run.request.end, now), run.number, run.id)
    main = result.main
    later = [
        Fact("fetched") if scope == _ALL_KEYS else _stored(connection, seen.run, main)
        for scope, seen in book.looks.items()
        if seen >= sighting
    ]
    # The request's filters won't do: an alert's labels can add to them, and only the stored tag says what passed.
    stored = _stored(connection, run.id, main)
    own = stored if is_complete(result) else SKIPPED
    if own.state == "fetched":
        _remember(book, own.covered, sighting)

    def clears(key: str) -> bool:
        # With no dimensions to list the keys, the stored tag covers only those that alert now.
        if own.state == "fetched" and not result.where and result.exclude.keys() == {result.key}:
            return key not in result.exclude[result.key]
        return own.covers(key)

    def overruled(key: str) -> bool:
        return any(fact.covers(key) for fact in later)

    alerted = frozenset(run.request.alerted.keys if run.request.alerted else ()) if run.trigger == "alert" else None
    return Look(run.runbook, sighting, run.request.start, alerted, result, clears, overruled, stored.incomplete)


def is_complete(result: Result) -> bool:
    """An alert that the main tag misses casts doubt on every other absence from it."""
    return result.ok and not result.not_reproduced


def _stored(connection: Connection, run_id: str, tag: str) -> Fact:
    body = connection.scalar(select(facts.c.body).where(facts.c.run_id == run_id, facts.c.name == tag))
    return from_json(Fact, body) if body else SKIPPED


def _remember(book: RunbookState, covered: frozenset[str] | None, sighting: Sighting) -> None:
    scope = _ALL_KEYS if covered is None else hashlib.sha256(repr(sorted(covered)).encode()).hexdigest()[:16]
    book.looks[scope] = max(sighting, book.looks.get(scope, sighting))
    whole = book.looks.get(_ALL_KEYS)
    newest = sorted(book.looks.items(), key=lambda item: item[1], reverse=True)[:_MAX_LOOKS]
    book.looks = {scope: seen for scope, seen in newest if whole is None or seen >= whole}
    if whole:
        book.looks[_ALL_KEYS] = whole
