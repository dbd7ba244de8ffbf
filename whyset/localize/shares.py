"""The dimension values that some keys share against other keys, beyond chance."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import combinations, product
from math import exp, lgamma

# Of all the runs in which the keys have nothing in common, at most this part gets a lead.
SIGNIFICANCE = 0.01
MAX_FOUND = 5

Values = Mapping[str, Mapping[str, Collection[str]]]
"""By dimension, each key's values."""


@dataclass(frozen=True)
class Shared:
    where: dict[str, str]
    keys: frozenset[str]
    healthy: int
    """How many healthy keys have these values too."""
    p_value: float
    """Multiplied by the number of values and pairs that were tried."""


def shared_values(values: Values, suspects: frozenset[str], healthy: frozenset[str]) -> list[Shared]:
    """Fisher's exact test of each value and each pair. What the best one holds is set aside, and the rest tested."""
    everyone = suspects | healthy
    holders: defaultdict[tuple[tuple[str, str], ...], set[str]] = defaultdict(set)
    for names in (*combinations(values, 1), *combinations(values, 2)):
        for key in everyone:
            for held in product(*(values[name].get(key, ()) for name in names)):
                holders[tuple(zip(names, held, strict=True))].add(key)
    # One key shares nothing. The same keys under two names are one test, under the first and shortest name.
    groups = {frozenset(keys): where for where, keys in reversed(holders.items()) if len(keys) > 1}
    tried = {size: sum(len(where) == size for where in groups.values()) for size in (1, 2)}

    found: list[Shared] = []
    left = suspects
    while len(found) < MAX_FOUND:
        options = []
        for keys, where in groups.items():
            if (hits := len(keys & left)) > 1:
                others = len(keys & healthy)
                chance = _at_least(hits, hits + others, len(left), len(left) + len(healthy))
                # Values and pairs each get half of the allowance, so that the many pairs don't drown the values.
                options.append((2 * tried[len(where)] * chance, len(where), where, keys, others))
        if not options or (best := min(options, key=lambda option: option[:3]))[0] > SIGNIFICANCE:
            break
        p_value, _, where, keys, others = best
        found.append(Shared(dict(where), keys & suspects, others, float(f"{p_value:.2g}")))
        left -= keys
    return found


def _at_least(hits: int, holders: int, drawn: int, total: int) -> float:
    """The chance that `drawn` keys, taken at random from `total`, include `hits` or more of the holders."""
    return sum(
        exp(_log_ways(holders, count) + _log_ways(total - holders, drawn - count) - _log_ways(total, drawn))
        for count in range(hits, min(holders, drawn) + 1)
    )


def _log_ways(total: int, taken: int) -> float:
    return lgamma(total + 1) - lgamma(taken + 1) - lgamma(total - taken + 1)
