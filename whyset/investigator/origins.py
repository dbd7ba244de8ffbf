"""Where the trouble began: the key whose own change accounts for the most change in the keys that depend on it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest

from whyset.investigator.changes import CLEAR, NOTICEABLE, Change, Changes
from whyset.rules.result import SILENCE

MAX_FAULTS = 10
RUNNERS_UP = 2
# Only the keys that changed most are weighed, so that the cost stays in proportion to the keys.
_MOST_WEIGHED = 50
# What a change counts for when nothing but its timing ties it to the alert.
_LOOSELY_TIED = 0.25

Graph = Mapping[str, Collection[str]]
"""What each key depends on."""


@dataclass(frozen=True)
class Origin:
    change: Change
    keys: list[str]
    path: list[str]
    """From one of `keys` to the origin. Empty with no relations."""
    is_tied: bool
    """It accounts for a change that shows in an alerting key, or is what several of them have in common."""
    is_runner_up: bool


def reached(graph: Graph, starts: Iterable[str]) -> dict[str, str | None]:
    """Nearest first, each with the key that it was reached from."""
    found: dict[str, str | None] = dict.fromkeys(starts)
    pending = list(found)
    for key in pending:
        for other in graph.get(key, ()):
            if other not in found:
                found[other] = key
                pending.append(other)
    return found


def turned_round(graph: Graph) -> Graph:
    dependants = defaultdict(list)
    for key, others in sorted(graph.items()):
        for other in others:
            dependants[other].append(key)
    return dict(dependants)


class Ranking:
    def __init__(self, changes: Changes, graph: Graph | None, left: Sequence[str], explained: Collection[str]) -> None:
        """`left` and `explained` both alert, but only those of `explained` have a cause."""
        self._changes, self._graph, self._dependants = changes, graph, turned_round(graph or {})
        self._left, self._explained = dict.fromkeys(left), explained
        candidates = [
            key for key in (changes.by_key if graph is None else reached(graph, left)) if key in changes.by_key
        ]
        weighed = [
            *nlargest(_MOST_WEIGHED, (key for key in candidates if key in self._left), key=changes.score),
            *nlargest(_MOST_WEIGHED, (key for key in candidates if key not in self._left), key=changes.score),
        ]
        everyone = (each for own in changes.by_key.values() for each in own.values())
        self._sharing = Counter((each.signal, each.shift > 0) for each in everyone if each.score >= CLEAR)
        self._troubled: dict[str, str] = {}
        """For each key, the nearest one at or behind it that alerts or has clearly changed."""
        starts = [*left, *(key for key in changes.by_key if changes.score(key) >= CLEAR)]
        for key, nearer in reached(graph or {}, starts).items():
            self._troubled[key] = key if nearer is None else self._troubled[nearer]
        self._credits = {key: self._credits_of(key) for key in sorted(weighed)}
        """For each candidate, how much of each other key's change it accounts for."""

    def origins(self) -> list[Origin]:
        """Best first: one for each fault, and then runners-up. None at all if nothing stands out."""
        found: list[Origin] = []
        settled: set[str] = set()
        pending = list(filter(self._stands_out, self._credits))
        while pending and len(found) < MAX_FAULTS:
            best = max(pending, key=lambda key: self._value(key, settled))
            accounted = self._accounted_by(best) - settled
            if not found or not accounted.isdisjoint(self._left):
                found.append(self._origin(best, accounted, is_runner_up=False))
                settled |= accounted
            pending = [key for key in pending if key != best and key not in settled]
        named = {each.change.key for each in found}
        rest = nlargest(RUNNERS_UP if found else 0, (key for key in self._credits if key not in named), key=self._value)
        return [*found, *(self._origin(key, self._accounted_by(key), is_runner_up=True) for key in rest)]

    def _value(self, key: str, settled: Collection[str] = ()) -> tuple[bool, float, float]:
        credits, is_near = self._credits[key], self._graph is None or key in self._left
        total = self._changes.score(key) * (1 if is_near else _LOOSELY_TIED)
        if self._graph is None:
            # Symptoms spread, and a cause stays where it is. So a change counts once more, shared among its keys.
            own = self._changes.by_key[key].values()
            total += max(each.score / max(1, self._sharing[each.signal, each.shift > 0]) for each in own)
        total += sum(credit for other, credit in credits.items() if other not in settled)
        # Trouble that reached the alert should show on its way there.
        if not is_near and self._left.keys().isdisjoint(credits):
            total /= 2
        # With no relation to link them, a fault that has its cause tells nothing about another.
        is_free = self._graph is not None or key not in self._explained
        return is_free, total, -self._changes.greatest(key).since

    def _stands_out(self, key: str) -> bool:
        score = self._changes.score
        if self._graph is None and key in self._explained:
            return False
        alerting = self._accounted_by(key) & self._left.keys()
        return score(key) >= CLEAR or (score(key) >= NOTICEABLE and any(score(each) >= CLEAR for each in alerting))

    def _credits_of(self, key: str) -> dict[str, float]:
        changes = self._changes
        if self._graph is not None:
            is_common = self._is_common_cause(key)
            others = list(reached(self._dependants, [key]))[1:] if is_common else self._carried_to(key)
            return {other: self._credit(key, other, is_common=is_common) for other in others}
        # Of two keys that alert, only their order can say that one follows from the other.
        return {
            other: self._credit(key, other)
            for other in self._left.keys() & changes.by_key.keys()
            if key not in self._left or changes.is_before(changes.greatest(key), changes.greatest(other))
        }

    def _is_common_cause(self, key: str) -> bool:
        """It changed clearly, and trouble shows behind most of the separate keys that depend on it."""
        direct = set(self._dependants.get(key, ())) - {key}
        if self._changes.score(key) < CLEAR or len(direct) < 2:
            return False
        branches = [each for each in direct if direct.isdisjoint((self._graph or {})[each])]
        troubled = [self._troubled.get(each) for each in branches if each in self._troubled]
        return len(set(troubled)) >= max(2, len(branches) / 2)

    def _carried_to(self, key: str) -> list[str]:
        """The keys that depend on this one, by way of keys that changed too or that have no signals."""
        seen, found = {key}, [key]
        for each in found:
            for other in self._dependants.get(each, ()):
                is_calm = other in self._changes.by_key and self._changes.score(other) < NOTICEABLE
                if other not in seen and (other in self._left or not is_calm):
                    seen.add(other)
                    found.append(other)
        return found[1:]

    def _credit(self, key: str, other: str, *, is_common: bool = False) -> float:
        changes = self._changes
        own, greatest, best = changes.by_key[key], changes.greatest(key), 0.0
        for effect in changes.by_key.get(other, {}).values():
            cause = greatest
            credit = _LOOSELY_TIED * min(effect.score, cause.score)
            # Another signal may explain it all: if it moved first, ties several keys together, or is all there is.
            cannot_show = cause.signal == SILENCE or not changes.has(key, effect.signal)
            if cause.score >= CLEAR and (is_common or cannot_show or cause.since < effect.since):
                credit = effect.score
            # A change fades as it travels, so a smaller one accounts only for a part.
            if (same := own.get(effect.signal)) and same.shift * effect.shift > 0:
                share = min(1, same.shift / effect.shift) * min(1, same.score / NOTICEABLE)
                cause, credit = (same, effect.score * share) if effect.score * share > credit else (cause, credit)
            best = max(best, credit / 2 if changes.is_before(effect, cause) else credit)
        return best

    def _accounted_by(self, key: str) -> set[str]:
        score = self._changes.score
        credits = self._credits[key]
        # An alert is a change, even if no signal shows it.
        unseen = (each for each in credits if each in self._left and score(each) < NOTICEABLE and score(key) >= CLEAR)
        return {key, *unseen, *(other for other, credit in credits.items() if credit > _LOOSELY_TIED * score(other))}

    def _origin(self, key: str, accounted: set[str], *, is_runner_up: bool) -> Origin:
        keys = [each for each in self._left if each in accounted]
        is_tied = any(self._changes.score(each) >= NOTICEABLE for each in keys)
        is_tied |= self._is_common_cause(key) and len(keys) > 1
        if self._graph is None:
            return Origin(self._changes.greatest(key), keys or list(self._left), [], is_tied, is_runner_up)
        towards = reached(self._dependants, [key])
        keys = keys or [each for each in self._left if each in towards]
        path = [next((each for each in keys if each != key), key)]
        while (step := towards[path[-1]]) is not None:
            path.append(step)
        return Origin(self._changes.greatest(key), keys, path, is_tied, is_runner_up)
