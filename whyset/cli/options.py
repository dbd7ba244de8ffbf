"""Arguments and options that several commands share."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypedDict

import typer

from whyset.common.errors import InputError


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    CSV = "csv"
    EXCEL = "excel"


RunbookArgument = Annotated[str, typer.Argument(help="A runbook's path, or its name in WHYSET_RUNBOOKS.")]
RunArgument = Annotated[str, typer.Argument(help="A run's id, the start of it, or `last`.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print only JSON on stdout.")]
FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="The report's format. `excel` is CSV with a BOM.")
]
FullOption = Annotated[bool, typer.Option("--full", help="In text, show every row and the SQL.")]
RulesOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Use this prompt instead of the runbook's rules.")
]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A value for one of its params. Repeatable.")
]
StartOption = Annotated[str | None, typer.Option(metavar="TIME", help="Such as '2026-03-01 08:00' or '2h ago'.")]
EndOption = Annotated[str | None, typer.Option(metavar="TIME", help="Default: the start plus the window, or now.")]


class GivenRules(TypedDict, total=False):
    rules: str
    rules_file: str


def given_rules(file: Path | None) -> GivenRules:
    """`--rules`, as the resolver takes it."""
    from whyset.runbooks.files import read_text

    return {"rules": read_text(file), "rules_file": str(file)} if file else {}


def parse_filters(option: str, written: list[str] | None) -> dict[str, list[str]]:
    filters: dict[str, list[str]] = {}
    for each in written or ():
        found = re.fullmatch(r"\s*(\w+)\s*[=＝]\s*(\S.*?)\s*", each)
        if not found:
            raise InputError(f"{option} “{each}” should be DIMENSION=VALUE, such as isp=移动.")
        filters.setdefault(found[1], []).append(found[2])
    return filters


def parse_params(written: list[str] | None, option: str = "--set") -> dict[str, str]:
    params: dict[str, str] = {}
    for each in written or ():
        if not (found := re.fullmatch(r"(?s)\s*(\w+)\s*[=＝]\s*(.*?)\s*", each)):
            raise InputError(f"{option} “{each}” should be NAME=VALUE, such as loss_pct=8.")
        if params.setdefault(found[1], found[2]) != found[2]:
            raise InputError(f"{option} gives {found[1]} two values. Keep one.")
    return params
