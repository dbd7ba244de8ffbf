"""Three-valued answers, for one key and for a set of keys."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

NO, UNKNOWN, YES = 0, 1, 2
"""With these numbers "and" is min, and "or" is max."""

Keys = frozenset[str]
NONE: Keys = frozenset()


@dataclass(frozen=True)
class Truth:
    """The keys for which something holds, and those for which we can't tell. For the rest it is false."""

    sure: Keys
    unsure: Keys = NONE
    blame: Mapping[str, Keys] = field(default_factory=dict)
    """For each tag or dimension, the unsure keys that hinge on it."""

    @property
    def maybe(self) -> Keys:
        return either(self.sure, self.unsure)

    def of(self, key: str) -> int:
        return YES if key in self.sure else UNKNOWN if key in self.unsure else NO


def combined(sure: Keys, unsure: Keys, blames: Iterable[Mapping[str, Keys]]) -> Truth:
    blame: dict[str, Keys] = {}
    for each in blames:
        for name, keys in each.items():
            if still_unsure := both(keys, unsure):
                blame[name] = either(blame.get(name, NONE), still_unsure)
    return Truth(sure, unsure, blame)


def sorted_out(answers: Mapping[str, int]) -> tuple[Keys, Keys]:
    """The sure keys and the unsure ones."""
    sure, unsure = (frozenset(key for key, answer in answers.items() if answer == each) for each in (YES, UNKNOWN))
    return sure, unsure


# Until its tags are fetched, a rule is unsure of its whole scope. These three give back an operand where they can,
# since a copy for each rule and tag takes gigabytes in a storm.
def both(one: Keys, other: Keys) -> Keys:
    return one if one is other or one <= other else other if other <= one else one & other


def either(one: Keys, other: Keys) -> Keys:
    return one if one is other or other <= one else other if one <= other else one | other


def without(keys: Keys, removed: Keys) -> Keys:
    return keys if keys.isdisjoint(removed) else keys - removed
