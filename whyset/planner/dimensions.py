"""Keys and their dimensions: how rows become them, a run's filter on them, and values that no key has."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from whyset.common.errors import InputError, did_you_mean, some
from whyset.executor.arrivals import key_text
from whyset.executor.source import Table, text_of
from whyset.planner.spelling import lookalikes
from whyset.rules.facts import Fact
from whyset.rules.keys import projected, split
from whyset.rules.plan import DimensionIn, KeyIn, Plan, expressions, walk
from whyset.rules.problems import Problem
from whyset.runbooks.model import Runbook
from whyset.store.runs import Request

FILTERED_OUT = "The run's filter leaves the key out."


def details_by_key(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Several rows for one key join their distinct details, sorted, with a newline."""
    first: dict[str, str] = {}
    others: defaultdict[str, set[str]] = defaultdict(set)
    for key, detail in pairs:
        if first.setdefault(key, detail) != detail:
            others[key].add(detail)
    return first | {key: "\n".join(sorted({first[key], *each} - {""})) for key, each in others.items()}


def tag_rows(rows: Iterable[Sequence[object]]) -> dict[str, str]:
    """A NULL is no key, and so matches none."""
    return details_by_key(
        (text_of(row[0]), text_of(row[1]) if len(row) > 1 else "") for row in rows if row[0] is not None
    )


class Dimensions:
    """The rows of the `dimensions` query. A key has all the values of an array, but only one of several rows'."""

    def __init__(self, key: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        # A join names its columns `table.column`.
        self.names = [column.rpartition(".")[2] for column in columns]
        self._key_column = self.names.index(key) if key in self.names else 0
        self._given = list(rows)
        self._rows = [each for row in self._given for each in _spread(row)]
        self.keys = frozenset(row[self._key_column] for row in self._rows)
        self.open_ended: frozenset[str] = frozenset()
        """The names whose values no query lists in full."""
        self.unlisted: frozenset[str] = frozenset()
        """Keys of several columns that the data shows and the query leaves out. They have only their parts."""

    @classmethod
    def of_parts(
        cls, runbook: Runbook, table: Table, known: Collection[str], related: Collection[str] = ()
    ) -> "Dimensions":
        """For a key of several columns. The query may list only some of them, or none, and so needs `known` keys.

        A `related` key may not exist: a domain need not be served at the parent of its POP.
        """
        parts, names = runbook.parts, [column.rpartition(".")[2] for column in table.columns]
        listed, others = [name for name in parts if name in names], [name for name in names if name not in parts]
        found: defaultdict[str, list[list[object]]] = defaultdict(list)
        for row in table.rows:
            cells = dict(zip(names, row, strict=True))
            found[key_text(cells[name] for name in listed)].append([cells[name] for name in others])
        is_complete = len(listed) == len(parts)
        rows = [
            [key, *split(key, len(parts)), *values]
            for key in {*known, *(found if is_complete else related)}
            for values in found.get(projected(key, parts, listed)) or [[None] * len(others)]
        ]
        dimensions = cls(runbook.key, [runbook.key, *parts, *others], rows)
        dimensions.open_ended = frozenset(() if is_complete else dimensions.names)
        dimensions.unlisted = dimensions.keys.difference(found) if is_complete else frozenset()
        return dimensions

    def values(self, name: str) -> dict[str, str]:
        column = self.names.index(name)
        return details_by_key((row[self._key_column], row[column]) for row in self._rows)

    def lacking(self, *names: str) -> frozenset[str]:
        """The keys with a NULL in one of these columns."""
        columns = [self.names.index(name) for name in names]
        return frozenset(
            text_of(row[self._key_column]) for row in self._given if any(row[each] is None for each in columns)
        )

    def torn(self, *names: str) -> frozenset[str]:
        """The keys whose rows disagree in these columns."""
        columns = [self.names.index(name) for name in names]
        first: dict[str, list[object]] = {}
        keyed = ((text_of(row[self._key_column]), [row[each] for each in columns]) for row in self._given)
        return frozenset(key for key, values in keyed if first.setdefault(key, values) != values)

    def places(self, by: Sequence[str]) -> dict[str, set[tuple[str, ...]]]:
        """Each key's values in these columns."""
        columns = [self.names.index(name) for name in by]
        found: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)
        for row in self._rows:
            found[row[self._key_column]].add(tuple(row[column] for column in columns))
        return dict(found)

    def expand(self, by: Sequence[str], rows: Iterable[Sequence[object]]) -> list[list[object]]:
        """A coarse tag's rows, given to every key that has their values."""
        columns = [self.names.index(name) for name in by]
        keys: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
        for row in self._rows:
            keys[tuple(row[column] for column in columns)].append(row[self._key_column])
        return [[key, *row[len(by) :]] for row in rows for key in keys[tuple(map(text_of, row[: len(by)]))]]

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
            if value not in known and name not in self.open_ended:
                raise InputError(f"No key has {name} = “{value}”. {did_you_mean(value, known)}")
        values = frozenset(wanted)
        return frozenset(row[self._key_column] for row in self._rows if row[column] in values)


