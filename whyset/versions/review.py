"""What a person needs in order to approve a version. All of it is made by code, none by a model."""

from dataclasses import dataclass, field
from difflib import unified_diff

from whyset.authoring.backtest import Backtest, Backtester
from whyset.authoring.replay import stored_windows
from whyset.executor.source import TagSource
from whyset.i18n import Language, Words
from whyset.rules.plan import Rule
from whyset.rules.printer import print_whole_rule
from whyset.rules.problems import Problem
from whyset.rules.readback import ReadBack
from whyset.rules.solver import overlaps, specimens
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.model import FrontMatter
from whyset.versions.lineage import VersionState
from whyset.versions.releases import Releases

_MAX_EXAMPLES = 40
_BACKTESTED_RUNS = 20


@dataclass(frozen=True)
class ReviewedLine:
    line: int
    written: str
    by_model: bool
    rules: list[str] = field(default_factory=list)
    """As notation."""
    readback: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    notation: str = ""
    """For a sentence of prose, all of the reading that it bears on."""


@dataclass(frozen=True)
class ReviewedSql:
    tag: str
    description: str
    sql: str
    model: str


@dataclass(frozen=True)
class ExampleKey:
    key: str
    facts: dict[str, str]
    causes: list[str]
    live_causes: list[str] | None
    """Under the live version, if there is another."""


@dataclass(frozen=True)
class Review:
    runbook: str
    version: str
    state: VersionState
    live_version: str | None
    language: str
    lines: list[ReviewedLine]
    sql: list[ReviewedSql]
    """What a model wrote or repaired."""
    examples: list[ExampleKey]
    diff: str
    """Against the live version: settings, SQL and rules."""
    warnings: list[Problem]
    backtest: Backtest | None = None
    """Against the live version, over the windows of recent runs."""


def review(
    releases: Releases, reference: str, source: TagSource | None = None, language: Language | None = None
) -> Review:
    """With a source, the backtest fetches what no run stored."""
    act = releases.find(reference)
    lineage = releases.lineage(act.runbook)
    compiled = releases.load(act.version)
    base = releases.live_beside(compiled.runbook)
    live = releases.load(base.version) if base and base.version != act.version else None
    tags = compiled.runbook.tags
    windows = stored_windows(releases.store, compiled.runbook.name, _BACKTESTED_RUNS) if live else []
    return Review(
        runbook=act.runbook,
        version=act.version,
        state=lineage.state_of(act.version),
        live_version=base.version if base else None,
        language=compiled.language,
        lines=reviewed_lines(compiled, language),
        sql=[ReviewedSql(tag.name, tag.description, tag.sql, tag.sql_by) for tag in tags if tag.sql and tag.sql_by],
        examples=_examples(compiled, live),
        diff=diff(live, compiled) if live else "",
        warnings=list(compiled.warnings),
        backtest=Backtester(releases.store, releases.load, source).compare(live, compiled, windows) if live else None,
    )


def reviewed_lines(compiled: CompiledRunbook, language: Language | None = None) -> list[ReviewedLine]:
    """Each sentence, or line of notation, beside what it compiled to."""
    runbook, plan = compiled.runbook, compiled.plan
    written, readback = dict(runbook.rules), ReadBack(plan, Words(language or compiled.language))
    sentences = runbook.translation.sentences if runbook.translation else ()
    read = [
        ReviewedLine(each.line, each.text, True, notes=[each.note] * bool(each.note), notation=each.notation)
        for each in sentences
    ]
    notation: dict[int, ReviewedLine] = {}
    for statement in plan.statements:
        number = statement.place.line
        near = [(line, each) for line, each in zip(read, sentences, strict=True) if each.line == number]
        stating = [line for line, each in near if statement.place.text in each.notation] or [line for line, _ in near]
        own = ReviewedLine(number, written.get(number, "").strip(), False)
        line = stating[0] if stating else notation.setdefault(number, own)
        line.rules.append(print_whole_rule(statement, plan) if isinstance(statement, Rule) else statement.place.text)
        line.readback.append(readback.statement(statement))
    for line, sentence in zip(read, sentences, strict=True):
        line.rules.extend(() if line.rules else sentence.notation.splitlines())
    return sorted([*read, *notation.values()], key=lambda each: each.line)


def diff(old: CompiledRunbook, new: CompiledRunbook) -> str:
    names = (old.runbook.version, new.runbook.version)
    return "\n".join(unified_diff(_outline(old), _outline(new), *names, lineterm="", n=2))


def _outline(compiled: CompiledRunbook) -> list[str]:
    """What a version does, without its wording and line numbers."""
    runbook = compiled.runbook
    settings = runbook.model_dump(mode="json", include={*FrontMatter.model_fields, "overrides"}, exclude_defaults=True)
    lines = []
    for name, value in settings.items():
        items = [(f"{name}.{key}", each) for key, each in value.items()] if isinstance(value, dict) else [(name, value)]
        lines += [line for key, each in items for line in f"{key}: {each}".splitlines()]
    for tag in runbook.tags:
        options = [f"by: {', '.join(tag.by)}" if tag.by else "", f"freshness: {tag.freshness}" if tag.freshness else ""]
        lines += [f"### {tag.name}", *filter(None, options), *(tag.sql or "(no SQL)").splitlines()]
    return [*lines, "## Rules", *compiled.notation.splitlines()]


def _examples(compiled: CompiledRunbook, live: CompiledRunbook | None) -> list[ExampleKey]:
    """Keys whose verdict changes come first, including those of rules that were removed."""
    plan = compiled.plan
    found = [*overlaps(plan), *specimens(plan, range(len(plan.rules)))]
    if live:
        found += specimens(live.plan, (index for index, rule in enumerate(live.plan.rules) if rule not in plan.rules))
    examples = [
        ExampleKey(each.key, dict(each.facts), each.causes(plan), each.causes(live.plan) if live else None)
        for each in list(dict.fromkeys(found))[: 10 * _MAX_EXAMPLES]
    ]
    return sorted(examples, key=lambda each: each.live_causes in (None, each.causes))[:_MAX_EXAMPLES]
