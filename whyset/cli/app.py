"""The `whyset` command, and the one place where errors become messages and exit codes."""

import io
import json
import sys
from typing import Annotated

import typer

from whyset.cli import (
    approving,
    asking,
    authoring,
    backtesting,
    diagnosing,
    doctor,
    evaluating,
    jobs,
    localizing,
    mcp,
    records,
    serving,
    starting,
    tokens,
)
from whyset.errors import InputError, WhysetError
from whyset.mcp_servers.clickhouse import sandbox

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
    diagnosing.demo,
    starting.init,
    starting.load,
    diagnosing.diagnose,
    asking.ask,
    authoring.plan,
    authoring.check,
    authoring.test,
    localizing.localize,
    records.runs,
    records.show,
    records.explain,
    approving.versions,
    approving.review,
    approving.approve,
    approving.reject,
    approving.rollback,
    approving.retire,
    backtesting.backtest,
    backtesting.confirm,
    backtesting.keep,
    mcp.mcp,
    serving.serve,
    jobs.worker,
    jobs.beat,
    doctor.doctor,
):
    app.command()(command)
app.command("eval")(evaluating.evaluate)
app.add_typer(tokens.app, name="token")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"whyset {version('whyset')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        sandbox.turn_on()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="whyset")
    except WhysetError as error:
        if "--json" in arguments:
            print(json.dumps({"error": str(error)}, ensure_ascii=False))
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
