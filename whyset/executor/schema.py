"""What tables there are, learnt over MCP and cut down to what a model may read."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import anyio

from whyset.common.steps import Journal
from whyset.common.tracing import span
from whyset.executor.source import TagSource
from whyset.executor.sql_text import identifier, without_strings
from whyset.llm.masking import Masker, cut, masked_error
from whyset.mcp_servers.errors import QueryError

MAX_DATABASES = 50
MAX_PAGES = 10
MAX_TABLES_SHOWN = 20
MAX_COLUMNS_SHOWN = 60
_COLUMNS_IN_BRIEF = 15
_SHORTLIST = 3
_SAMPLES = 3
_TEXT_LIMIT = 120
_FILLERS = frozenset(("an", "and", "as", "at", "by", "for", "from", "in", "is", "of", "on", "or", "that", "the", "to"))
_OWN_DATABASES = ("system", "information_schema")


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    comment: str
    samples: tuple[Any, ...] = ()

    @property
    def is_time(self) -> bool:
        return bool(re.match(r"(LowCardinality\(|Nullable\()*Date", self.type))

    @property
    def is_percent(self) -> bool:
        return bool(
            re.search(r"(?i)(^|_)(pct|percent\w*)(_|$)", self.name)
            or re.search(r"0 ?(to|[-–~到]) ?100\b", self.comment)
        )


@dataclass(frozen=True)
class Source:
    """A table or a view."""

    database: str
    table: str
    comment: str
    sorting_key: str
    columns: tuple[Column, ...]

    @property
    def name(self) -> str:
        return f"{identifier(self.database)}.{identifier(self.table)}"

    @property
    def times(self) -> list[Column]:
        return [column for column in self.columns if column.is_time]

    def has(self, names: Sequence[str]) -> bool:
        return {column.name for column in self.columns}.issuperset(names)

    def cut_to(self, limit: int, words: str, first: Sequence[str]) -> "Source":
        """With only the columns that matter most: keys, times, then those that the words seem to be about."""
        wanted = _terms(words)
        ranked = sorted(
            self.columns,
            key=lambda each: (each.name not in first, not each.is_time, -_overlap(wanted, each.name, each.comment)),
        )
        kept = {column.name for column in ranked[:limit]}
        return replace(self, columns=tuple(column for column in self.columns if column.name in kept))

    def in_brief(self, words: str, first: Sequence[str]) -> "Source":
        """For a list of tables: fewer columns, and comments only on the two that the words seem most about."""
        wanted, brief = _terms(words), self.cut_to(_COLUMNS_IN_BRIEF, words, first)
        scores = {each: _overlap(wanted, each.name, each.comment) for each in brief.columns if each.name not in first}
        best = sorted(filter(scores.get, scores), key=lambda each: -scores[each])[:2]
        return replace(
            brief, columns=tuple(each if each in best else replace(each, comment="") for each in brief.columns)
        )


class Explorer:
    """For one run, whose agents share one listing. Its methods raise QueryError."""

    def __init__(self, tools: TagSource, masker: Masker, journal: Journal) -> None:
        self._tools = tools
        self._masker = masker
        self._journal = journal
        self._sources: list[Source] | None = None
        self._lock = anyio.Lock()

    async def sources(self, subtask: str) -> list[Source]:
        async with self._lock:
            if self._sources is None:
                databases = await self._call(subtask, "list_databases")
                names = [name for name in databases if name.lower() not in _OWN_DATABASES][:MAX_DATABASES]
                self._sources = [source for name in names for source in await self._tables(subtask, name)]
        return self._sources

    async def with_samples(self, subtask: str, source: Source) -> Source:
        described = await self._call(subtask, "describe_table", database=source.database, table=source.table)
        samples = {each["name"]: self._samples(each["name"], each["samples"]) for each in described["columns"]}
        columns = (
            each if each.is_time else replace(each, samples=samples.get(each.name, ())) for each in source.columns
        )
        return replace(source, columns=tuple(columns))

    async def _tables(self, subtask: str, database: str) -> list[Source]:
        found, token = [], None
        for _ in range(MAX_PAGES):
            page = await self._call(subtask, "list_tables", database=database, page_size=200, page_token=token)
            found += [self._source(table) for table in page["tables"] if not table["name"].startswith(".inner")]
            if not (token := page["next_page_token"]):
                break
        return found

    def _source(self, table: dict[str, Any]) -> Source:
        # An Enum's type spells out its values.
        columns = (
            Column(each["name"], self._text(self._type(each)), self._text(each["comment"])) for each in table["columns"]
        )
        return Source(
            table["database"], table["name"], self._text(table["comment"]), table["sorting_key"], tuple(columns)
        )

    def _type(self, column: dict[str, Any]) -> str:
        written: str = column["column_type"]
        plain = re.sub(r"^LowCardinality\((.*)\)$", r"\1", written)
        return masked_error(self._masker, column["name"], plain) if "Enum" in plain else plain

    def _samples(self, name: str, values: list[Any]) -> tuple[Any, ...]:
        sample = self._masker.sample([name], [[value] for value in values], max_rows=_SAMPLES, max_cell=60)
        return tuple(row[0] for row in sample.rows)

    def _text(self, text: str) -> str:
        return cut(" ".join(self._masker.text(text).split()), _TEXT_LIMIT)

    async def _call(self, subtask: str, tool: str, **arguments: str | int | None) -> Any:
        about = ".".join(str(arguments[name]) for name in ("database", "table") if name in arguments)
        text = f"{tool} {about}".strip()
        with span("step", {"whyset.subtask": subtask, "whyset.purpose": tool}):
            try:
                reply = await self._tools.call(tool, arguments)
            except QueryError as error:
                message = self._masker.text(str(error))
                self._journal.note("executor", "act", subtask, f"{text}: {message}", data={"failed": True})
                raise QueryError(error.kind, message) from None
        self._journal.note("executor", "act", subtask, text, data={"tool": tool})
        return reply


def likeliest(sources: Sequence[Source], words: str, first: Sequence[str]) -> list[Source]:
    """Tables whose names and comments share most with the words, and those with the key's columns."""
    return list(_scores(sources, words, first))[:MAX_TABLES_SHOWN]


