"""Commands that make runs, read them and judge them: diagnose, demo, runs, show, explain, confirm, adopt and keep."""

from __future__ import annotations

import getpass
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
    RunArgument,
    RunbookArgument,
    SetOption,
    StartOption,
    given_rules,
    parse_filters,
    parse_params,
)
from whyset.common.errors import InputError
from whyset.i18n import counted

_FILTER = "DIM=VALUE"
PathOption = Annotated[str | None, typer.Option(help="The runbook's path, if it is not in WHYSET_RUNBOOKS.")]


def diagnose(
    runbook: RunbookArgument,
    start: StartOption = None,
    end: EndOption = None,
    window: Annotated[
        str | None,
        typer.Option(metavar="LENGTH", help="A longer period is searched in such windows. Default: the runbook's."),
    ] = None,
    where: Annotated[list[str] | None, typer.Option(metavar=_FILTER, help="Only these keys. Repeatable.")] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar=_FILTER, help="Not these keys. Repeatable.")] = None,
    rules: RulesOption = None,
    params: SetOption = None,
    grouping: Annotated[
        Literal["code", "model"],
        typer.Option(help="With model, a model proposes the grouping too, and is checked against the computed one."),
    ] = "code",
    summary: Annotated[bool, typer.Option("--summary", help="Add a summary written by the model.")] = False,
    investigate: Annotated[
        bool | None,
        typer.Option(help="Have the model test hypotheses about unexplained keys. Default: as the runbook says."),
    ] = None,
    as_json: JsonOption = False,
    format: FormatOption = Format.TEXT,
    full: FullOption = False,
) -> None:
    """Find the root cause of each alerting key, check the result and record it."""
    from whyset.bootstrap import Services
    from whyset.cli.logs import configure_tracing
    from whyset.cli.output import live_progress, misses_a_table, print_no_data_hint, print_result
    from whyset.common.steps import Journal
    from whyset.llm.settings import ModelSettings
    from whyset.runs.requests import request_for

    configure_tracing()
    filters = parse_filters("--where", where), parse_filters("--exclude", exclude)
    if grouping == "model" or summary or investigate:
        ModelSettings.load().require("--investigate" if investigate else "--summary" if summary else "--grouping model")
    with Services() as services:
        with live_progress("Compiling") as on_step:
            compiled = services.resolver.resolve(runbook, "run", **given_rules(rules), journal=Journal([on_step]))
        request = request_for(compiled.runbook, start, end, *filters, parse_params(params), window)
        request = replace(request, grouping=grouping, summary=summary, investigate=investigate)
        with live_progress() as on_step:
            result = services.runs.diagnose(compiled, request, "cli", on_step=on_step)
        if misses_a_table(tag.reason for tag in result.tags.values()) and not services.data.has_data():
            print_no_data_hint()
    print_result(result, as_json, format, full)


def demo(
    runbook: Annotated[
        str, typer.Argument(help="pop-error-spike or domain-errors (English), or pop-bandwidth-drop (Chinese).")
    ] = "pop-bandwidth-drop",
    as_json: JsonOption = False,
    format: FormatOption = Format.TEXT,
    full: FullOption = False,
) -> None:
    """Load demo telemetry into an embedded database of its own, and diagnose it."""
    from whyset.cli.output import console, live_progress, print_result
    from whyset.demo.service import Demo
    from whyset.runbooks.compiler import compile_runbook
    from whyset.runs.requests import request_for

    place = Demo()
    with place.services() as services:
        compiled = compile_runbook(services.library.named(runbook))
        with live_progress("Loading five days of telemetry") as on_step:
            end = place.load()
            request = request_for(compiled.runbook, end=end)
            result = services.runs.diagnose(compiled, request, "cli", on_step=on_step)
    print_result(result, as_json, format, full)
    if not as_json and format is Format.TEXT:
        settings = f"CHDB_DATA_PATH={shlex.quote(str(place.data))} WHYSET_RUNBOOKS={shlex.quote(str(place.runbooks))}"
        console(stderr=True).print(
            f"\nNext:\n  whyset explain last {shlex.quote(next(iter(result.verdicts)))}\n"
            f"  whyset demo {'pop-error-spike  # in English' if result.language == 'zh' else 'pop-bandwidth-drop'}\n"
            f"  {settings} whyset diagnose {runbook} --end {end.isoformat()} --where isp=移动",
            soft_wrap=True,
        )


