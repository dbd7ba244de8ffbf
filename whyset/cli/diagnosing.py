"""Commands that run a diagnosis: diagnose and demo."""

import shlex
from dataclasses import replace
from typing import Annotated, Literal

import typer

from whyset.cli.options import (
    EndOption,
    Format,
    FormatOption,
    FullOption,
    JsonOption,
    RulesOption,
    RunbookArgument,
    StartOption,
    parse_filters,
)

_FILTER = "DIM=VALUE"


def diagnose(
    runbook: RunbookArgument,
    start: StartOption = None,
    end: EndOption = None,
    where: Annotated[list[str] | None, typer.Option(metavar=_FILTER, help="Only these keys. Repeatable.")] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar=_FILTER, help="Not these keys. Repeatable.")] = None,
    rules: RulesOption = None,
    grouping: Annotated[
        Literal["code", "model"],
        typer.Option(help="With model, a model proposes the grouping too, and is checked against the computed one."),
    ] = "code",
    summary: Annotated[bool, typer.Option("--summary", help="Add a summary written by the model.")] = False,
    as_json: JsonOption = False,
    format: FormatOption = Format.TEXT,
    full: FullOption = False,
) -> None:
    """Find the root cause of each alerting key, check the result and record it."""
    import anyio

    from whyset.cli.loading import load
    from whyset.cli.output import live_progress, misses_a_table, print_no_data_hint, print_result
    from whyset.llm.settings import ModelSettings
    from whyset.planner import recording, running
    from whyset.planner.workspace import Workspace
    from whyset.tracing import configure_tracing

    configure_tracing()
    filters = parse_filters("--where", where), parse_filters("--exclude", exclude)
    if grouping == "model" or summary:
        ModelSettings.load().require("--grouping model" if grouping == "model" else "--summary")
    with Workspace() as workspace:
        compiled = load(workspace, runbook, rules)
        request = running.request_for(compiled.runbook, start, end, *filters)
        request = replace(request, grouping=grouping, summary=summary)
        with live_progress() as on_step:
            result = anyio.run(recording.diagnose, workspace, compiled, request, on_step)
        if misses_a_table(tag.reason for tag in result.tags.values()) and not workspace.has_data:
            print_no_data_hint()
    print_result(result, as_json, format, full)


def demo(
    runbook: Annotated[
        str, typer.Argument(help="pop-error-spike (English) or pop-bandwidth-drop (Chinese).")
    ] = "pop-bandwidth-drop",
    as_json: JsonOption = False,
    format: FormatOption = Format.TEXT,
    full: FullOption = False,
) -> None:
    """Load demo telemetry into an embedded database of its own, and diagnose it."""
    import anyio

    from whyset.cli.output import console, live_progress, print_result
    from whyset.demo.workspace import Demo
    from whyset.planner import recording, running
    from whyset.planner.compiling import compile_runbook

    place = Demo()
    with place.workspace() as workspace:
        compiled = compile_runbook(workspace.library.named(runbook))
        with live_progress("Loading five days of telemetry") as on_step:
            end = place.load()
            request = running.request_for(compiled.runbook, end=end)
            result = anyio.run(recording.diagnose, workspace, compiled, request, on_step)
    print_result(result, as_json, format, full)
    if not as_json and format is Format.TEXT:
        settings = f"CHDB_DATA_PATH={shlex.quote(str(place.data))} WHYSET_RUNBOOKS={shlex.quote(str(place.runbooks))}"
        console(stderr=True).print(
            f"\nNext:\n  whyset explain last {next(iter(result.verdicts))}\n"
            f"  whyset demo {'pop-error-spike  # in English' if result.language == 'zh' else 'pop-bandwidth-drop'}\n"
            f"  {settings} whyset diagnose {runbook} --end {end.isoformat()} --where isp=移动",
            soft_wrap=True,
        )
