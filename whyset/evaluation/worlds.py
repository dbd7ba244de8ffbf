"""Made-up networks on which two plans are compared. Their values crowd round the plans' own thresholds."""

from collections.abc import Mapping, Sequence
from random import Random

from whyset.rules.facts import Fact, Facts, Record
from whyset.rules.grouping import group
from whyset.rules.plan import Contains, DimensionIn, KeyIn, Plan, Related, terms_in
from whyset.rules.result import Result
from whyset.rules.terms import Constant, Kind, Value

Fields = Mapping[str, Mapping[str, Kind]]

_WORLDS, _KEYS = 60, 80
_NOON = 1_772_366_400


def difference(expected: Plan, found: Plan, fields: Fields) -> str | None:
    """A key to which the plans give different verdicts, in words. None if no world has one."""
    worlds = _Worlds([expected, found], fields)
    for seed in range(_WORLDS):
        facts = worlds.facts(Random(seed))
        one, other = group(expected, facts), group(found, facts)
        if _plain(one.message) != _plain(other.message):
            return f"A run should report “{one.message}”, not “{other.message}”."
        for key in one.verdicts:
            if _verdict(one, key) != _verdict(other, key):
                held = [name for name in worlds.tags if key in facts[name].rows]
                return f"A key in {', '.join(held)} should get {_verdict(one, key)}, not {_verdict(other, key)}."
    return None


def _verdict(result: Result, key: str) -> str:
    verdict = result.verdicts[key]
    causes = ", ".join(sorted(f"“{_plain(each)}”" for each in verdict.causes))
    return f"{causes}{' as unexplained' * verdict.unexplained}" if causes else "no cause"


def _plain(text: str) -> str:
    return text.casefold().rstrip(".。")


class _Worlds:
    def __init__(self, plans: Sequence[Plan], fields: Fields) -> None:
        nodes = [node for plan in plans for node in plan.nodes]
        self._main, self._fields = plans[0].main, fields
        self.tags = list(dict.fromkeys(name for plan in plans for name in plan.tags))
        self._relations = sorted({node.relation for node in nodes if isinstance(node, Related)})
        tests = [node for node in nodes if isinstance(node, DimensionIn)]
        self._values = {
            name: sorted({value for test in tests if test.dimension == name for value in test.values})
            for name in sorted({name for plan in plans for name in plan.dimensions}.difference(self._relations))
        }
        self._named = sorted({key for node in nodes if isinstance(node, KeyIn) for key in node.keys})
        self._words = sorted({node.word for node in nodes if isinstance(node, Contains)})
        constants = [term for node in nodes for term in terms_in(node) if isinstance(term, Constant)]
        constants += [each for plan in plans for each in plan.params.values()]
        self._texts = sorted({each.value for each in constants if isinstance(each.value, str)})
        self._numbers, self._spans = (
            sorted({float(each.value) for each in constants if each.kind == kind}) or [usual]
            for kind, usual in (("number", 1.0), ("duration", 600.0))
        )

    def facts(self, random: Random) -> Facts:
        keys = [*self._named, *(f"key-{number}" for number in range(_KEYS))]
        facts = {name: self._tag(name, keys, random) for name in self.tags}
        for name, values in self._values.items():
            others = [f"other-{number}" for number in range(random.choice([1, 2, 4, 16]))]
            rows = {key: random.choice(values if values and random.random() < 0.5 else others) for key in keys}
            facts[name] = Fact("fetched", rows, is_whole=True)
        for name in self._relations:
            rows = {key: "\n".join(random.sample(keys, random.choice([0, 1, 1, 2]))) for key in keys}
            facts[name] = Fact("fetched", rows, is_whole=True)
        return facts

    def _tag(self, name: str, keys: Sequence[str], random: Random) -> Fact:
        share = random.choice([0, 0.2, 0.4, 0.5, 0.5, 0.6, 0.8, 0.9] + [0.8] * 4 * (name == self._main))
        kinds = self._fields.get(name, {})
        records: dict[str, list[Record]] = {
            key: [[self._value(kind, random) for kind in kinds.values()] for _ in range(random.choice([1, 1, 2, 3, 6]))]
            for key in keys
            if random.random() < share
        }
        rows = {key: " ".join(word for word in self._words if random.random() < 0.5) for key in records}
        return Fact("fetched", rows, fields=kinds, records=records)

    def _value(self, kind: Kind, random: Random) -> Value:
        if kind == "text":
            text = random.choice([*self._texts, "other"])
            return random.choice([text, text, f"a {text} b"])
        if kind == "time":
            return _NOON + round(random.choice(self._spans) * random.choice([-1.1, -1, -0.5, 0, 0, 0, 0.5, 1, 1.1]))
        return round(random.choice([*self._numbers, 1.0]) * random.choice([0.3, 0.5, 0.95, 1, 1, 1.05, 2, 10]), 6)