def runs(
    runbook: Annotated[str | None, typer.Option(help="Only runs of the runbook with this name.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000)] = 20,
    as_json: JsonOption = False,
) -> None:
    """List stored runs, newest first."""
    from whyset.api import views
    from whyset.bootstrap import Services
    from whyset.cli.output import print_blocks, print_json
    from whyset.reports.runs import runs_report

    with Services() as services:
        found = services.store.runs.latest(limit, runbook)
    if as_json:
        print_json({"items": [views.Run.of(run) for run in found]})
    else:
        print_blocks(runs_report(found))


def show(
    run: RunArgument = "last",
    steps: Annotated[bool, typer.Option("--steps", help="Show the think and act steps instead.")] = False,
    as_json: JsonOption = False,
    format: FormatOption = Format.TEXT,
    full: FullOption = False,
) -> None:
    """Check a stored run again from its stored facts, and print its report."""
    from whyset.bootstrap import Services
    from whyset.cli.output import print_blocks, print_json, print_result
    from whyset.reports.runs import steps_report
    from whyset.runs.history import load_run

    with Services() as services:
        store = services.store
        if not steps:
            print_result(load_run(store, run).rechecked(), as_json, format, full)
        elif as_json:
            print_json({"items": store.runs.steps(store.runs.find(run).id)})
        else:
            print_blocks(steps_report(store.runs.steps(store.runs.find(run).id)))


def explain(
    run: RunArgument,
    key: Annotated[str, typer.Argument(help="A key of that run, such as a POP.")],
    as_json: JsonOption = False,
    full: FullOption = False,
) -> None:
    """Say why a key got each of its causes, and why not the others."""
    from whyset.bootstrap import Services
    from whyset.cli.output import print_blocks, print_json
    from whyset.reports.runs import explanation_report
    from whyset.runs.history import load_run

    with Services() as services:
        stored = load_run(services.store, run)
    explanation = stored.explain(key)
    if as_json:
        print_json(explanation)
    else:
        print_blocks(explanation_report(explanation, stored.result.language, full=full))


def confirm(
    run: RunArgument,
    keys: Annotated[list[str] | None, typer.Argument(help="Default: every settled key not judged yet.")] = None,
    cause: Annotated[list[str] | None, typer.Option(help="The right cause, to correct the keys. Repeatable.")] = None,
    note: Annotated[str, typer.Option(help="What you found.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Confirm or correct verdicts. Backtests score versions against these."""
    from whyset.api import views
    from whyset.bootstrap import Services
    from whyset.cli.output import print_json
    from whyset.incidents.actions import judge_verdict
    from whyset.runs.history import load_run

    if cause and not (keys and all(map(str.strip, cause))):
        raise InputError("--cause needs a cause's name, and the keys that it corrects.")
    with Services() as services:
        store = services.store
        stored = load_run(store, run)
        judged = {each.key for each in store.feedback.of_run(stored.run.id)}
        settled = [key for key, verdict in stored.result.verdicts.items() if not verdict.possible and key not in judged]
        made = [judge_verdict(store, stored, key, cause or None, getpass.getuser(), note) for key in keys or settled]
    if as_json:
        print_json({"items": [views.Judgement.of(each) for each in made]})
    else:
        corrected = sum(each.kind == "corrected" for each in made)
        print(f"Run {stored.run.id}: {len(made) - corrected} confirmed, {corrected} corrected.")


def adopt(
    run: RunArgument = "last",
    lead: Annotated[int | None, typer.Option(metavar="NUMBER", help="As the report numbers it.")] = None,
    key: Annotated[str | None, typer.Option(help="A key: its correction, or else its best lead.")] = None,
    cause: Annotated[str | None, typer.Option(help="The new rule's cause. Default: the correction's.")] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="Backtest from then. Default: stored runs.")] = None,
    runbook: PathOption = None,
    as_json: JsonOption = False,
) -> None:
    """Draft the rule that would have caught a run's lead, or a correction, and backtest it."""
    from whyset.bootstrap import Services
    from whyset.cli.output import print_blocks, print_json
    from whyset.reports.versions import adoption_report
    from whyset.runs.adoption import Adopter
    from whyset.runs.history import load_run

    with Services() as services:
        adopter, stored = Adopter(services.resolver, services.releases, services.source), load_run(services.store, run)
        adoption = adopter.adopt(stored, getpass.getuser(), lead=lead, key=key, cause=cause, since=since, file=runbook)
    if as_json:
        print_json(adoption)
    else:
        print_blocks(adoption_report(adoption))


def keep(
    run: RunArgument,
    runbook: PathOption = None,
) -> None:
    """Add a run's confirmed and corrected verdicts to the runbook's examples, for `whyset test`."""
    from whyset.authoring.examples import add_example
    from whyset.bootstrap import Services
    from whyset.runbooks.examples import examples_path
    from whyset.runs.feedback import examples_of
    from whyset.runs.history import load_run

    with Services() as services:
        stored = load_run(services.store, run)
        examples = examples_of(services.store, stored)
        path = examples_path(services.library.find(runbook or stored.run.runbook))
    for example in examples:
        add_example(path, example)
        print(f"Added “{example.name}”, with {counted(len(example.verdicts), 'key')}, to {path}.")
