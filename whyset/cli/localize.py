"""The command that finds the slices behind an anomaly."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from whyset.cli.options import JsonOption, StartOption
from whyset.common.errors import InputError

if TYPE_CHECKING:
    from whyset.localize.measure import Localization, Measure


def _column(help: str) -> Any:
    return typer.Option(metavar="COLUMN", help=help)


def localize(
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help="CSV files, each a case.")] = None,
    query: Annotated[str | None, typer.Option(metavar="SQL", help="Read ClickHouse instead of files.")] = None,
    actual: Annotated[str | None, _column("A total, such as bandwidth. Needs --expected or --time.")] = None,
    expected: Annotated[str | None, _column("What the total should have been.")] = None,
    numerator: Annotated[str | None, _column("The top of a ratio, such as errors.")] = None,
    denominator: Annotated[str | None, _column("The bottom of a ratio, such as requests.")] = None,
    time: Annotated[str | None, _column("Its last period is examined, and the earlier ones are history.")] = None,
    dimension: Annotated[list[str] | None, _column("Slice by these only. Repeatable. Default: all others.")] = None,
    start: StartOption = None,
    end: Annotated[str | None, typer.Option(metavar="TIME", help="With --start, the query's window.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Find the few slices of a metric, such as isp=移动 & province=福建, that explain its anomaly."""
    from whyset.localize.measure import Measure

    if bool(files) == bool(query):
        raise InputError("Give either CSV files or --query.")
    if files and (start or end):
        raise InputError("--start and --end are for --query. In a file, the last period of --time is examined.")
    measure, only = Measure(actual, expected, numerator, denominator, time), dimension or []
    # Nothing here multiplies matrices, and starting threads for that takes as long as a case.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if query:
        _print(None, _from_query(query, measure, only, start, end), as_json)
    elif not all([_from_file(path, measure, only, as_json) for path in files or ()]):  # noqa: C419
        raise typer.Exit(2)


def _from_file(path: Path, measure: "Measure", only: list[str], as_json: bool) -> bool:
    """A wrong file is reported, and does not stop the others."""
    from whyset.localize import method
    from whyset.localize.files import read_file

    try:
        found = method.localize(read_file(path, measure, only))
    except InputError as error:
        if as_json:
            print(json.dumps({"file": str(path), "error": str(error)}, ensure_ascii=False))
        _complain(f"{path}: {error}")
        return False
    _print(str(path), found, as_json)
    return True


def _from_query(sql: str, measure: "Measure", only: list[str], start: str | None, end: str | None) -> "Localization":
    import anyio

    from whyset.bootstrap import Services
    from whyset.localize.requests import localize_query

    with Services() as services:
        return anyio.run(localize_query, services.source, sql, measure, only, start, end)


def _print(file: str | None, found: "Localization", as_json: bool) -> None:
    for warning in found.warnings:
        _complain(f"{file or 'query'}: {warning}")
    if as_json:
        print(json.dumps({"file": file, **asdict(found)}, ensure_ascii=False))
        return
    from whyset.cli.output import print_blocks
    from whyset.reports.slices import localization_report

    print_blocks(localization_report(file or "Query", found))


def _complain(text: str) -> None:
    """It may quote a file, whose text must not move the cursor."""
    print("".join(each if each.isprintable() else "\ufffd" for each in text), file=sys.stderr)