def shortlist(sources: Sequence[Source], words: str, first: Sequence[str]) -> list[Source]:
    """The few tables that stand out, if any do. Among many, a weak model picks almost at random."""
    scores = _scores(sources, words, first)
    best = max(scores.values(), default=0)
    return [source for source, score in scores.items() if score > best / 2][:_SHORTLIST]


def _scores(sources: Sequence[Source], words: str, first: Sequence[str]) -> dict[Source, float]:
    """Best first. A term counts for less the more tables have it."""
    wanted = _terms(words)
    shared = {
        source: wanted
        & _terms(f"{source.table} {source.comment}").union(
            *(_terms(f"{each.name} {each.comment}") for each in source.columns if each.name not in first)
        )
        for source in sources
    }
    tables_with = Counter(term for terms in shared.values() for term in terms)
    scores = {
        source: sum(1 / tables_with[term] for term in sorted(terms)) * (1 if source.has(first) else 0.5)
        for source, terms in shared.items()
    }
    return dict(sorted(scores.items(), key=lambda item: (-item[1], not item[0].has(first))))


def _overlap(wanted: set[str], *texts: str) -> int:
    return len(wanted & _terms(" ".join(texts)))


def _terms(text: str) -> set[str]:
    """The starts of Latin words, and pairs of Chinese characters."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])", text)} - _FILLERS
    return {word[:5] for word in words} | set(re.findall(r"(?=([\u4e00-\u9fff]{2}))", text))


def sources_read(sql: str, sources: Sequence[Source]) -> list[Source]:
    """A table named without its database may be that of any database."""
    texts = [*without_strings(sql), "", "", ""]
    named = {
        (texts[index + 1], texts[index + 3]) if texts[index + 2] == "." else ("", texts[index + 1])
        for index, text in enumerate(texts)
        if text.lower() in ("from", "join")
    }
    return [each for each in sources if not named.isdisjoint([(each.database, each.table), ("", each.table)])]
