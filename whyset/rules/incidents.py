"""From a result's verdicts to its incidents."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from whyset.rules.result import CauseGroup, Incident, Result


def incidents_of(result: Result) -> list[Incident]:
    """Keys with one cause and one culprit go together. Unexplained ones go by their origin, or what they share."""
    left = {key for key, verdict in result.verdicts.items() if verdict.unexplained}
    causeless = [key for key, verdict in result.verdicts.items() if not verdict.causes] if left else []
    groups: dict[str | None, CauseGroup] = {None: CauseGroup(causeless)}
    groups.update(result.causes.items())
    found = [each for cause, group in groups.items() for each in _of_cause(result, cause, group, left)]
    has_impact = any(verdict.impact is not None for verdict in result.verdicts.values())
    for incident in found:
        incident.start, incident.end = result.start, result.end
        incident.impact = total(result.verdicts[key].impact for key in incident.keys) if has_impact else None
    return worst_first(found)


def worst_first(incidents: Iterable[Incident]) -> list[Incident]:
    return sorted(incidents, key=lambda each: (each.impact is None, -(each.impact or 0), -len(each.keys)))


def total(impacts: Iterable[float | None]) -> float | None:
    known = [each for each in impacts if each is not None]
    return round(sum(known), 6) if known else None


def _of_cause(result: Result, cause: str | None, group: CauseGroup, left: set[str]) -> Iterator[Incident]:
    def incident(keys: list[str], culprit: dict[str, str], lead: dict[str, str] | None = None) -> Incident:
        is_left = lead is not None
        return Incident(
            cause, culprit, keys, owner=group.owner, action=group.action, unexplained=is_left, lead=lead or {}
        )

    def culprit_of(key: str) -> dict[str, str] | None:
        return next(each.culprit for each in result.verdicts[key].evidence if each.cause == cause)

    unexplained = [] if left.isdisjoint(group.keys) else [key for key in group.keys if key in left]
    explained = [key for key in group.keys if key not in left] if unexplained else list(group.keys)
    if explained and culprit_of(explained[0]) is None:
        yield incident(explained, {})
    elif explained:
        blamed: defaultdict[tuple[tuple[str, str], ...], list[str]] = defaultdict(list)
        for key in explained:
            blamed[tuple((culprit_of(key) or {}).items())].append(key)
        yield from (incident(keys, dict(culprit)) for culprit, keys in blamed.items())
    common = [lead for lead in result.leads if lead.is_upstream]
    common += [lead for lead in result.leads if lead.kind in ("shared", "slice")]
    first_leads = {key: tuple(lead.where.items()) for lead in reversed(common) for key in lead.keys}
    led: defaultdict[tuple[tuple[str, str], ...], list[str]] = defaultdict(list)
    for key in unexplained:
        led[first_leads.get(key, ())].append(key)
    yield from (incident(keys, {}, dict(lead)) for lead, keys in led.items())
