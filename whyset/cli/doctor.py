"""`whyset doctor`."""

import os
from typing import Annotated

import typer

from whyset.cli.options import JsonOption

_PARTS = "database, redis, data, runbooks, model, workers, notifications or tokens"


def doctor(
    only: Annotated[list[str] | None, typer.Option(metavar="PART", help=f"Just {_PARTS}. Repeatable.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Test each configured part, and say how to fix what fails. Exits with 1 if any does."""
    from whyset.cli.checkup import check_parts
    from whyset.cli.output import print_blocks, print_json
    from whyset.reports.document import Paragraph, Tone

    # Left to itself, the driver waits over two minutes for a host that drops packets.
    os.environ.setdefault("PGCONNECT_TIMEOUT", "10")
    findings = check_parts(only or ())
    ok = all(finding.state != "failed" for finding in findings)
    if as_json:
        print_json({"ok": ok, "checks": findings})
    else:
        looks: dict[str, tuple[str, Tone]] = {
            "ok": ("✓", "good"),
            "warning": ("!", "warning"),
            "failed": ("✗", "bad"),
            "skipped": ("-", "quiet"),
        }
        for finding in findings:
            mark, tone = looks[finding.state]
            fix = [Paragraph(f"    {finding.fix}")] if finding.fix else []
            print_blocks([Paragraph(f"{mark} {finding.part}: {finding.message}", tone), *fix])
    raise typer.Exit(0 if ok else 1)
