"""A version as the state database holds it: every setting spelt out, beside the plan that it compiled to.

Loading it takes neither the compiler nor a default, so a later release runs what a person approved. The names of the
classes below and of their fields are this format.
"""

from __future__ import annotations

import json
from dataclasses import fields, is_dataclass
from typing import TYPE_CHECKING, Any, get_args

from whyset.common.errors import WhysetError
from whyset.rules.layout import Passage
from whyset.rules.place import Place
from whyset.rules.plan import Expr, Plan, Statement
from whyset.rules.problems import Problem
from whyset.rules.terms import Term
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.model import Runbook
from whyset.runbooks.params import constants_of

if TYPE_CHECKING:
    from whyset.store.store import Store

FORMAT = 1

_PARTS = {
    each.__name__: each for each in (*get_args(Expr), *get_args(Statement), *get_args(Term), Place, Problem, Passage)
}


def packed(compiled: CompiledRunbook) -> str:
    plan = compiled.plan
    content = {
        "format": FORMAT,
        "runbook": compiled.runbook.model_dump(mode="json"),
        "main": plan.main,
        "statements": _plain(plan.statements),
        "first_match": sorted(plan.first_match),
        "warnings": _plain(compiled.warnings),
        "not_enforced": _plain(compiled.not_enforced),
    }
    return json.dumps(content, ensure_ascii=False, separators=(",", ":"))


def unpacked(version: str, text: str) -> CompiledRunbook:
    content = json.loads(text)
    if content["format"] > FORMAT:
        raise WhysetError(f"Version {version} was stored by a newer whyset. Upgrade whyset.")
    runbook = Runbook.model_validate(content["runbook"], extra="ignore").stored_under(version)
    statements, first_match = _typed(content["statements"]), frozenset(content["first_match"])
    plan = Plan(content["main"], runbook.key, statements, first_match, constants_of(runbook), runbook.culprits)
    warnings, not_enforced = _typed(content["warnings"]), _typed(content["not_enforced"])
    return CompiledRunbook(runbook, plan, warnings, not_enforced, runbook.has_model_work)


def _plain(value: object) -> object:
    if is_dataclass(value):
        # A problem's file is a path on the host that compiled it.
        named = {each.name: _plain(getattr(value, each.name)) for each in fields(value) if each.name != "file"}
        return {"is": type(value).__name__, **named}
    return [_plain(each) for each in value] if isinstance(value, tuple) else value


def _typed(value: Any) -> Any:
    if isinstance(value, dict):
        return _PARTS[value["is"]](**{name: _typed(each) for name, each in value.items() if name != "is"})
    return tuple(map(_typed, value)) if isinstance(value, list) else value


def load_version(store: Store, version: str) -> CompiledRunbook:
    return unpacked(version, store.versions.content(version))


def keep_version(store: Store, compiled: CompiledRunbook) -> None:
    store.versions.keep(compiled.runbook.version, compiled.runbook.name, packed(compiled))
