"""Facts that a person or a program gives, in place of those that queries would find."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal, InvalidOperation

from whyset.common.errors import InputError, did_you_mean, near_miss
from whyset.common.times import parse_time
from whyset.rules.facts import Fact
from whyset.rules.keys import projected
from whyset.rules.kinds import Kinds
from whyset.rules.plan import Compare, Plan, Within
from whyset.rules.problems import NotationError
from whyset.rules.terms import Aggregate, Field, Kind, Value, plain_number
from whyset.runbooks.compiler import fields_of
from whyset.runbooks.model import Runbook

DETAIL = "detail"

Row = Mapping[str, str | None]

_TRUTHS = {"true": 1, "false": 0}


def to_facts(given: object, runbook: Runbook, plan: Plan, source: str = "facts") -> dict[str, Fact]:
    """`{tag: {key: detail or rows}}`, where a list of keys will do for a tag and None is an unknown one.

    A dimension or a relation is given like a tag, with each key's values as its detail.
    """
    if not isinstance(given, Mapping):
        raise InputError(f'{source}: facts are an object, {{"Tag": {{"key": "detail"}}}}, not {kind_of_json(given)}.')
    by_name: dict[str, object] = {}
    for name, rows in given.items():
        if by_name.setdefault(runbook.aliases.get(name) or name, rows) != rows:
            raise InputError(f"{source}: {name} is given twice, under a name and its alias, with different keys.")
    needed = [name for name in (*plan.tags, *plan.dimensions) if name in by_name or name not in runbook.parts]
    if missing := [name for name in needed if name not in by_name]:
        spare = by_name.keys() - {*needed, *(tag.name for tag in runbook.tags)}
        hint = f" Names that no rule uses: {', '.join(sorted(map(str, spare))[:8])}." if spare else ""
        listed = ", ".join(missing[:20]) + (f" and {len(missing) - 20} more" if len(missing) > 20 else "")
        raise InputError(f"{source}: no facts for {listed}. Give {{}} if empty, or null if unknown.{hint}")
    facts, for_culprits = {}, [name for name in plan.culprit_maps(plan.causes) if name in by_name]
    for name in dict.fromkeys([*needed, *for_culprits]):
        where = f"{source}: {name}"
        if by_name[name] is None:
            facts[name] = Fact.unknown("given as unknown")
        elif name not in plan.tags:
            facts[name] = _map(_entries(by_name[name], where), name in runbook.relations, name in plan.maps, where)
        else:
            facts[name] = _Tag(runbook, plan, name, where).fact(_entries(by_name[name], where))
    return _for_whole_keys(facts, runbook, plan) if runbook.parts else facts


def _entries(given: object, where: str) -> dict[str, list[object]]:
    if isinstance(given, list | tuple | set | frozenset):
        return {as_text(key, f"{where}: a key"): [None] for key in given}
    if not isinstance(given, Mapping):
        raise InputError(f'{where} should be {{"key": "detail"}} or null, not {kind_of_json(given)}.')
    return {
        as_text(key, f"{where}: a key"): list(value) if isinstance(value, list | tuple) else [value]
        for key, value in given.items()
    }


def _lines(values: Sequence[object], where: str) -> str:
    return "\n".join(sorted({as_text(each, where) for each in values if each is not None}))


def _map(entries: Mapping[str, list[object]], is_a_relation: bool, groups_keys: bool, where: str) -> Fact:
    rows = {key: _lines(values, f"{where}: the detail of {key}") for key, values in entries.items()}
    covered = frozenset(key for key in rows if not groups_keys or entries[key] != [None])
    return Fact("fetched", rows, None if is_a_relation else covered, "no value is given for the key", is_whole=True)


def _for_whole_keys(facts: dict[str, Fact], runbook: Runbook, plan: Plan) -> dict[str, Fact]:
    """A key's parts need not be given as dimensions, and a tag about a part may name just that."""
    keys = set(facts[plan.main].rows)
    for name in facts.keys() & plan.maps:
        keys.update(facts[name].rows)
        keys.update(key for each in facts[name].rows.values() for key in each.split("\n") if name in runbook.relations)
    for name in {*plan.dimensions, *plan.culprit_maps(plan.causes)}.intersection(runbook.parts) - facts.keys():
        rows = {key: projected(key, runbook.parts, [name]) for key in keys}
        facts[name] = Fact("fetched", rows, frozenset(rows), is_whole=True)
    for tag in filter(runbook.is_about_a_part, map(runbook.tag, plan.tags)):
        facts[tag.name] = facts[tag.name].also_under({key: projected(key, runbook.parts, tag.by) for key in keys})
    return facts


