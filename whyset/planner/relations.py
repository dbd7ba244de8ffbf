"""From a relation's rows to a fact: each key with the keys that it is related to."""

from collections.abc import Iterator
from dataclasses import replace

from whyset.executor.arrivals import key_text
from whyset.executor.source import Table, text_of
from whyset.i18n import Words
from whyset.planner.dimensions import details_by_key
from whyset.planner.doubts import without
from whyset.planner.spelling import MISSPELT, lookalikes
from whyset.rules.facts import Fact
from whyset.rules.keys import joined, split
from whyset.runbooks.compiler import is_a_relation
from whyset.runbooks.model import Runbook


def relation_fact(runbook: Runbook, name: str, table: Table, known: frozenset[str], say: Words) -> Fact:
    """`known` are the keys that the main tag knows. A NULL or empty related key, as at the top of a tree, is none."""
    sql = runbook.relations[name]
    if not is_a_relation(runbook, table.columns):
        return Fact.unknown(say("Give the key, and then the related key."), sql)
    if not table.rows:
        return Fact.unknown(say("The relation's query gives no rows."), sql)
    fact = Fact("fetched", details_by_key(_pairs(table)), sql=sql, is_whole=True)
    if runbook.parts and len(table.columns) == 2:
        return _through_one_part(
            fact, runbook.parts.index(table.columns[0].rpartition(".")[2]), len(runbook.parts), known
        )
    related = {other for each in fact.rows.values() for other in each.split("\n")}
    misspelt = lookalikes(known - fact.rows.keys(), fact.rows.keys() - known)
    doubts = {key: say(MISSPELT, key=key, other=other) for key, other in misspelt.items()}
    strays = lookalikes(related - known, known - related)
    for key, each in fact.rows.items() if strays else ():
        if other := min(strays.keys() & each.split("\n"), default=None):
            doubts[key] = say(MISSPELT, key=strays[other], other=other)
    return without(fact, doubts, known.union(related))


def _pairs(table: Table) -> Iterator[tuple[str, str]]:
    width = len(table.columns) // 2
    for row in table.rows:
        own, related = row[:width], row[width:]
        for other in ([each] for each in related[0]) if width == 1 and isinstance(related[0], list) else [related]:
            if None not in own:
                yield key_text(own), key_text(other) if all(map(text_of, other)) else ""


def _through_one_part(fact: Fact, place: int, width: int, known: frozenset[str]) -> Fact:
    """A related key is the same in its other parts: the parent of (domain, pop) is (domain, that POP's parent)."""
    rows: dict[str, str] = {}
    pending = list(known)
    while pending:
        if (key := pending.pop()) not in rows:
            parts = split(key, width)
            values = filter(None, fact.rows.get(parts[place], "").split("\n"))
            others = [joined([*parts[:place], value, *parts[place + 1 :]]) for value in values]
            rows[key] = "\n".join(others)
            pending += others
    return replace(fact, rows=rows, covered=frozenset(rows))
