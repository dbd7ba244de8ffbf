"""The `whyset` command, and the one place where errors become messages and exit codes."""

import gc
import io
import json
import sys
from typing import Annotated

import typer

from whyset.cli import incidents, localize, project, questions, runbooks, runs, servers, tokens, versions
from whyset.common.errors import InputError, WhysetError
from whyset.common.text import printable

_OWN_PROCESS = object()

app = typer.Typer(
    help="Checked root causes for network and CDN alerts, from rules in your own words.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # A rich traceback shows local variables, and those may be secrets.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

for command in (
    runs.demo,
    project.init,
    project.load,
    runs.diagnose,
    questions.ask,
    runbooks.plan,
    runbooks.check,
    runbooks.test,
    localize.localize,
    incidents.report,
    runs.runs,
    runs.show,
    runs.explain,
    versions.versions,
    versions.review,
    versions.revise,
    versions.approve,
    versions.reject,
    versions.rollback,
    versions.retire,
    runbooks.backtest,
    runs.confirm,
    runs.adopt,
    runs.keep,
    servers.mcp,
    servers.serve,
    servers.worker,
    servers.beat,
    project.doctor,
):
    app.command()(command)
app.command("import")(project.import_tags)
app.command("eval")(questions.evaluate)
app.add_typer(incidents.app, name="incidents")
app.add_typer(tokens.app, name="token")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"whyset {version('whyset')}")
        raise typer.Exit


@app.callback()
def _before_a_command(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    if context.obj is _OWN_PROCESS:
        from whyset.mcp_servers.clickhouse import sandbox

        sandbox.turn_on()


def main(arguments: list[str] | None = None) -> None:
    host = _OWN_PROCESS if arguments is None else None
    # Imports and results make many objects and few cycles, so the default spends a tenth of the time on searches.
    gc.set_threshold(20_000)
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="whyset", obj=host)
    except WhysetError as error:
        if "--json" in arguments:
            print(json.dumps({"error": str(error)}, ensure_ascii=False))
        print(printable(str(error)), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
