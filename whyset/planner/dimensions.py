"""What the rows of a query mean: a tag's keys and details, or the dimensions of keys."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from whyset.common.errors import InputError, did_you_mean
from whyset.rules.plan import DimensionIn, KeyIn, Plan, expressions, walk
from whyset.rules.problems import Problem

Filters = Mapping[str, Sequence[str]]


def text_of(value: object) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def details_by_key(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Several rows for one key join their distinct details, sorted, with a newline."""
    details: defaultdict[str, set[str]] = defaultdict(set)
    for key, detail in pairs:
        details[key].add(detail)
    return {key: "\n".join(sorted(each - {""})) for key, each in details.items()}


def tag_rows(rows: Iterable[Sequence[object]]) -> dict[str, str]:
    """A NULL is no key, and so matches none."""
    return details_by_key(
        (text_of(row[0]), text_of(row[1]) if len(row) > 1 else "") for row in rows if row[0] is not None
    )


class Dimensions:
    """The rows of a runbook's `dimensions` query. A key with several rows has all their values."""

    def __init__(self, key: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        # A join names its columns `table.column`.
        self.names = [column.rpartition(".")[2] for column in columns]
        self._key_column = self.names.index(key) if key in self.names else 0
        self._rows = [[text_of(value) for value in row] for row in rows]
        self.keys = frozenset(row[self._key_column] for row in self._rows)

    def values(self, name: str) -> dict[str, str]:
        column = self.names.index(name)
        return details_by_key((row[self._key_column], row[column]) for row in self._rows)

    def expand(self, by: Sequence[str], rows: Iterable[Sequence[object]]) -> dict[str, str]:
        """A coarse tag's rows, given to every key that has their values."""
        columns = [self.names.index(name) for name in by]
        keys: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
        for row in self._rows:
            keys[tuple(row[column] for column in columns)].append(row[self._key_column])
        return tag_rows((key, *row[len(by) :]) for row in rows for key in keys[tuple(map(text_of, row[: len(by)]))])

    def unplaced(self, by: Sequence[str], rows: Iterable[Sequence[object]]) -> list[tuple[str, ...]]:
        """The values in a coarse tag's rows that no key has."""
        columns = [self.names.index(name) for name in by]
        known = {tuple(row[column] for column in columns) for row in self._rows}
        return sorted({tuple(map(text_of, row[: len(by)])) for row in rows} - known)

    def matching(self, name: str, wanted: Sequence[str]) -> frozenset[str]:
        """Raises InputError for a value that no key has: a typing slip must not read as "all normal"."""
        if name not in self.names:
            raise InputError(f"“{name}” is not a dimension. {did_you_mean(name, self.names)}")
        column = self.names.index(name)
        known = {row[column] for row in self._rows}
        for value in wanted:
            if value not in known:
                raise InputError(f"No key has {name} = “{value}”. {did_you_mean(value, known)}")
        values = frozenset(wanted)
        return frozenset(row[self._key_column] for row in self._rows if row[column] in values)


def names_keys(plan: Plan) -> bool:
    return any(isinstance(node, KeyIn) for node in plan.nodes)


def strange_values(plan: Plan, dimensions: Dimensions) -> Iterator[Problem]:
    for statement in plan.statements:
        for node in (node for expr in expressions(statement) for node in walk(expr)):
            try:
                if isinstance(node, DimensionIn):
                    dimensions.matching(node.dimension, node.values)
                elif isinstance(node, KeyIn) and plan.key in dimensions.names:
                    dimensions.matching(plan.key, node.keys)
            except InputError as error:
                yield Problem.warning("unknown-keys", statement.place, str(error), "Values match exactly.")
