"""The checker's opinion of a result's incidents: they cover each verdict once, and blame only what the facts show."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime

from whyset.rules.facts import SKIPPED, Fact, Facts
from whyset.rules.plan import Plan
from whyset.rules.result import Difference, Incident


def incident_faults(
    plan: Plan, facts: Facts, owed: Mapping[str | None, set[str]], incidents: Sequence[Incident]
) -> Iterator[Difference]:
    """`owed` has each cause's keys, by the checker's own count, and under None those that have no cause."""
    listed: defaultdict[str | None, list[str]] = defaultdict(list)
    seen, ties = set(), _Ties(plan, facts)
    for incident in incidents:
        cause = incident.cause
        listed[cause] += incident.keys
        identity = cause, incident.unexplained, frozenset(incident.culprit.items()), frozenset(incident.lead.items())
        if identity in seen or not incident.keys:
            yield Difference("incident", None, cause, f"An incident of “{cause}” is empty, or repeats another.")
        seen.add(identity)
        for name, value in incident.culprit.items():
            is_declared = name in plan.culprits.get(cause or "", ())
            tied = ties.among(incident.keys, name, value) if is_declared else set()
            for key in (key for key in incident.keys if key not in tied):
                yield Difference("incident", key, cause, f"Nothing ties {key} to the culprit {name} = {value}.")
    for cause in listed.keys() | owed.keys():
        keys, wanted = listed[cause], owed.get(cause, set())
        if len(keys) != len(wanted) or set(keys) != wanted:
            strays = sorted(wanted.symmetric_difference(keys)) or [Counter(keys).most_common(1)[0][0]]
            for key in strays:
                message = f"The incidents of “{cause}” don't hold {key} as often as its verdict does."
                yield Difference("incident", key, cause, message)


class _Ties:
    def __init__(self, plan: Plan, facts: Facts) -> None:
        self._key, self._facts = plan.key, facts
        self._below: dict[str, dict[str, list[str]]] = {}

    def among(self, keys: Sequence[str], name: str, value: str) -> set[str]:
        if name == self._key:
            return {value}
        tag, _, field = name.partition(".")
        fact = self._facts.get(tag, SKIPPED)
        tied = {key for key in keys if _is_made_of(value, _cells(fact, field, key))}
        return tied if field or len(tied) == len(keys) else tied | self._leading_to(value, name)

    def _leading_to(self, target: str, relation: str) -> set[str]:
        if relation not in self._below:
            self._below[relation] = {}
            for key, others in self._facts.get(relation, SKIPPED).rows.items():
                for other in others.split("\n"):
                    self._below[relation].setdefault(other, []).append(key)
        reached, pending = set[str](), [target]
        while pending:
            fresh = [key for key in self._below[relation].get(pending.pop(), ()) if key not in reached]
            reached.update(fresh)
            pending += fresh
        return reached


def _cells(fact: Fact, field: str, key: str) -> set[str]:
    if not field:
        return set(fact.rows.get(key, "").split("\n"))
    rows = [dict(zip(fact.fields, row, strict=True)) for row in (fact.records or {}).get(key, ())]
    cells = [row[field] for row in rows if row.get(field) is not None]
    if fact.fields.get(field) == "time":
        return {datetime.fromtimestamp(int(float(str(each))), UTC).isoformat()[:19] + "Z" for each in cells}
    return set(map(str, cells))


def _is_made_of(value: str, cells: set[str]) -> bool:
    """A culprit lists several values with commas, which a value may hold too."""
    return set(value.split(", ")) <= {piece for cell in cells for piece in cell.split(", ")}
