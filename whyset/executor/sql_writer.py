"""The think step where the plan does not say what to do: a model writes or repairs a tag's SQL.

Code leads, and asks small questions: which table, which column, the SQL given sample rows, and whether its result is
right. A weak model can answer those, where it gets lost in an open loop of tools.
"""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import JsonValue

from whyset.executor import sql_checks, sql_text
from whyset.executor.agent import Stuck, Subtask
from whyset.executor.pushdown import as_subquery
from whyset.executor.schema import MAX_COLUMNS_SHOWN, Explorer, Source, likeliest, shortlist, sources_read
from whyset.executor.source import Table
from whyset.executor.sql_checks import Wanted
from whyset.executor.sql_text import identifier
from whyset.llm.asker import Asker
from whyset.llm.masking import cut
from whyset.llm.records import GoingInCircles, InvalidReply, ModelStop
from whyset.mcp_servers.errors import QueryError

MAX_DRAFTS = 3
MAX_RENAMES = 4
DRY_RUN_ROWS = 1_000
SAMPLE_ROWS = 3
NONE_FITS = "none of these"

Execute = Callable[[Subtask], Awaitable[Table | Stuck]]


@dataclass(frozen=True)
class Written:
    """SQL that passed a dry run and has a tag's shape. Whether it means what the words do, only a person can say."""

    sql: str
    model: str


