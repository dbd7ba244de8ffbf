"""Checked root causes for network and CDN alerts. The names here are the whole Python API: see docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from whyset.common.errors import InputError, WhysetError

if TYPE_CHECKING:
    from whyset.common.steps import Step
    from whyset.public import Whyset
    from whyset.rules.explain import Explanation
    from whyset.rules.result import Result, Verdict
    from whyset.runbooks.compiler import PlanReport

__all__ = ["Explanation", "InputError", "PlanReport", "Result", "Step", "Verdict", "Whyset", "WhysetError"]

# Imported on first use, since every command imports this module.
_HOMES = {
    "Explanation": "rules.explain",
    "PlanReport": "runbooks.compiler",
    "Result": "rules.result",
    "Step": "common.steps",
    "Verdict": "rules.result",
    "Whyset": "public",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'whyset' has no attribute {name!r}")
    return getattr(import_module(f"whyset.{_HOMES[name]}"), name)
