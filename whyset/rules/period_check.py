"""The checker's opinion of a searched period: its incidents and verdicts say what its windows say, and no more."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import combinations, takewhile

from whyset.rules.result import Check, Difference, Incident, Result


@dataclass
class _Claim:
    incident: Incident
    start: datetime
    end: datetime
    witnessed: set[str] = field(default_factory=set)
    reached: datetime | None = None
    """How far windows have covered it, from its start and with no hole."""


def check_period(windows: Iterable[Result], result: Result) -> Check:
    """`windows` are those in which something alerted, in order of time, each with the checker's opinion of it."""
    claims = [_Claim(each, each.start, each.end) for each in result.incidents if each.start and each.end]
    by_key: defaultdict[str, deque[_Claim]] = defaultdict(deque)
    for claim in sorted(claims, key=lambda each: each.start):
        for key in claim.incident.keys:
            by_key[key].append(claim)
    found: list[Difference] = []
    alerting = 0
    for window in windows:
        alerting += 1
        found += window.check.problems or _uncovered(window, by_key)
    found += [*_invented(claims), *_of_verdicts(result)]
    search = result.search
    if not search or search.alerting != alerting or len(claims) < len(result.incidents):
        found.append(Difference("state", None, None, "The windows that alerted are not those that the result counts."))
    elif (result.status == "normal" and alerting) or (result.status in ("normal", "diagnosed") and search.gaps):
        found.append(Difference("state", None, None, f"The status can't be {result.status}."))
    elif result.status == "failed" and not found:
        found.append(Difference("state", None, None, "No window could be judged, so nothing can be confirmed."))
    return Check(not found, found)


def check_answer(result: Result, answer: Mapping[str, Sequence[str]]) -> Check:
    """Of a grouping for the whole period, against a result that `check_period` has seen."""
    found = list(result.check.problems)
    for key in dict.fromkeys([*result.verdicts, *answer]):
        if key not in result.verdicts or key not in answer:
            why = "has no verdict, though it alerts" if key in result.verdicts else "alerts in no window"
            found.append(Difference("key", key, None, f"{key} {why}."))
            continue
        verdict = result.verdicts[key]
        for cause in (cause for cause in verdict.causes if cause not in answer[key]):
            found.append(Difference("missing", key, cause, f"{key} lacks “{cause}”, which a window gives it."))
        for cause in (cause for cause in answer[key] if cause not in verdict.causes):
            if cause in verdict.possible:
                found.append(
                    Difference("unproven", key, cause, f"{key} has “{cause}”, which hinges on an unknown tag.")
                )
            else:
                found.append(Difference("extra", key, cause, f"{key} has “{cause}”, which no window gives it."))
    return Check(not found, found)


def _uncovered(window: Result, by_key: Mapping[str, deque[_Claim]]) -> Iterator[Difference]:
    start, end = window.start, window.end
    assert start
    assert end
    for seen in window.incidents:
        for key in seen.keys:
            ahead = by_key[key]
            while ahead and ahead[0].end < end:
                ahead.popleft()
            spanning = [each for each in takewhile(lambda each: each.start <= start, ahead) if each.end >= end]
            same = [each for each in spanning if _trouble(each.incident) == _trouble(seen)]
            hosts = [each for each in spanning if seen.unexplained and not each.incident.unexplained]
            if not (same or hosts):
                message = f"No incident holds {key} with “{seen.cause}” from {start.isoformat()}."
                yield Difference("incident", key, seen.cause, message)
            for claim in same:
                claim.witnessed.add(key)
            for claim in (each for each in (*same, *hosts) if start <= (each.reached or each.start)):
                claim.reached = end


def _invented(claims: list[_Claim]) -> Iterator[Difference]:
    alike: defaultdict[object, list[_Claim]] = defaultdict(list)
    for claim in sorted(claims, key=lambda each: each.start):
        incident, cause = claim.incident, claim.incident.cause
        for key in (key for key in incident.keys if key not in claim.witnessed):
            yield Difference("incident", key, cause, f"No window puts {key} in this incident of “{cause}”.")
        if claim.reached != claim.end:
            yield Difference("incident", None, cause, f"The windows don't show “{cause}” for as long as its incident.")
        earlier = alike[_trouble(incident), frozenset(incident.lead.items())]
        earlier.append(claim)
        if any(one.end >= other.start for one, other in combinations(earlier[-2:], 2)):
            yield Difference("incident", None, cause, f"Two incidents of “{cause}” touch, and should be one.")


def _of_verdicts(result: Result) -> Iterator[Difference]:
    held: defaultdict[str, list[Incident]] = defaultdict(list)
    for incident in result.incidents:
        for key in incident.keys:
            held[key].append(incident)
    for key in sorted(held.keys() | result.verdicts.keys()):
        verdict, own = result.verdicts.get(key), held[key]
        expected = {each.cause for each in own if each.cause}, any(each.unexplained for each in own)
        if not (verdict and own) or (set(verdict.causes), verdict.unexplained) != expected:
            yield Difference("incident", key, None, f"The verdict of {key} is not what its incidents say.")


def _trouble(incident: Incident) -> object:
    return incident.cause, frozenset(incident.culprit.items()), incident.unexplained