class SqlWriter:
    def __init__(self, wanted: Wanted, asker: Asker, explorer: Explorer, execute: Execute) -> None:
        self._wanted = wanted
        self._asker = asker
        self._explorer = explorer
        self._execute = execute
        self._words = f"{wanted.name} {wanted.description} {wanted.broken_sql or ''}"
        self._sources: list[Source] = []
        self._model = ""
        self._result = Table([], [])
        """Of the last dry run."""

    async def write(self) -> Written:
        """Raises ModelStop, with the chain of causes."""
        try:
            self._sources = await self._explorer.sources(self._wanted.name)
            sql = await self._repaired() if self._wanted.broken_sql else await self._drafted(await self._chosen())
        except QueryError as error:
            raise ModelStop(f"the schema can't be read ({error})") from error
        return Written(sql, self._model)

    async def _repaired(self) -> str:
        """Putting one column for another keeps all else that the author wrote, so that is tried first."""
        sql, fault = self._wanted.broken_sql or "", self._wanted.error
        read = sources_read(sql, self._sources)
        for _ in range(MAX_RENAMES):
            if not read or not (missing := sql_text.missing_column(fault)):
                break
            if not (successor := await self._successor(sql, missing, read)):
                read = []
                break
            sql = sql_text.renamed(sql, missing, successor)
            if not (fault := await self._fault_in(sql, is_authors=True)):
                return sql
        return await self._drafted(read or await self._chosen(), [(sql, fault)])

    async def _successor(self, sql: str, missing: str, read: Sequence[Source]) -> str | None:
        used = sql_text.names_used(sql)
        shown = [self._cut(await self._explorer.with_samples(self._wanted.name, source)) for source in read[:3]]
        columns = {each.name: each for source in shown for each in source.columns if each.name not in used}
        if not columns:
            return None
        text = f"Ask which column has taken the place of {missing}."
        fields = {"column": {"type": "string", "enum": [*columns, NONE_FITS]}}
        chosen = await self._ask(text, "sql-column", fields, missing=missing, columns=[*columns.values()], sql=sql)
        return None if chosen == NONE_FITS else chosen

    async def _chosen(self) -> list[Source]:
        if not self._sources:
            raise ModelStop("the database shows no tables")
        few, many = (pick(self._sources, self._words, self._wanted.first) for pick in (shortlist, likeliest))
        for sources in (few, many) if 0 < len(few) < len(many) else (many,):
            offered = {each.name: each for each in sources}
            tables = [source.in_brief(self._words, self._wanted.first) for source in sources]
            fields = {"table": {"type": "string", "enum": [*offered, NONE_FITS]}}
            chosen = await self._ask("Ask which table holds the data.", "sql-table", fields, tables=tables)
            if chosen != NONE_FITS:
                return [offered[chosen]]
        raise InvalidReply("the model found no table that holds the data")

    async def _drafted(self, read: Sequence[Source], failed: Sequence[tuple[str, str]] = ()) -> str:
        wanted, tries = self._wanted, list(failed)
        tables = [self._cut(await self._explorer.with_samples(wanted.name, source)) for source in read[:3]]
        lookups = [
            each.in_brief(self._words, wanted.first)
            for each in likeliest(self._sources, self._words, wanted.first)
            if each not in read and each.has(wanted.first) and not each.times
        ]
        shown = {
            "tables": tables,
            "rows": await self._sample_rows(tables[0]),
            "lookups": lookups[:2],
            "first": ", ".join(map(identifier, wanted.first)),
            "window": sql_checks.window_test(read[0]),
        }
        prompt = "sql-repair" if wanted.broken_sql else "sql-write"
        for _ in range(MAX_DRAFTS):
            told = [{"sql": sql_text.with_short_placeholders(sql), "fault": _brief(why)} for sql, why in tries]
            step = "Ask for corrected SQL." if tries else "Ask for the SQL."
            reply = await self._ask(step, prompt, {"sql": {"type": "string"}}, **shown, tries=told, result=None)
            sql = sql_text.from_reply(reply)
            if again := next((why for tried, why in tries if tried.split() == sql.split()), None):
                raise GoingInCircles(f"the model repeated SQL that had failed ({_brief(again)})")
            fault = await self._fault_in(sql)
            # A repair is held to the SQL that a person wrote. New SQL has only its result to be judged by.
            if not (fault or wanted.broken_sql):
                fault = await self._second_thought(sql, {**shown, "tries": told})
            if not fault:
                return sql
            tries.append((sql, fault))
        raise InvalidReply(f"the model's SQL was wrong {MAX_DRAFTS} times (the last: {_brief(tries[-1][1])})")

    async def _sample_rows(self, source: Source) -> str:
        """From the window if they can be, since old rows may be in other units."""
        columns = ", ".join(identifier(each.name) for each in source.columns)
        window = sql_text.from_reply(sql_checks.window_test(source)) or "1"
        sql = f"SELECT {columns} FROM {source.name} WHERE {window} LIMIT {SAMPLE_ROWS}"
        with self._asker.budget.deadline():
            table = await self._execute(Subtask(self._wanted.name, sql))
        if isinstance(table, Stuck) or not table.rows:
            return ""
        return str(self._asker.masker.sample(table.columns, table.rows, sql=sql, max_cell=60))

    async def _second_thought(self, sql: str, shown: Mapping[str, object]) -> str:
        """What the model finds wrong once it has seen the result. Empty if nothing."""
        wanted, table = self._wanted, self._result
        result = {
            "sql": sql_text.with_short_placeholders(sql),
            "keys": len({tuple(map(str, row[: len(wanted.first)])) for row in table.rows}),
            "of": len(wanted.known) if wanted.all_known else None,
            "rows": str(self._asker.masker.sample(table.columns, table.rows, sql=sql, max_cell=60)),
        }
        fields = {"is_right": {"type": "boolean"}, "fault": {"type": "string"}}
        answer = await self._asker.ask(
            "executor",
            wanted.name,
            "Ask if the result is right.",
            "sql-write",
            fields,
            tag=wanted,
            result=result,
            **shown,
        )
        return "" if answer.value["is_right"] else answer.value["fault"] or "Its result does not fit the condition."

    async def _fault_in(self, sql: str, *, is_authors: bool = False) -> str:
        """Empty if there is none. The number and names of columns that the tag's author chose are not questioned."""
        fault = sql_checks.fault_in_text(self._wanted, sql, self._sources) or await self._dry_run(sql, is_authors)
        text = f"Not usable. {fault}" if fault else "It passes a dry run and has the shape of a tag."
        masker = self._asker.masker
        data: dict[str, JsonValue] = {"sql": masker.text(sql), "failed": bool(fault)}
        self._asker.journal.note("executor", "think", self._wanted.name, masker.text(text), data=data)
        return fault or ""

    async def _dry_run(self, sql: str, is_authors: bool) -> str | None:
        # An empty result may come without its columns' names.
        described = await self._run(f"DESCRIBE {as_subquery(sql)}")
        if isinstance(described, str):
            return described
        columns = [row[0] for row in described.rows]
        if not is_authors and (fault := sql_checks.fault_in_columns(self._wanted, columns)):
            return fault
        table = await self._run(f"SELECT DISTINCT * FROM {as_subquery(sql)} LIMIT {DRY_RUN_ROWS}")
        if isinstance(table, str):
            return table
        self._result = replace(table, columns=columns)
        if is_authors and not (table.rows and self._wanted.all_known):
            return None
        return sql_checks.fault_in_keys(self._wanted, sql, self._result, self._asker.masker)

    async def _run(self, sql: str) -> Table | str:
        """The rows, or what is wrong with the SQL. A limit or an outage is no reason to ask for other SQL."""
        with self._asker.budget.deadline():
            outcome = await self._execute(Subtask(self._wanted.name, sql))
        if isinstance(outcome, Table):
            return outcome
        if not outcome.needs_sql:
            raise ModelStop(f"the dry run of the model's SQL could not finish ({_brief(outcome.reason)})")
        return outcome.reason

    async def _ask(self, text: str, prompt: str, field: Mapping[str, object], **values: object) -> str:
        wanted = self._wanted
        answer = await self._asker.ask(
            "executor", wanted.name, text, prompt, field, tag=wanted, none_fits=NONE_FITS, **values
        )
        self._model = answer.calls[-1].model
        return str(answer.value[next(iter(field))])

    def _cut(self, source: Source) -> Source:
        return source.cut_to(MAX_COLUMNS_SHOWN, self._words, self._wanted.first)


def _brief(fault: str) -> str:
    """ClickHouse echoes the query with the window's times filled in, and a model would copy those."""
    return cut(re.split(r"(?i)[.:]? in scope ", fault)[0], 400)
