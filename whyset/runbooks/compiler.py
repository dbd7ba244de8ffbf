"""Compiles a runbook: its rules to a plan, and its front matter and tags checked against that plan."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from whyset.i18n import Language, Words
from whyset.rules.compiler import compile_rules, stray_rules
from whyset.rules.kinds import Kinds
from whyset.rules.layout import Layout, Passage, lay_out, passage_warnings
from whyset.rules.mentions import conditions_in_notes
from whyset.rules.names import Vocabulary
from whyset.rules.place import Place
from whyset.rules.plan import InTag, Plan, Portion, terms_in
from whyset.rules.printer import print_plan
from whyset.rules.problems import Problem, nearest_of, plural, say, speaking
from whyset.rules.terms import Constant, Kind, Param
from whyset.runbooks.columns import columns_of
from whyset.runbooks.model import Runbook, RunbookError, Sentence, Tag, Translation
from whyset.runbooks.non_sql import PromQuery, non_sql
from whyset.runbooks.params import Given, checked_overrides, constants_of, param_faults, params_used, with_tags_params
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

    def with_params(self, given: Given) -> Self:
        """The same version, with other values. Raises InputError."""
        if not given:
            return self
        plan = replace(self.plan, params=constants_of(self.runbook, checked_overrides(self.runbook, given)))
        require_kinds(replace(self, plan=plan), {})
        return replace(self, plan=plan)

    def remark(self, problem: Problem) -> str:
        """A problem, as one of a run's warnings."""
        place = Words(language_of(self.runbook))("Line {line}", line=problem.line)
        return f"{place}: {problem.message} {problem.fix}"

    @property
    def notation(self) -> str:
        return print_plan(self.plan)

    @property
    def language(self) -> Language:
        words = "".join([*self.plan.causes, *(stop.message for stop in self.plan.stops)])
        return self.runbook.language or ("zh" if re.search(r"[\u4e00-\u9fff]", words) else "en")


def compile_runbook(runbook: Runbook, approved_causes: Iterable[str] = ()) -> CompiledRunbook:
    """Raises RunbookError, with all the problems, if any is an error. `approved_causes` count as declared."""
    with speaking(language_of(runbook)):
        return _compile(runbook.with_proposed_tags(), approved_causes)


def require_kinds(compiled: CompiledRunbook, fields: Mapping[str, Mapping[str, Kind]]) -> None:
    """Raises RunbookError if a rule compares unlike things, with these kinds of fields."""
    with speaking(compiled.language):
        if faults := _kind_faults(compiled.runbook, compiled.plan, fields):
            raise RunbookError(compiled.runbook.file, faults)


def _kind_faults(runbook: Runbook, plan: Plan, fields: Mapping[str, Mapping[str, Kind]]) -> list[Problem]:
    found = (problem for _, problem in Kinds(fields, plan.params).faults(plan))
    return [replace(problem, file=runbook.rules_file) for problem in dict.fromkeys(found)]


def told_kind_faults(runbook: Runbook, plan: Plan) -> list[Problem]:
    """As far as the SQL tells the fields' kinds."""
    kinds = {tag: {name: kind for name, kind in fields_of(runbook, tag) or () if kind} for tag in plan.fields}
    return _kind_faults(runbook, plan, kinds)


def language_of(runbook: Runbook) -> Language:
    """Before there is a plan. Chinese in quotes may be only data."""
    words = re.sub(r'"[^"]*"', "", " ".join(text for _, text in runbook.rules))
    return runbook.language or ("zh" if re.search(r"[\u4e00-\u9fff]", words) else "en")


def _compile(written: Runbook, approved_causes: Iterable[str]) -> CompiledRunbook:
    runbook = with_tags_params(written)
    if problems := list(_front_matter_errors(runbook)):
        raise RunbookError(runbook.file, problems)
    vocabulary = replace(vocabulary_of(runbook), causes=frozenset([*runbook.causes, *approved_causes]))
    compiled = compile_rules(runbook.translation.lines if runbook.translation else runbook.rules, vocabulary)
    problems = [replace(problem, file=runbook.rules_file) for problem in compiled.problems]
    passages = _unread(runbook, runbook.translation) if runbook.translation else compiled.not_enforced
    not_enforced = (*passages, *runbook.notes)
    problems += passage_warnings(not_enforced if runbook.translation else runbook.notes)
    problems += (
        stray_rules(Layout(lay_out(runbook.rules).rules, list(runbook.notes)), vocabulary) if runbook.notes else ()
    )
    if (plan := compiled.plan) is None or any(problem.severity == "error" for problem in problems):
        raise RunbookError(runbook.file, problems)
    if faults := list(_culprit_faults(runbook, plan, vocabulary)):
        raise RunbookError(runbook.file, [*problems, *faults])
    tags = tuple(tag for tag in runbook.tags if not tag.catalogue or tag.name in plan.tags)
    kept = {name: value for tag in reversed(tags) for name, value in tag.params.items()} | written.params
    runbook = runbook.model_copy(
        update={"params": kept | {name: runbook.params[name] for name in sorted(_read(plan) - kept.keys())}}
    )
    plan = replace(plan, culprits=runbook.culprits, params=constants_of(runbook))
    faults = [
        *_clashing_defaults(tags, written),
        *query_faults(runbook, plan.tags),
        *param_faults(runbook, plan.tags),
        *_shape_faults(runbook, plan),
    ]
    if faults := [*faults, *told_kind_faults(runbook, plan)]:
        raise RunbookError(runbook.file, [*problems, *faults])
    told = {problem.line for problem in problems if problem.code == "not-enforced"}
    notes = [each for each in not_enforced if each.section == "notes" and each.line not in told]
    problems += [*conditions_in_notes(notes, plan, sorted(vocabulary.tag_names)), *_unused_warnings(runbook, plan)]
    problems.sort(key=lambda problem: (problem.file or "", problem.line))
    aliases = {alias: name for alias, name in runbook.aliases.items() if any(tag.name == name for tag in tags)}
    pruned = runbook.model_copy(update={"tags": tags, "aliases": aliases})
    return CompiledRunbook(pruned, plan, tuple(problems), not_enforced, runbook.has_model_work)