def _spread(row: Sequence[object]) -> Iterable[Sequence[str]]:
    """A row for each item of its arrays."""
    if not any(isinstance(value, list) for value in row):
        return [[text_of(value) for value in row]]
    return product(*(map(text_of, (value or [None]) if isinstance(value, list) else [value]) for value in row))


class KeyFilter:
    """A run's `where` and `exclude`. Raises InputError for a value that no key has."""

    def __init__(self, runbook: Runbook, request: Request, listed: Dimensions | None) -> None:
        """`listed` is None for a runbook without a `dimensions` query."""
        self._request, self._key, self._is_listed = request, runbook.key, listed is not None
        where, exclude, key = request.where, request.exclude, runbook.key
        if not listed and (unknown := [name for name in (*where, *exclude) if name != key]):
            raise InputError(f"Can't filter by {unknown[0]}: the runbook has no `dimensions` query. Filter by {key}.")
        named = ([value] for value in (*where.get(key, ()), *exclude.get(key, ())))
        self._dimensions = listed or Dimensions(key, [key], named)
        self._wanted = [self._dimensions.matching(name, values) for name, values in where.items()]
        self._unwanted = [self._surely(name, values) for name, values in exclude.items()]
        self.warnings: list[str] = []

    def applied_to(self, main: Fact) -> Fact:
        """`main` is for all keys, so that an alerting key which the dimensions don't list is seen."""
        if main.state != "fetched":
            return main
        where, known = self._request.where, self._dimensions.keys
        covered = known.union(main.rows, main.no_data).intersection(*self._wanted).difference(*self._unwanted)
        if self._dimensions.open_ended:
            main = self._with_doubt_of_values(main)
        elif not covered and (self._is_listed or where):
            raise InputError("No key passes all of these filters together. Remove one.")
        if self._is_listed and (unplaced := sorted(self._unplaced(main.rows.keys() - covered, covered))):
            doubt = f"These keys alert, and the dimensions don't tell if they pass the filter: {some(unplaced)}."
            main = replace(main, incomplete=doubt)
        if not self._is_listed and main.rows:
            main = self._with_doubt_of_spelling(main, covered)
        no_data = {key: gap for key, gap in main.no_data.items() if key in covered}
        return replace(main.only(covered), covered=covered, no_data=no_data, reason=main.reason or FILTERED_OUT)

    def _with_doubt_of_values(self, main: Fact) -> Fact:
        for name, values in () if self._request.unattended else self._request.where.items():
            seen = {value for each in self._dimensions.values(name).values() for value in each.split("\n")}
            if unseen := [value for value in values if value not in seen]:
                return replace(
                    main, incomplete=f"No key with {name} = “{unseen[0]}” was seen. {did_you_mean(unseen[0], seen)}"
                )
        return main

    def _surely(self, name: str, values: Sequence[str]) -> frozenset[str]:
        dimensions = self._dimensions
        torn, known = dimensions.torn(name), dimensions.values(name)
        return dimensions.matching(name, values) - {
            key for key in torn if not set(known[key].split("\n")) <= set(values)
        }

    def _unplaced(self, left_out: set[str], covered: frozenset[str]) -> set[str]:
        """Of the alerting keys that the filter leaves out, those that it might have kept."""
        dimensions, where = self._dimensions, self._request.where
        unlisted = left_out - dimensions.keys
        if self._key in where:
            return set(lookalikes(covered, unlisted).values())
        maybe = [wanted | dimensions.lacking(name) for name, wanted in zip(where, self._wanted, strict=True)]
        return unlisted | left_out.intersection(*maybe).difference(*self._unwanted)

    def _with_doubt_of_spelling(self, fact: Fact, wanted: frozenset[str]) -> Fact:
        """With no dimensions to look it up in, a quiet key can't be told from a misspelt one."""
        quiet = sorted(wanted - fact.rows.keys())
        # A schedule's key is quiet most of the time, and a partial run could never report its recovery.
        is_odd = len(quiet) == len(wanted) and not self._request.unattended

        def doubt(key: str) -> str:
            hint = did_you_mean(key, islice(fact.rows, 2_000))
            return f"“{key}” does not alert, or is misspelt: the runbook has no dimensions to look it up in. {hint}"

        suspects = sorted(lookalikes(quiet, fact.rows.keys() - wanted)) or (quiet if is_odd else [])
        if suspects:
            quiet = [key for key in quiet if key != suspects[0]]
            fact = replace(fact, incomplete=doubt(suspects[0]))
        self.warnings += map(doubt, quiet[:5])
        return fact


def names_keys(plan: Plan) -> bool:
    return any(isinstance(node, KeyIn) for node in plan.nodes)


def strange_values(plan: Plan, dimensions: Dimensions) -> Iterator[Problem]:
    """A test on a value that no key has is quietly false, which is right only if the value is spelt right."""
    for statement in () if dimensions.open_ended else plan.statements:
        for node in (node for expr in expressions(statement) for node in walk(expr)):
            try:
                if isinstance(node, DimensionIn):
                    dimensions.matching(node.dimension, node.values)
                elif isinstance(node, KeyIn) and plan.key in dimensions.names:
                    dimensions.matching(plan.key, node.keys)
            except InputError as error:
                yield Problem.warning("unknown-keys", statement.place, str(error), "Values match exactly.")
