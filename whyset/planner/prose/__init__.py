"""Turns the prose among a runbook's rules into notation, with a model. Importing this package loads no model client."""

from collections.abc import Iterable

from whyset.rules.problems import Problem


def needs_model(problems: Iterable[Problem]) -> bool:
    """Whether any of the compiler's errors comes from prose, and not from a slip in the notation."""
    return any(problem.kind == "prose" for problem in problems)
