"""Names the thing to blame for a key's cause: the parent, the carrier or the ticket that its rule found."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from whyset.rules.evaluator import Evaluation
from whyset.rules.facts import SKIPPED, Record
from whyset.rules.network import Links
from whyset.rules.plan import Expr, Related, RowTest
from whyset.rules.row_tests import RowSearch
from whyset.rules.truth import YES

SEVERAL = ", "


class Culprits:
    """For one rule. `nodes` are all that it asks of a key."""

    def __init__(self, evaluation: Evaluation, names: Sequence[str], nodes: Sequence[Expr]) -> None:
        self._evaluation, self._names = evaluation, names
        self._hops = [node for node in nodes if isinstance(node, Related) and not node.every]
        searches = (evaluation.workings.get(node) for node in nodes if isinstance(node, RowTest))
        self._searches = [each for each in searches if isinstance(each, RowSearch)]

    def of(self, key: str) -> dict[str, str]:
        """A name whose value is not known is left out."""
        found = {name: SEVERAL.join(sorted(set(self._values(name, key)) - {""})) for name in self._names}
        return {name: value for name, value in found.items() if value}

    def _values(self, name: str, key: str) -> list[str]:
        tag, _, field = name.partition(".")
        if name == self._evaluation.plan.key:
            return [key]
        if not (fact := self._evaluation.facts.get(tag, SKIPPED)).covers(key):
            return []
        if not field:
            return self._witness(name, key) or fact.rows.get(key, "").split("\n")
        if field not in fact.fields:
            return []
        place, is_time = list(fact.fields).index(field), fact.fields[field] == "time"
        cells = (row[place] for row in list(self._passing(tag, key)) or (fact.records or {}).get(key, []))
        return [_as_time(cell) if is_time else str(cell) for cell in cells if cell is not None]

    def _witness(self, relation: str, key: str) -> list[str]:
        """Of several parents, the one that the rule found. At any distance, that is the furthest."""
        for test in (each for each in self._hops if each.relation == relation):
            if isinstance(links := self._evaluation.workings.get(test), Links) and key in links.witnesses:
                return [links.furthest(key) if test.at_any_distance else links.witnesses[key]]
        return []

    def _passing(self, tag: str, key: str) -> Iterator[Record]:
        for search in self._searches:
            for choice in search.choices(key) or ():
                if (row := choice.get(tag)) and search.passes(key, choice) == YES:
                    yield row


def _as_time(seconds: float | str) -> str:
    return f"{datetime.fromtimestamp(float(seconds), UTC):%Y-%m-%dT%H:%M:%SZ}"
