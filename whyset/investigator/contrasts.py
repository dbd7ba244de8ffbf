"""The signals that changed on the unexplained keys, and not on their healthy peers."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median_low

from whyset.investigator.changes import CLEAR, NOTICEABLE, Change, Changes

MAX_FOUND = 5
_TIMES_AS_COMMON = 3


@dataclass(frozen=True)
class Contrast:
    typical: Change
    """That of the middle key."""
    keys: list[str]
    since: float
    healthy: int
    """How many of `peers` changed likewise."""
    peers: int
    explained: int
    """How many keys with other faults did. The alert's own symptom is on all of them, and tells least."""


def contrasts(
    changes: Changes, left: Sequence[str], healthy: Collection[str], explained: Collection[str]
) -> list[Contrast]:
    """Those that hold for most keys come first."""
    alike: defaultdict[tuple[str, bool], list[Change]] = defaultdict(list)
    for change in (change for key in left for change in changes.by_key.get(key, {}).values()):
        if change.score >= NOTICEABLE:
            alike[change.signal, change.shift > 0].append(change)
    found = []
    for (signal, _), own in alike.items():
        typical = sorted(own, key=lambda each: each.score)[len(own) // 2]
        peers = [key for key in healthy if changes.has(key, signal)]
        likewise = _likewise(changes, peers, typical)
        # Half a peer more, since a few calm peers say little about many keys.
        is_apart = len(own) / len(left) >= _TIMES_AS_COMMON * (likewise + 0.5) / (len(peers) + 1)
        if typical.score >= CLEAR and is_apart:
            since = median_low(each.since for each in own)
            found.append(
                Contrast(
                    typical,
                    [each.key for each in own],
                    since,
                    likewise,
                    len(peers),
                    _likewise(changes, explained, typical),
                )
            )
    return sorted(found, key=lambda each: (-len(each.keys), each.explained, -each.typical.score))[:MAX_FOUND]


def _likewise(changes: Changes, keys: Collection[str], change: Change) -> int:
    """How many moved the same way, and at least half as far."""
    theirs = (changes.by_key.get(key, {}).get(change.signal) for key in keys)
    return sum(each is not None and each.score >= NOTICEABLE and each.shift / change.shift >= 0.5 for each in theirs)
