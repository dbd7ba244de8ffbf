"""Answers from a runbook: its run, narrowed to the scenarios and conditions that were asked for."""

from dataclasses import replace

from whyset.assistant.composing import Composer
from whyset.assistant.intent import Reading, WhyNot
from whyset.assistant.narrowing import Narrower, with_keys
from whyset.assistant.reply import Event, ToolUse
from whyset.executor.asking import Asker
from whyset.planner.compiling import CompiledRunbook
from whyset.planner.history import load_run
from whyset.planner.recording import diagnose
from whyset.planner.running import request_for
from whyset.planner.workspace import Workspace
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import Paragraph
from whyset.reports.explanation import explanation_report
from whyset.rules.result import Result
from whyset.settings import Settings


async def answer_from_runbook(
    workspace: Workspace, compiled: CompiledRunbook, reading: Reading, asker: Asker, composer: Composer, actor: str
) -> Result:
    reply, say = composer.reply, composer.say
    reply.kind, reply.intent = "diagnosis", reading.intent
    composer.read_as(say("runbook-named", runbook=reading.runbook), reading)
    request = request_for(compiled.runbook, reading.start, reading.end, reading.where, reading.exclude)
    with composer.stage("diagnose"):
        whole = result = await diagnose(workspace, compiled, request, composer.emit, "question", actor)
    composer.emit(_as_tool_use(reading, whole))
    reply.checked = whole.status != "failed" and whole.check.ok
    if not reply.checked:
        result = with_keys(whole, frozenset())
        composer.add(Paragraph(say("unchecked", why="" if whole.verdicts else whole.message), "bad"))
    else:
        if whole.verdicts and (reading.scenarios or reading.conditions):
            with composer.stage("narrow"):
                kept = await Narrower(workspace, compiled, reading, whole, asker, composer).keys()
            if len(kept) < len(whole.verdicts):
                result = with_keys(whole, kept)
                composer.add(Paragraph(say("narrowed", all=len(whole.verdicts), kept=len(kept))))
        elif not asker.configured:
            for condition in reading.conditions:
                composer.limit("not-applied", what=condition, why=say("needs-model"))
        # The reading has given the scope, and the intermediate sets are in the run.
        shown = replace(
            result, language="zh" if say.language == "zh" else "en", start=None, where={}, exclude={}, sets={}
        )
        composer.add(*diagnosis_report(shown, full=False)[1:])
    _link(str(whole.run), composer)
    reply.result = result
    return result


def explain_verdict(workspace: Workspace, run: str, asked: WhyNot, composer: Composer) -> None:
    stored = load_run(workspace.store, run)
    composer.reply.kind, composer.reply.checked = "explanation", stored.rechecked().check.ok
    if composer.reply.checked:
        explanation = stored.explain(asked.key)
        rules = [each for each in explanation.rules if each.outcome == "yes" or each.cause in asked.causes]
        shown = replace(explanation, rules=rules) if asked.causes else explanation
        composer.add(*explanation_report(shown, composer.say.language, full=False))
    else:
        composer.add(Paragraph(composer.say("unchecked", why=""), "bad"))
    if asked.unused:
        composer.limit("unused", words=composer.say.join([f"“{each}”" for each in asked.unused]))
    _link(run, composer)


def _as_tool_use(reading: Reading, result: Result) -> Event:
    arguments = {"runbook": reading.runbook, "start": reading.start.isoformat(), "end": reading.end.isoformat()}
    filters = {"where": reading.where, "exclude": reading.exclude}
    return ToolUse(
        "diagnose", {**arguments, **filters}, f"Run {result.run}: {result.status}, {len(result.verdicts)} keys"
    )


def _link(run: str, composer: Composer) -> None:
    base = Settings.load().public_url
    link = f"{base.rstrip('/')}/runs/{run}" if base else f"whyset show {run} · /api/v1/runs/{run}"
    composer.add(Paragraph(composer.say("link", run=run, link=link), "quiet"))
