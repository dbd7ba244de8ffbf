"""From a key to others: the keys that it is related to, and those that share its values in some dimensions."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from whyset.rules.arithmetic import Between, compare
from whyset.rules.facts import Fact
from whyset.rules.plan import Portion, Related
from whyset.rules.terms import Value
from whyset.rules.truth import NO, NONE, UNKNOWN, Keys, Truth, combined, sorted_out

Group = tuple[str, ...]


class Links:
    """What one relation reaches from some keys."""

    def __init__(self, test: Related, relation: Fact, keys: Keys) -> None:
        self._test, self._keys = test, keys
        self.onward: dict[str, list[str]] = {}
        pending = list(keys)
        while pending:
            if (key := pending.pop()) not in self.onward:
                named = relation.rows.get(key, "").split("\n") if relation.covers(key) else []
                self.onward[key] = [other for other in named if other and other != key]
                pending += self.onward[key] if test.at_any_distance else ()
        self.others = frozenset(other for each in self.onward.values() for other in each)
        self._open = frozenset(key for key in self.onward if not relation.covers(key))
        self._backward: defaultdict[str, list[str]] = defaultdict(list)
        for key, others in self.onward.items():
            for other in others:
                self._backward[other].append(key)
        self._ends: dict[str, str] = {}
        self.witnesses: dict[str, str] = {}
        """For a key, a related one that settles the test: one in the set, or under `every` one outside it."""

    def truth(self, inner: Truth) -> Truth:
        """`inner` is for `others`."""
        test = self._test
        self.witnesses = self._leading_to(self.others - inner.maybe if test.every else inner.sure)
        unseen = self._open.union(self._leading_to(self._open) if test.at_any_distance else ())
        blame = {name: frozenset(self._leading_to(keys)) for name, keys in inner.blame.items()}
        settled = self._keys.intersection(self.witnesses)
        unsure = (self._keys & unseen.union(*blame.values())) - settled
        sure = frozenset(key for key in self._keys - settled - unsure if self.onward[key]) if test.every else settled
        return combined(sure, unsure, [blame, {test.relation: unseen}])

    def furthest(self, key: str) -> str:
        """The witness of its witness, and so on. Of a cycle, its first key, so that all its keys name one."""
        path: dict[str, None] = {}
        while key in self.witnesses and key not in path and key not in self._ends:
            path[key] = None
            key = self.witnesses[key]
        walked = list(path)
        end = self._ends.get(key) or (min(walked[walked.index(key) :]) if key in path else key)
        self._ends |= dict.fromkeys(walked, end)
        return end

    def _leading_to(self, targets: Iterable[str]) -> dict[str, str]:
        """Each key that reaches a target other than itself, with the nearest.

        A key passes on two targets at most: in a cycle, one of them may be the very key that asks.
        """
        reached: defaultdict[str, list[str]] = defaultdict(list)
        pending = deque((target, target) for target in sorted(targets))
        while pending:
            key, target = pending.popleft()
            for asker in self._backward.get(key, ()):
                if asker != target and len(found := reached[asker]) < 2 and target not in found:
                    found.append(target)
                    if self._test.at_any_distance:
                        pending.append((asker, target))
        return {key: found[0] for key, found in reached.items() if found}


@dataclass(frozen=True)
class Tally:
    """Of one group. A key whose dimensions are in doubt may or may not belong to it."""

    group: Group
    inside: int
    total: int
    value: Fraction | int | Between
    blamed: frozenset[str]


class Groups:
    """The groups of some keys, with all their members."""

    def __init__(self, test: Portion, dimensions: Sequence[Fact], keys: Keys) -> None:
        self._test, self._dimensions, self._keys = test, dimensions, keys
        self._doubts = {key: self._doubts_of(key) for key in keys}
        self.of_key = {key: list(product(*self._values(key))) for key in keys if not self._doubts[key]}
        self._members: dict[Group, list[str]] = {group: [] for each in self.of_key.values() for group in each}
        self._perhaps: defaultdict[Group, list[str]] = defaultdict(list)
        vague: defaultdict[tuple[Group, ...], list[str]] = defaultdict(list)
        for key in set(dimensions[0].rows).intersection(*(each.rows for each in dimensions)) if self._members else ():
            if self._doubts_of(key):
                vague[self._values(key)].append(key)
                continue
            for group in product(*self._values(key)):
                if group in self._members:
                    self._members[group].append(key)
        for (values, alike), group in product(vague.items(), self._members):
            if all(value in options or not options for value, options in zip(group, values, strict=True)):
                self._perhaps[group] += alike
        self.others = NONE.union(*self._members.values(), *self._perhaps.values())
        self.tallies: dict[Group, Tally] = {}

    def truth(self, inner: Truth, bound: Value) -> Truth:
        """`inner` is for `others`."""
        self.tallies = {group: self._tally(group, inner) for group in self._members}
        answers = {group: compare(self._test.operator, each.value, bound) for group, each in self.tallies.items()}
        by_key = {key: max(map(answers.__getitem__, groups), default=NO) for key, groups in self.of_key.items()}
        sure, unsure = sorted_out(dict.fromkeys(self._keys, UNKNOWN) | by_key)
        blame: defaultdict[str, set[str]] = defaultdict(set)
        for key in unsure:
            open_groups = (group for group in self.of_key.get(key, ()) if answers[group] == UNKNOWN)
            for name in self._doubts[key].union(*(self.tallies[group].blamed for group in open_groups)):
                blame[name].add(key)
        return Truth(sure, unsure, {name: frozenset(keys) for name, keys in blame.items()})

    def _doubts_of(self, key: str) -> frozenset[str]:
        facts = zip(self._test.by, self._dimensions, strict=True)
        return frozenset(
            name for name, fact in facts if not (fact.is_whole and fact.covers(key)) or key in fact.doubtful
        )

    def _values(self, key: str) -> tuple[Group, ...]:
        return tuple(
            tuple(dict.fromkeys(fact.rows[key].split("\n"))) if key in fact.rows and fact.covers(key) else ()
            for fact in self._dimensions
        )

    def _tally(self, group: Group, inner: Truth) -> Tally:
        members, perhaps = self._members[group], self._perhaps.get(group, [])
        inside, joining = _among(members, inner.sure), _among(perhaps, inner.sure) + _among(perhaps, inner.unsure)
        most = inside + _among(members, inner.unsure) + joining
        low: Fraction | int = inside
        high: Fraction | int = most
        if self._test.measure == "share":
            low = Fraction(inside, len(members) + len(perhaps) - _among(perhaps, inner.sure))
            high = Fraction(most, len(members) + joining)
        blamed = _blamed(inner.blame, [*members, *perhaps]).union(*map(self._doubts_of, perhaps))
        return Tally(group, inside, len(members), low if low == high else Between(low, high), blamed)


def _among(keys: Collection[str], chosen: Keys) -> int:
    return len(chosen.intersection(keys))


def _blamed(blame: Mapping[str, Keys], keys: Collection[str]) -> frozenset[str]:
    return frozenset(name for name, unsure in blame.items() if not unsure.isdisjoint(keys))
