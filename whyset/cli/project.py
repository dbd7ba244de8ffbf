"""Commands for setting up: init, import, load and doctor."""

import os
from pathlib import Path
from typing import Annotated

import typer

from whyset.cli.options import JsonOption
from whyset.common.errors import InputError
from whyset.i18n import counted

_PARTS = "database, redis, data, prometheus, sources, runbooks, model, workers, notifications or tokens"


def init(
    name: Annotated[str, typer.Argument(help="The new runbook's name.")] = "my-runbook",
    table: Annotated[str | None, typer.Option(help="Start from this table of yours. Default: made-up rows.")] = None,
    key: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="What a verdict is about. Without --table, pop.")
    ] = None,
) -> None:
    """Write a starter runbook with its examples, and in a new project a .env. It overwrites nothing."""
    import shlex

    from whyset.bootstrap import Services
    from whyset.cli.starter import write_starter

    with Services() as services:
        written = write_starter(services, name, table, key)
    print("\n".join(f"Wrote {path}" for path in written))
    print("\nEdit the runbook, then:")
    for command in ("plan {} --dry-run", "test {}", "diagnose {}"):
        print("  whyset", command.format(shlex.quote(name)))


def import_tags(
    file: Annotated[Path, typer.Argument(help="A Grafana dashboard's JSON, or a Prometheus rules file.")],
    key: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="What a verdict is about. Default: what most queries group by.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: NAME-tags.md in the runbooks folder.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Make a tag catalogue of a dashboard or of alert rules, and list what is left out. It overwrites nothing."""
    from whyset.authoring.imports.files import import_file
    from whyset.cli.output import print_blocks, print_json
    from whyset.common.settings import Settings
    from whyset.reports.document import Block, Grid, Paragraph

    made = import_file(file, key)
    path = out or Settings.load().runbooks / f"{file.stem}-tags.md"
    try:
        if made.tags:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as written:
                written.write(made.markdown)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}. Name another file with --out.") from None
    if as_json:
        print_json({"file": str(path) if made.tags else None, **vars(made)})
        raise typer.Exit(0 if made.tags else 1)
    blocks: list[Block] = [Paragraph(f"No query gives a value for each {made.key}. Try another --key.", "bad")]
    if made.tags:
        rows = [
            [
                tag.name,
                ", ".join(f"{name}={value or '(all)'}" for name, value in tag.params.items()),
                " ".join(tag.notes),
            ]
            for tag in made.tags
        ]
        blocks = [
            Paragraph(f"Wrote {counted(len(made.tags), 'tag')} by {made.key} to {path}."),
            Grid(["Tag", "Parameters", "Notes"], rows),
            Paragraph(f"A runbook uses them with `key: {made.key}` and `catalogue: {path.name}`."),
        ]
    if made.left_out:
        blocks.append(Grid(["Left out", "Why"], [[each.origin, each.reason] for each in made.left_out]))
    print_blocks(blocks)
    raise typer.Exit(0 if made.tags else 1)


def load(
    table: Annotated[str, typer.Argument(help="The table to make: NAME or DATABASE.NAME.")],
    files: Annotated[list[Path], typer.Argument(help="CSV files, each with a row of column names.")],
    timezone: Annotated[str, typer.Option(metavar="ZONE", help="For times written without an offset.")] = "UTC",
    replace: Annotated[bool, typer.Option("--replace", help="Even if the table exists.")] = False,
) -> None:
    """Make a table of CSV files in the embedded ClickHouse at CHDB_DATA_PATH."""
    from contextlib import closing

    from whyset.bootstrap import Services
    from whyset.cli.csv_tables import load_table
    from whyset.cli.output import print_blocks
    from whyset.mcp_servers.clickhouse.connection import open_client
    from whyset.reports.document import Grid, Paragraph

    with Services() as services:
        data = services.data.clickhouse
        if services.settings.mcp_url or not data.is_embedded:
            setting = "WHYSET_MCP_URL" if services.settings.mcp_url else "CLICKHOUSE_HOST"
            raise InputError(f"{setting} is set, and whyset never writes to a server. Use clickhouse-client for that.")
        if services.data.holder:
            raise InputError("`whyset serve` holds the chDB folder, and lends it for reading only. Stop it first.")
        if not services.data.has_data():
            raise InputError("Set CHDB_DATA_PATH to the folder that should keep the table. `whyset init` does that.")
    # CLICKHOUSE_DATABASE may name one that this is about to make.
    with closing(open_client(data.model_copy(update={"database": None}))) as client:
        made = load_table(client, table, files, data.database or "default", timezone, replace=replace)
    print_blocks(
        [
            Paragraph(f"Loaded {counted(made.rows, 'row')} from {counted(len(files), 'file')} into {made.name}."),
            *(Paragraph(note, "warning") for note in made.notes),
            Grid(["Column", "Type"], [list(column) for column in made.types.items()]),
        ]
    )


def doctor(
    only: Annotated[list[str] | None, typer.Option(metavar="PART", help=f"Just {_PARTS}. Repeatable.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Test each configured part, and say how to fix what fails. Exits with 1 if any does."""
    from whyset.checkup import check_parts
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