class _Tag:
    def __init__(self, runbook: Runbook, plan: Plan, name: str, where: str) -> None:
        self._runbook, self._plan, self._name, self._where = runbook, plan, name, where
        self._told = dict(fields_of(runbook, name) or ())
        self._detail = next(iter(self._told), "") or DETAIL

    def fact(self, entries: Mapping[str, list[object]]) -> Fact:
        is_measured = self._name in self._plan.fields
        if not is_measured and not any(isinstance(each, Mapping) for values in entries.values() for each in values):
            return Fact(
                "fetched", {key: _lines(each, f"{self._where}: the detail of {key}") for key, each in entries.items()}
            )
        rows = {key: [self._row(each, key) for each in values] for key, values in entries.items() if values}
        details = {key: [self._detail_of(row) for row in own] for key, own in rows.items()}
        doubtful = frozenset(
            key for key, own in details.items() if None in own and isinstance(entries[key][0], Mapping)
        )
        fact = Fact("fetched", {key: _lines(own, self._where) for key, own in details.items()}, doubtful=doubtful)
        return self._with_records(fact, rows) if is_measured else fact

    def _row(self, given: object, key: str) -> Row:
        cells = given if isinstance(given, Mapping) else {self._detail: given}
        return {
            str(name): None
            if value is None
            else str(value).lower()
            if isinstance(value, bool)
            else as_text(value, f"{self._where}: {name} of {key}")
            for name, value in cells.items()
        }

    def _detail_of(self, row: Row) -> str | None:
        first = None if self._told else next(iter(row.values()), "")
        return row.get(self._detail, row.get(DETAIL, first))

    def _with_records(self, fact: Fact, rows: Mapping[str, list[Row]]) -> Fact:
        names = {name for own in rows.values() for row in own for name in row}
        used = [field.name for field in self._plan.fields[self._name]]
        for stray in sorted(names - {*used, *self._told, DETAIL}):
            if near_miss(stray, set(used) - names):
                raise InputError(f"{self._where} has no field {stray}. {did_you_mean(stray, used)}")
        cells = {name: {row.get(name) for own in rows.values() for row in own} for name in used}
        kinds = {name: self._kind(name, each) for name, each in cells.items() if each - {None}}
        values = {name: {cell: self._value(cell, kind, name) for cell in cells[name]} for name, kind in kinds.items()}
        records = {key: [[values[name][row.get(name)] for name in kinds] for row in own] for key, own in rows.items()}
        return replace(fact, fields=kinds, records=records)

    def _kind(self, name: str, cells: set[str | None]) -> Kind:
        """What the SQL or the rules take it for, or else what all its values look like."""
        if kind := self._told.get(name) or self._wanted(Field(self._name, name)):
            return kind
        guesses: tuple[Kind, ...] = ("number", "time")
        for guess in guesses:
            with suppress(InputError):
                for cell in cells:
                    self._value(cell, guess, name)
                return guess
        return "text"

    def _wanted(self, field: Field) -> Kind | None:
        kinds = Kinds({}, self._plan.params)
        for test in (node for node in self._plan.nodes if isinstance(node, Compare | Within)):
            for side, other in ((test.left, test.right), (test.right, test.left)):
                if field in (side, side.of if isinstance(side, Aggregate) else None):
                    with suppress(NotationError):
                        if (kind := "time" if isinstance(test, Within) else kinds.of(other)) in (
                            "number",
                            "text",
                            "time",
                        ):
                            return kind
        return None

    def _value(self, cell: str | None, kind: Kind, name: str) -> Value | None:
        if cell is None or kind == "text":
            return cell
        if kind == "time":
            return plain_number(parse_time(cell, self._runbook.zone, f"{self._where}: {name}").timestamp())
        try:
            number = Decimal(_TRUTHS.get(cell.lower(), cell))
        except InvalidOperation:
            raise InputError(f"{self._where}: {name} should be a number, not “{cell[:100]}”.") from None
        return plain_number(number) if number.is_finite() and abs(number.adjusted()) < 300 else None


def as_text(given: object, where: str) -> str:
    if isinstance(given, bool) or not isinstance(given, str | int | float):
        raise InputError(f"{where} should be text, not {kind_of_json(given)}.")
    try:
        return str(given).encode().decode()
    except UnicodeEncodeError:
        raise InputError(f"{where.encode(errors='replace').decode()} holds half of a surrogate pair.") from None


def kind_of_json(value: object) -> str:
    kinds = {dict: "an object", list: "a list", str: "text or a number", bool: "true or false", type(None): "null"}
    return kinds.get(type(value), type(value).__name__)