def _read(plan: Plan) -> set[str]:
    """The parameters that the rules name."""
    return {term.name for node in plan.nodes for term in terms_in(node) if isinstance(term, Param)}


def _clashing_defaults(tags: Sequence[Tag], written: Runbook) -> Iterator[Problem]:
    first: dict[str, Tag] = {}
    defaults = [(tag, name) for tag in tags for name in tag.params if name not in written.params]
    for tag, name in defaults:
        if (other := first.setdefault(name, tag)).params[name] != tag.params[name]:
            message = say(
                "{one} and {other} differ on the default of {name}.", one=other.name, other=tag.name, name=name
            )
            yield problem_with(
                tag, Problem.error("duplicate", Place(), message, say("Set it in the runbook's `params`."))
            )


def _unread(runbook: Runbook, translation: Translation) -> list[Passage]:
    """A translation holds only rules, so the text around them is found in what the operator wrote."""
    read = {each.line for each in translation.sentences}
    unused = [Passage("unused", each.line, each.text) for each in translation.sentences if not each.notation]
    return [*(each for each in lay_out(runbook.rules).passages if each.line not in read), *unused]


def vocabulary_of(runbook: Runbook) -> Vocabulary:
    sql = runbook.dimensions or ""
    dimensions = None if re.search(r"(?i)(select|distinct|[,.])\s*\*", sql) else frozenset(re.findall(r"\w+", sql))
    if query := non_sql(sql):
        dimensions = frozenset(query.labels if isinstance(query, PromQuery) else query.columns) or None
    tags = [tag.name for tag in runbook.tags]
    told = {tag: fields_of(runbook, tag) for tag in tags}
    return Vocabulary(
        runbook.main_tag,
        tags,
        runbook.key,
        runbook.aliases,
        runbook.keywords,
        None if dimensions is None else dimensions.union(runbook.parts),
        parts=runbook.parts,
        fields={tag: [name for name, _ in fields] for tag, fields in told.items() if fields is not None},
        relations=frozenset(runbook.relations),
        params=_seen_by_rules(runbook),
    )


def _seen_by_rules(runbook: Runbook) -> dict[str, Constant]:
    """A dashboard names its filters after their columns. In a rule, `isp` is still each key's own."""
    columns = {runbook.key, *runbook.parts, *(name for name, _ in columns_of(runbook.dimensions or "") or ())}
    columns |= {name for tag in runbook.tags for name in tag.params}
    constants = constants_of(runbook).items()
    return {
        name: each
        for name, each in constants
        if name not in runbook.key_columns and not (each.kind == "text" and name in columns)
    }


def fields_of(runbook: Runbook, name: str) -> tuple[tuple[str, Kind | None], ...] | None:
    """A tag's columns after its key, as far as its SQL tells."""
    tag = runbook.tag(name)
    columns = columns_of(tag.sql) if tag.sql else None
    return None if columns is None else columns[len(runbook.first_columns(tag)) :]


def wrong_start(runbook: Runbook, tag: Tag, columns: Sequence[str]) -> Problem | None:
    """With a key of several columns, one that is missing or out of place would match no key."""
    wanted = runbook.first_columns(tag)
    if not runbook.parts or tuple(name.rpartition(".")[2] for name in columns[: len(wanted)]) == wanted:
        return None
    message = say("The first columns of {tag} should be named {names}.", tag=tag.name, names=", ".join(wanted))
    fix = say("If it is about one part, write a line such as `by: [{part}]` under its heading.", part=runbook.parts[-1])
    return problem_with(tag, Problem.error("format", Place(), message, fix))


