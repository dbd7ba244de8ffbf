"""Compiles a runbook: its rules to a plan, and its front matter and tags checked against that plan."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from whyset.common.errors import did_you_mean
from whyset.rules.compiler import compile_rules, stray_rules
from whyset.rules.layout import Layout, Passage, lay_out, passage_warnings
from whyset.rules.mentions import conditions_in_notes
from whyset.rules.names import Vocabulary
from whyset.rules.plan import Place, Plan
from whyset.rules.printer import print_plan
from whyset.rules.problems import Problem
from whyset.runbooks.model import Runbook, RunbookError, Sentence, Tag
from whyset.runbooks.queries import query_faults


def needs_model(problems: Iterable[Problem]) -> bool:
    """Whether any of the compiler's errors comes from prose, and not from a slip in the notation."""
    return any(problem.kind == "prose" for problem in problems)


@dataclass(frozen=True)
class CompiledRunbook:
    runbook: Runbook
    """Without the catalogue's unused tags, so that editing those makes no new version."""
    plan: Plan
    warnings: tuple[Problem, ...] = ()
    not_enforced: tuple[Passage, ...] = ()
    draft: bool = False
    """A model wrote some of it, and no person has approved that."""
    model_calls: int = 0
    """Spent just now on translating its prose."""

    @property
    def notation(self) -> str:
        return print_plan(self.plan)

    @property
    def language(self) -> Literal["en", "zh"]:
        words = "".join([*self.plan.causes, *(stop.message for stop in self.plan.stops)])
        return self.runbook.language or ("zh" if re.search(r"[\u4e00-\u9fff]", words) else "en")


def compile_runbook(runbook: Runbook, approved_causes: Iterable[str] = ()) -> CompiledRunbook:
    """Raises RunbookError, with all the problems, if any is an error. `approved_causes` count as declared."""
    if problems := list(_front_matter_errors(runbook)):
        raise RunbookError(runbook.file, problems)
    vocabulary = replace(vocabulary_of(runbook), causes=frozenset([*runbook.causes, *approved_causes]))
    compiled = compile_rules(runbook.translation.lines if runbook.translation else runbook.rules, vocabulary)
    problems = [replace(problem, file=runbook.rules_file) for problem in compiled.problems]
    # A translation holds only rules, so the text around them is found in what the operator wrote.
    passages = lay_out(runbook.rules).passages if runbook.translation else compiled.not_enforced
    not_enforced = (*passages, *runbook.notes)
    problems += passage_warnings(not_enforced if runbook.translation else runbook.notes)
    problems += (
        stray_rules(Layout(lay_out(runbook.rules).rules, list(runbook.notes)), vocabulary) if runbook.notes else ()
    )
    if (plan := compiled.plan) is None or any(problem.severity == "error" for problem in problems):
        raise RunbookError(runbook.file, problems)
    if faults := list(query_faults(runbook, plan.tags)):
        raise RunbookError(runbook.file, [*problems, *faults])
    told = {problem.line for problem in problems if problem.code == "not-enforced"}
    notes = [each for each in not_enforced if each.section == "notes" and each.line not in told]
    problems += [*conditions_in_notes(notes, plan, sorted(vocabulary.tag_names)), *_unused_warnings(runbook, plan)]
    problems.sort(key=lambda problem: (problem.file or "", problem.line))
    tags = tuple(tag for tag in runbook.tags if not tag.catalogue or tag.name in plan.tags)
    aliases = {alias: name for alias, name in runbook.aliases.items() if any(tag.name == name for tag in tags)}
    pruned = runbook.model_copy(update={"tags": tags, "aliases": aliases})
    return CompiledRunbook(pruned, plan, tuple(problems), not_enforced, runbook.has_model_work)


def vocabulary_of(runbook: Runbook) -> Vocabulary:
    sql = runbook.dimensions or ""
    dimensions = None if re.search(r"(?i)(select|distinct|[,.])\s*\*", sql) else frozenset(re.findall(r"\w+", sql))
    tags = [tag.name for tag in runbook.tags]
    return Vocabulary(runbook.main_tag, tags, runbook.key, runbook.aliases, runbook.keywords, dimensions)


def problem_with(tag: Tag, problem: Problem) -> Problem:
    """The problem, placed at the tag's heading."""
    return replace(problem, line=tag.line, file=tag.catalogue)


def _front_matter_errors(runbook: Runbook) -> Iterator[Problem]:
    names = [tag.name for tag in runbook.tags]
    if runbook.main_tag not in names:
        message = f"The main tag, {runbook.main}, is not a tag."
        yield Problem.error("undefined-name", runbook.place_of("main"), message, did_you_mean(runbook.main_tag, names))
    for alias, name in runbook.aliases.items():
        place = runbook.place_of("aliases")
        if name not in names:
            fix = f"Write it the other way round: `{name}: {alias}`." if alias in names else did_you_mean(name, names)
            yield Problem.error(
                "undefined-name", place, f"The alias {alias} stands for {name}, which is not a tag.", fix
            )
        elif alias in names and alias != name:
            yield Problem.error("duplicate", place, f"{alias} is both a tag and an alias of {name}.", "Remove one.")
    dimensions = vocabulary_of(runbook).dimensions
    for tag in runbook.tags:
        missing = [name for name in tag.by if dimensions is not None and name not in dimensions]
        if missing and not tag.catalogue:
            message = f"{tag.name} is by {missing[0]}, which is not a dimension."
            fix = "Make it a column of the `dimensions` query in the front matter."
            yield Problem.error("undefined-name", Place(tag.line), message, fix)


def _unused_warnings(runbook: Runbook, plan: Plan) -> Iterator[Problem]:
    for tag in runbook.tags:
        if tag.name not in plan.tags and not tag.catalogue:
            yield Problem.warning("unused-tag", Place(tag.line), f"No rule uses {tag.name}.", "Use it, or remove it.")
    for cause in runbook.causes:
        if cause not in plan.causes:
            message = f"No rule gives the cause “{cause}”."
            yield Problem.warning("unused-cause", runbook.place_of("causes"), message, did_you_mean(cause, plan.causes))


@dataclass(frozen=True)
class PlanReport:
    ok: bool
    file: str
    problems: list[Problem]
    rules: str = ""
    draft: bool = False
    runbook: str | None = None
    version: str | None = None
    tags: list[str] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    not_enforced: list[Passage] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    """The prose that a model translated, each piece with its rules."""
    model_calls: int = 0

    @classmethod
    def of(cls, compiled: CompiledRunbook, more_problems: Iterable[Problem] = ()) -> Self:
        problems = [*compiled.warnings, *more_problems]
        translation = compiled.runbook.translation
        return cls(
            ok=all(problem.severity == "warning" for problem in problems),
            file=compiled.runbook.file,
            problems=problems,
            rules=compiled.notation,
            draft=compiled.draft,
            runbook=compiled.runbook.name,
            version=compiled.runbook.version,
            tags=list(compiled.plan.tags),
            causes=list(compiled.plan.causes),
            not_enforced=list(compiled.not_enforced),
            sentences=list(translation.sentences) if translation else [],
            model_calls=compiled.model_calls,
        )

    @classmethod
    def failed(cls, error: RunbookError) -> Self:
        return cls(ok=False, file=error.file, problems=list(error.problems))
