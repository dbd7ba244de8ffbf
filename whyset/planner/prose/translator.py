"""Translates the prose among a runbook's rules, a sentence and a small question at a time."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace

from whyset.common.steps import Journal
from whyset.llm.client import ModelClient
from whyset.llm.records import InvalidReply, ModelStop
from whyset.planner.prose import wording
from whyset.planner.prose.amending import Amendments
from whyset.planner.prose.asking import Asker
from whyset.planner.prose.assembling import Written, assemble
from whyset.planner.prose.conditions import find_condition
from whyset.planner.prose.leftovers import account_for_leftovers
from whyset.planner.prose.marking import marked_sentences
from whyset.planner.prose.pieces import Source, split
from whyset.planner.prose.reading import Reading
from whyset.planner.prose.roles import find_role
from whyset.planner.prose.tokens import Lexicon
from whyset.rules.compiler import compile_rules, stray_rules
from whyset.rules.layout import lay_out
from whyset.rules.names import Names
from whyset.rules.plan import Plan
from whyset.rules.problems import NotationError, Problem
from whyset.rules.statements import Statements
from whyset.runbooks.compiler import compile_runbook, vocabulary_of
from whyset.runbooks.model import Runbook, RunbookError, Translation

MAX_SENTENCES = 100
MAX_SENTENCE_CHARACTERS = 400
LINT_REPAIRS = 1

Stage = Callable[[Reading], Awaitable[None]]


async def translate(runbook: Runbook, model: ModelClient, journal: Journal | None = None) -> Runbook:
    """The runbook with its `translation`, ready to compile. One with no prose comes back without.

    Raises RunbookError for sentences that are not understood or are ambiguous, and for slips in the notation.
    Raises ModelStop if the model can't be reached or the budget is spent.
    """
    runbook = runbook.model_copy(update={"translation": None})
    vocabulary = vocabulary_of(runbook)
    layout = lay_out(runbook.rules, vocabulary.tag_names)
    _refuse(runbook, [layout.too_large] if layout.too_large else list(stray_rules(layout, vocabulary)))
    lines = layout.rules
    names = Names(vocabulary, lines)
    lexicon, written = Lexicon(runbook, names), dict(runbook.rules)
    sources = [split(line, written[line.place.line], names, lexicon) for line in lines]
    readings = [reading for source in sources for reading in source.readings]
    if not readings:
        compile_runbook(runbook)
        return runbook
    notation = _read_notation(sources, names)
    _refuse(runbook, [*_too_large(readings), *(each for each in notation.problems if each.code != "not-understood")])

    asker = Asker(model, journal)
    _refuse(runbook, await _in_stages(readings, _stages(notation.plan(), lexicon, asker)))
    for repairs_left in range(LINT_REPAIRS, -1, -1):
        result = runbook.model_copy(update={"translation": _translation(runbook, sources, names, asker)})
        faults = dict(_never_firing(compile_runbook(result).warnings, readings))
        if not faults:
            break
        for reading, fault in faults.items():
            reading.objection = fault.message
        again: list[Stage] = [lambda reading: find_condition(reading, lexicon, asker)]
        if not repairs_left or await _in_stages(list(faults), again):
            why = "as it was read: {}".format
            _refuse(
                runbook, [each.not_understood(why(fault.message), fault.fix).problem for each, fault in faults.items()]
            )
    return result


def _translation(runbook: Runbook, sources: Sequence[Source], names: Names, asker: Asker) -> Translation:
    readings = [reading for source in sources for reading in source.readings]
    try:
        lines = assemble(sources, names)
        amendments = Amendments(_compiled(runbook, lines), lines)
        amendments.apply(readings)
    except NotationError as error:
        raise _error(runbook, [error.problem]) from None
    amendments.rewrite()
    return Translation(
        model=", ".join(dict.fromkeys(call.model for call in asker.calls if not call.error)),
        prompts={call.prompt: call.prompt_version for call in asker.calls},
        sentences=marked_sentences(readings, lines, amendments, dict(runbook.rules)),
        lines=tuple((line.number, line.text) for line in lines),
    )


def _read_notation(sources: Sequence[Source], names: Names) -> Statements:
    """The operator's own notation alone: its slips cost no model call, and prose may name its causes."""
    statements = Statements(names)
    for source in sources:
        for piece in source.pieces:
            if not isinstance(piece, Reading):
                statements.read(replace(source.line, place=piece))
    # With the prose left out, a scope can look nested or empty. The whole is compiled later.
    statements.problems = [each for each in statements.problems if each.kind != "layout"]
    return statements


def _too_large(readings: Sequence[Reading]) -> Iterator[Problem]:
    if len(readings) > MAX_SENTENCES:
        message = f"There are more than {MAX_SENTENCES} sentences of prose."
        yield Problem.error("limit", readings[MAX_SENTENCES].place, message, "Split the runbook, or use notation.")
    for reading in readings:
        if len(reading.text) > MAX_SENTENCE_CHARACTERS:
            message = f"This sentence has more than {MAX_SENTENCE_CHARACTERS} characters."
            yield Problem.error("limit", reading.place, message, "Split it into one sentence a rule.")


def _stages(notation: Plan, lexicon: Lexicon, asker: Asker) -> list[Stage]:
    causes = list(notation.causes)

    async def role(reading: Reading) -> None:
        await find_role(reading, causes, asker)
        if reading.role in ("rule", "otherwise"):
            causes.append(reading.cause)

    return [
        role,
        lambda reading: account_for_leftovers(reading, lexicon, asker),
        lambda reading: find_condition(reading, lexicon, asker),
    ]


async def _in_stages(readings: Sequence[Reading], stages: Sequence[Stage]) -> list[Problem]:
    """Questions of one kind go together, since a server can reuse its work on the start of the last prompt."""
    problems: dict[Reading, Problem] = {}
    for stage in stages:
        # A priority may stand above the rules that it ranks.
        for reading in sorted(readings, key=lambda each: not each.mentions and each.has(wording.RANKING)):
            try:
                if reading not in problems:
                    await stage(reading)
            except NotationError as error:
                problems[reading] = error.problem
            except InvalidReply as stop:
                why = f"could not be read by the model: {stop}."
                problems[reading] = reading.not_understood(why, "Reword it, or write it as notation.").problem
            except ModelStop as stop:
                raise stop.so(f"line {reading.place.line} is not translated") from stop
    return list(problems.values())


def _compiled(runbook: Runbook, lines: Sequence[Written]) -> Plan:
    compiled = compile_rules(enumerate(line.text for line in lines), vocabulary_of(runbook))
    if compiled.plan is None:
        numbers = dict(enumerate(line.number for line in lines))
        raise _error(runbook, [replace(each, line=numbers.get(each.line, 1)) for each in compiled.problems])
    return compiled.plan


def _never_firing(warnings: Sequence[Problem], readings: Sequence[Reading]) -> Iterator[tuple[Reading, Problem]]:
    """From an operator that is a warning. From a model it is more likely a misreading."""
    for warning in warnings:
        given = (each for each in readings if each.place.line == warning.line and f"“{each.cause}”" in warning.message)
        if warning.code == "never-fires" and (reading := next(given, None)):
            yield reading, warning


def _refuse(runbook: Runbook, problems: Sequence[Problem]) -> None:
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise _error(runbook, errors)


def _error(runbook: Runbook, problems: Sequence[Problem]) -> RunbookError:
    ordered = sorted(problems, key=lambda problem: (problem.line, problem.column))
    return RunbookError(runbook.file, [replace(problem, file=runbook.rules_file) for problem in ordered])
