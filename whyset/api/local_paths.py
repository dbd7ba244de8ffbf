"""Keeps the server's folders out of replies."""

from collections.abc import Iterable
from dataclasses import replace

from whyset.rules.problems import Problem
from whyset.settings import Settings


def without_paths(text: str, settings: Settings) -> str:
    """A runbook's file is named from the runbooks folder down."""
    for folder, name in ((settings.runbooks, ""), (settings.home, "WHYSET_HOME/")):
        if folder.is_absolute() and folder.name:
            text = text.replace(f"{folder}/", name)
    return text


def problems_without_paths(problems: Iterable[Problem], settings: Settings) -> list[Problem]:
    return [
        replace(
            each, message=without_paths(each.message, settings), file=each.file and without_paths(each.file, settings)
        )
        for each in problems
    ]