def _shape_faults(runbook: Runbook, plan: Plan) -> Iterator[Problem]:
    for tag in map(runbook.tag, plan.tags):
        columns = columns_of(tag.sql) if tag.sql and runbook.parts else None
        yield from filter(None, [wrong_start(runbook, tag, [name for name, _ in columns])] if columns else ())
    for name, sql in runbook.relations.items():
        if (columns := columns_of(sql)) and not is_a_relation(runbook, [name for name, _ in columns]):
            message = plural(
                "The relation {name} has {count} column.",
                "The relation {name} has {count} columns.",
                len(columns),
                name=name,
            )
            fix = say("Give the key, and then the related key.")
            if runbook.parts:
                fix += " " + say("For one part, name the first column after it: `AS {part}`.", part=runbook.parts[-1])
            yield Problem.error("format", runbook.place_of("relations"), message, fix)
    listed = vocabulary_of(runbook.model_copy(update={"parts": ()})).dimensions if runbook.parts else None
    for node in plan.nodes if listed is not None and not listed.issuperset(runbook.parts) else ():
        if isinstance(node, Portion) and (node.measure, node.of) != ("count", InTag(plan.main)):
            message = say("This needs a list of all keys, and `dimensions` doesn't give one.")
            fix = say("Have it give {names}, with a row for each key.", names=", ".join(runbook.parts))
            yield replace(Problem.error("undefined-name", node.place, message, fix), file=runbook.rules_file)


def _culprit_faults(runbook: Runbook, plan: Plan, vocabulary: Vocabulary) -> Iterator[Problem]:
    columns = columns_of(runbook.dimensions) if runbook.dimensions else ()
    maps = [runbook.key, *runbook.parts, *runbook.relations, *(name for name, _ in columns or ())]
    for cause, name in ((each, name) for each in plan.causes for name in runbook.culprits.get(each, ())):
        tag, dot, field = name.partition(".")
        if dot and tag in plan.tags:
            known = [f"{tag}.{each}" for each in vocabulary.fields.get(tag, [field]) if each]
        else:
            known = [name] if columns is None and not dot else maps
        if name not in known:
            message = say(
                "The culprit of “{cause}”, {name}, is no dimension, relation, or field of a tag that the rules use.",
                cause=cause,
                name=name,
            )
            yield Problem.error("undefined-name", runbook.place_of("causes"), message, nearest_of(name, known))


def is_a_relation(runbook: Runbook, columns: Sequence[str]) -> bool:
    """Of whole keys, or of the one part that its first column is named for."""
    is_of_a_part = len(columns) == 2 and columns[0].rpartition(".")[2] in runbook.parts
    return is_of_a_part or len(columns) == 2 * len(runbook.key_columns)


def problem_with(tag: Tag, problem: Problem) -> Problem:
    """The problem, placed at the tag's heading."""
    return replace(problem, line=tag.line, file=tag.catalogue)


def _front_matter_errors(runbook: Runbook) -> Iterator[Problem]:
    names = [tag.name for tag in runbook.tags]
    if runbook.main_tag not in names:
        message = say("The main tag, {name}, is not a tag.", name=runbook.main)
        yield Problem.error("undefined-name", runbook.place_of("main"), message, nearest_of(runbook.main_tag, names))
    for alias, name in runbook.aliases.items():
        place = runbook.place_of("aliases")
        if name not in names:
            message = say("The alias {alias} stands for {name}, which is not a tag.", alias=alias, name=name)
            turned = say("Write it the other way round: `{name}: {alias}`.", name=name, alias=alias)
            yield Problem.error("undefined-name", place, message, turned if alias in names else nearest_of(name, names))
        elif alias in names and alias != name:
            message = say("{alias} is both a tag and an alias of {name}.", alias=alias, name=name)
            yield Problem.error("duplicate", place, message, say("Remove one."))
    taken = {*names, *runbook.aliases, runbook.key, *runbook.parts}
    for name in (*runbook.relations, *(each for each in runbook.params if each not in runbook.key_columns)):
        if name in taken:
            place = runbook.place_of("params" if name in runbook.params else "relations")
            yield Problem.error("duplicate", place, say("{name} names two things.", name=name), say("Rename one."))
        taken.add(name)
    dimensions = vocabulary_of(runbook).dimensions
    for tag in runbook.tags:
        missing = [name for name in tag.by if dimensions is not None and name not in dimensions]
        if missing and not tag.catalogue:
            message = say("{tag} is by {name}, which is not a dimension.", tag=tag.name, name=missing[0])
            fix = say("Make it a column of the `dimensions` query in the front matter.")
            yield Problem.error("undefined-name", Place(tag.line), message, fix)


def _unused_warnings(runbook: Runbook, plan: Plan) -> Iterator[Problem]:
    for tag in runbook.tags:
        if tag.name not in plan.tags and not tag.catalogue:
            message = say("No rule uses {name}.", name=tag.name)
            yield Problem.warning("unused-tag", Place(tag.line), message, say("Use it, or remove it."))
    for name in () if runbook.variant else runbook.params.keys() - _read(plan) - params_used(runbook):
        message = say("No rule or query uses the parameter {name}.", name=name)
        yield Problem.warning("unused-param", runbook.place_of("params"), message, say("Use it, or remove it."))
    for cause in runbook.causes:
        if cause not in plan.causes:
            message = say("No rule gives the cause “{cause}”.", cause=cause)
            yield Problem.warning("unused-cause", runbook.place_of("causes"), message, nearest_of(cause, plan.causes))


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
