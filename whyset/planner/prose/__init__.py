"""Turns the prose among a runbook's rules into notation, with a model. Importing this package loads no model client."""

import re
from collections.abc import Iterable

from whyset.rules.problems import Problem

# Chinese has no spaces, so the grammar takes a whole clause for one name. Particles or length give it away.
_CLAUSE_AS_NAME = re.compile(r"(?=\w*[\u4e00-\u9fff])(\w*[的了是有没都就也又还但且或和与在]\w*|\w{9,}) is not a ")
_UNREAD_WORDS = re.compile(
    r"Not understood: “([。.;；,，]|.*[^\W\d_])|“.*” (reads as a condition|is not the name of the key)"
)
_UNFINISHED_NOTATION = ("Close the", "Name a cause")


def needs_model(problems: Iterable[Problem]) -> bool:
    """Whether any of the compiler's errors comes from prose, and not from a slip in the notation."""
    return any(map(comes_from_prose, problems))


def comes_from_prose(problem: Problem) -> bool:
    if problem.severity != "error":
        return False
    if problem.code == "undefined-name":
        return bool(_CLAUSE_AS_NAME.match(problem.message))
    if problem.code != "not-understood":
        return False
    if problem.message.startswith("The line ends too early"):
        is_unclosed = problem.message.count("(") > problem.message.count(")")
        return not (is_unclosed or problem.fix.startswith(_UNFINISHED_NOTATION))
    return bool(_UNREAD_WORDS.match(problem.message))
