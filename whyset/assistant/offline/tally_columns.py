"""Which column a question's words for a measure or a dimension mean, by the schema's names and comments."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from whyset.assistant.offline.clauses import thresholds
from whyset.assistant.offline.pieces import HAN, everyday_pieces, lower, spaced, stems, terms_of
from whyset.assistant.offline.subjects import Subject
from whyset.assistant.offline.wording import DIRECTIONS
from whyset.executor.schema import Column, Source, sources_read

SHORT_FOR = {"省": ["省份"], "市": ["城市"], "区域": ["大区"], "地区": ["大区"]}
_NUMERIC = re.compile(r"(?:Nullable\()?(?:U?Int|Float|Decimal)")
_SHARE = re.compile(r"(?i)(?:^|_)(?:pct|percent|percentage|rate|ratio|share)(?:_|$)")
_PER_SECOND = re.compile(r"(?i)(?:^|_)(?:\w?[bpqr]ps|per_sec(?:ond)?)(?:_|$)")
_LEVELS = ("cpu", "memory", "disk", "load", "latency", "loss", "weight", "temperature", "status", "code", "id")
_UNIT = re.compile(r"(?i)(?:^|_)(?:[mun]s|sec|seconds|\w?[bpqr]ps)(?:_|$)")


@dataclass(frozen=True)
class Metric:
    source: Source
    column: Column

    def __str__(self) -> str:
        return f"{self.source.table}.{self.column.name}"

    def is_in(self, table: str, column: str) -> bool:
        return (self.source.name, self.column.name) == (table, column)

    @property
    def is_share(self) -> bool:
        return bool(_SHARE.search(self.column.name))

    @property
    def is_flow(self) -> bool:
        """Such as bandwidth: it adds up over keys at one time, but not over time."""
        name = self.column.name
        return not self.is_share and bool(
            _PER_SECOND.search(name) or ("traffic" in terms_of(name) and "bytes" not in name)
        )

    @property
    def is_count(self) -> bool:
        """It adds up over keys and over time, which a level, such as CPU use, does over neither."""
        name = self.column.name
        is_level = self.is_share or _UNIT.search(name) or not terms_of(name).isdisjoint(_LEVELS)
        return "Int" in self.column.type and not (is_level or self.is_flow)


@dataclass(frozen=True)
class Mention:
    """Where a question names its measure, and the columns that this may be."""

    span: tuple[int, int]
    metrics: list[Metric]


def metrics_in(sources: Sequence[Source]) -> list[Metric]:
    """Only of tables with a row for each moment: those with one time column of seconds or finer."""
    timed = (each for each in sources if sum("DateTime" in column.type for column in each.times) == 1)
    return [Metric(source, column) for source in timed for column in source.columns if _NUMERIC.match(column.type)]


def named_in(text: str, metrics: Sequence[Metric]) -> Mention | None:
    """A column that the question spells out, as `errors_5xx` or `http.requests`."""
    for found in re.finditer(r"[A-Za-z]\w*[._][\w.]*\w", text, re.ASCII):
        written = {each: (each.column.name, str(each), f"{each.source.database}.{each}") for each in metrics}
        if fitting := [each for each, names in written.items() if lower(found[0]) in map(lower, names)]:
            return Mention(found.span(), fitting)
    return None


def meant_by(words: str, metrics: Sequence[Metric], suffix: str = "") -> list[Metric]:
    """Those that have every word. A comment often mentions other columns, so a name that has them all comes first.

    `suffix` is the character after the words, such as the 数 of 回源数. It can settle a tie.
    """
    pieces = everyday_pieces(words)
    if all(each.role == "plain" for each in pieces) or any(each.terms & DIRECTIONS for each in pieces):
        return []

    def has_all(text: str) -> bool:
        known = terms_of(text).union(*map(stems, re.findall("[a-z]+", lower(text))))
        return all(
            each.terms <= known
            if each.terms
            else each.text in text
            if HAN.match(each.text)
            else _is_in(each.text, known)
            for each in pieces
        )

    if by_name := [each for each in metrics if has_all(each.column.name)]:
        asked = terms_of(words)
        exact = [each for each in by_name if all(terms_of(part) & asked for part in _name_parts(each.column))]
        return exact or [each for each in by_name if suffix and words + suffix in each.column.comment] or by_name
    return [each for each in metrics if has_all(f"{each.column.name} , {each.column.comment}")]


def measured_by(condition: str, metrics: Sequence[Metric]) -> list[Metric]:
    """The columns that a single threshold, such as “loss is above 5%”, is about."""
    if len(found := thresholds(condition, ())) != 1:
        return []
    words = f"{condition[: found[0].start]} {condition[found[0].end :]}"
    return meant_by(re.sub(r"(?i)\b(?:is|are|was|were|the|its|their)\b", " ", words).strip(), metrics)


def nearest(
    metrics: Sequence[Metric], dimensions: Collection[str], subject: Subject, sources: Sequence[Source]
) -> list[Metric]:
    """Those that the dimensions can split. Those in the runbook's databases win, and then those with its key."""
    runbook = subject.runbook
    databases = {source.database for tag in runbook.tags for source in sources_read(tag.sql or "", sources)}
    fitting = [each for each in metrics if _reaches(each.source, dimensions, subject)]
    fitting = [each for each in fitting if each.source.database in databases] or fitting
    return [each for each in fitting if each.source.has([runbook.key])] or fitting


def spellings(metrics: Sequence[Metric]) -> list[str]:
    """As `named_in` reads them back."""
    has_twins = len({*map(str, metrics)}) < len(metrics)
    return [f"{each.source.database}.{each}" if has_twins else str(each) for each in metrics]


def dimension_called(word: str, dimensions: Collection[str], sources: Sequence[Source]) -> str | None:
    """“Carrier” is `isp` if the comment on a column of that name says so, and no other dimension's does."""
    forms = {*stems(lower(word)), *SHORT_FOR.get(word, ())}
    fitting = {
        column.name
        for source in sources
        for column in source.columns
        if column.name in dimensions and any(lower(each.text) in forms for each in everyday_pieces(column.comment)[:3])
    }
    return fitting.pop() if len(fitting) == 1 else None


def _reaches(source: Source, dimensions: Collection[str], subject: Subject) -> bool:
    """A dimension is the table's own column, or is looked up by key where each key has one value of it."""
    lacking, known, key = (
        [name for name in dimensions if not source.has([name])],
        subject.dimensions,
        subject.runbook.key,
    )
    if not lacking or not known:
        return not lacking
    is_single = all(name in known.names and "\n" not in "".join(known.values(name).values()) for name in lacking)
    return is_single and source.has([key]) and key in known.names


def _is_in(word: str, known: frozenset[str]) -> bool:
    return all(not known.isdisjoint([*stems(part), re.sub(r"(?<=[\dx])s$", "", part)]) for part in lower(word).split())


def _name_parts(column: Column) -> list[str]:
    """Without its unit."""
    return [part for part in spaced(column.name).split() if not (_SHARE.search(part) or _UNIT.search(part))]
