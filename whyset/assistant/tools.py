"""The tools of a question that no runbook covers. Their queries are kept, so that a reader can check them."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from whyset.assistant.reply import Action, Composer
from whyset.assistant.skills import Skills
from whyset.common.errors import NotFoundError, WhysetError, did_you_mean
from whyset.executor.schema import MAX_COLUMNS_SHOWN, Explorer, likeliest
from whyset.executor.source import TagSource, text_of
from whyset.executor.sql_text import from_reply, placeholders
from whyset.i18n import phrase
from whyset.llm.masking import Masker, Sample, masked_error
from whyset.llm.records import ModelStop
from whyset.llm.tools import Schema, Tool, closed
from whyset.localize.measure import Measure
from whyset.localize.requests import localize_query
from whyset.mcp_servers.errors import QueryError
from whyset.reports.document import Code, Grid, Heading
from whyset.runbooks.model import Runbook

ROWS_SHOWN = 30

_TEXT = {"type": "string"}
_SQL = {"type": "string", "description": "SQL text, such as: SELECT count() FROM db.table WHERE column = 'value'"}
_METRIC_COLUMNS = ("actual", "expected", "numerator", "denominator", "time")
Arguments = dict[str, Any]


@dataclass(frozen=True)
class Query:
    sql: str
    rows: Sample | None
    """None if it failed."""
    params: Mapping[str, object] = field(default_factory=dict)
    truncated: bool = False


class Queries:
    def __init__(self, data: TagSource, masker: Masker) -> None:
        self.data, self.masker = data, masker
        self.made: list[Query] = []

    @property
    def answered(self) -> list[Query]:
        return [each for each in self.made if each.rows]

    async def run(self, sql: str, params: Mapping[str, object]) -> Sample | str:
        """The rows as a model may see them. Raises WhysetError, masked too."""
        used = {name: value for name, value in params.items() if name in placeholders(sql)}
        try:
            found = await self.data.call("run_query", {"query": sql, "params": used})
        except QueryError as error:
            raise self.failed(sql, error) from error
        rows = self.masker.sample(found["columns"], found["rows"], sql=sql, max_rows=ROWS_SHOWN)
        self.made.append(query := Query(sql, rows, used, bool(found.get("truncated"))))
        return f"{rows}\nThe query has more rows than these. {found['note']}" if query.truncated else rows

    def failed(self, sql: str, error: WhysetError) -> WhysetError:
        self.made.append(Query(sql, None))
        return WhysetError(masked_error(self.masker, sql, str(error)))

    def show_sql(self, composer: Composer) -> None:
        distinct = {each.sql: each for each in self.made}.values()
        for number, query in enumerate(distinct, 1):
            values = (f"\n-- {name} = {json.dumps(each, ensure_ascii=False)}" for name, each in query.params.items())
            title = composer.say(
                phrase("Query {number}") if query.rows else phrase("Query {number}, which failed"), number=number
            )
            composer.add(Code(title, query.sql + "".join(values)))
        composer.reply.sql += [each.sql for each in distinct if each.rows]

    def show_rows(self, composer: Composer) -> None:
        """Those of the last query that worked."""
        if self.answered and (rows := (last := self.answered[-1]).rows):
            count = f"{rows.total_rows}{'+' * last.truncated}"
            composer.add(Heading(composer.say("Rows ({shown} of {all})", shown=len(rows.rows), all=count), level=3))
            composer.add(Grid(list(rows.columns), [[text_of(cell) for cell in row] for row in rows.rows]))


@dataclass(frozen=True)
class Effect:
    """Something that changes state. A model can only propose it."""

    name: str
    description: str
    parameters: Schema
    prepare: Callable[[Arguments], Arguments]
    """Checks the arguments, changing nothing, and returns them as the person should see them. Raises WhysetError."""
    apply: Callable[[Arguments, str], str]
    """Takes what `prepare` returned and the action's id, and says what was done. A repeat does nothing more."""


class Paused(ModelStop):
    """An action waits for a person."""


class Toolbox:
    def __init__(
        self,
        queries: Queries,
        explorer: Explorer,
        skills: Skills,
        runbooks: Sequence[Runbook],
        effects: Sequence[Effect],
        window: Mapping[str, str],
    ) -> None:
        """`window` holds the question's `start` and `end`, if it has any."""
        self._queries, self._explorer, self._skills, self._effects = queries, explorer, skills, effects
        self._runbooks = {each.name: each for each in runbooks}
        self._window = window
        self.proposed: Action | None = None

    def tools(self, only: Collection[str] = ()) -> list[Tool]:
        skill = {"type": "string", "enum": [*self._skills.all]}
        tools = [
            Tool("run_query", "Run one read-only ClickHouse SELECT.", closed(query=_SQL), self._run_query),
            Tool(
                "localize",
                "The slices, by the query's other columns, that explain a metric's anomaly. Name the columns: "
                "actual, with expected or time; or numerator and denominator.",
                closed(*_METRIC_COLUMNS, query=_TEXT, **dict.fromkeys(_METRIC_COLUMNS, _TEXT)),
                self._localize,
            ),
            Tool("describe_table", "A table's columns, with sample values.", closed(table=_TEXT), self._describe),
            Tool("list_tables", "The tables that best match some words.", closed(about=_TEXT), self._list_tables),
            Tool(
                "load_skill",
                "A skill's instructions, or one of its files.",
                closed("file", name=skill, file=_TEXT),
                self._load,
            ),
        ]
        if any(each.may_run for each in self._skills.all.values()):
            parameters = closed(name=skill, script=_TEXT, arguments={"type": "array", "items": _TEXT, "maxItems": 200})
            tools.append(Tool("run_skill_script", "Run a script of a skill.", parameters, self._run_script))
        if self._runbooks:
            parameters = closed(name={"type": "string", "enum": [*self._runbooks]})
            tools.append(Tool("read_runbook", "A runbook's text.", parameters, self._read_runbook))
        tools += [self._proposing(effect) for effect in self._effects]
        return [each for each in tools if each.name in only] or tools

    async def _run_query(self, arguments: Arguments) -> object:
        return await self._queries.run(from_reply(arguments["query"]), self._window)

    async def _localize(self, arguments: Arguments) -> object:

        sql = from_reply(arguments["query"])
        measure = Measure(*(arguments.get(name) or None for name in _METRIC_COLUMNS))
        try:
            found = await localize_query(self._queries.data, sql, measure, (), *map(self._window.get, ("start", "end")))
        except WhysetError as error:
            raise self._queries.failed(sql, error) from error
        slices = found.explanations[0] if found.causes else []
        # As rows under the query's own column names, so that a masked column stays masked.
        names = list(dict.fromkeys(name for each in slices for name in each.where))
        cells = [
            [*(each.where.get(name, "*") for name in names), each.actual, each.expected, each.share] for each in slices
        ]
        columns = [*names, measure.amounts[0], measure.expected or "expected", "lead's share of the change"]
        rows = self._queries.masker.sample(columns, cells, sql=sql, max_rows=ROWS_SHOWN)
        self._queries.made.append(Query(sql, rows, self._window if placeholders(sql) else {}))
        if not slices:
            return f"No slice stands out. Everything together moved by {found.common_change:+.0%}."
        return f"{rows}\nThese are statistical leads, not checked causes. Say so."

    async def _describe(self, arguments: Arguments) -> object:
        sources = await self._explorer.sources("question")
        name = arguments["table"]
        if not (source := next((each for each in sources if name in (each.name, each.table)), None)):
            raise NotFoundError(f"No table is named {name}. {did_you_mean(name, (each.name for each in sources))}")
        columns = (await self._explorer.with_samples("question", source)).columns
        lines = [f"{each.name} {each.type} {each.comment} {list(each.samples) or ''}" for each in columns]
        more = [f"… and {len(lines) - MAX_COLUMNS_SHOWN} more"] * (len(lines) > MAX_COLUMNS_SHOWN)
        return "\n".join([f"{source.name}: {source.comment}", *lines[:MAX_COLUMNS_SHOWN], *more])

    async def _list_tables(self, arguments: Arguments) -> object:
        sources = await self._explorer.sources("question")
        best = likeliest(sources, arguments["about"], ())
        return "\n".join(
            [*(f"{each.name}: {each.comment}" for each in best), f"({len(best)} of {len(sources)} tables)"]
        )

    async def _load(self, arguments: Arguments) -> object:
        skill = self._skills.named(arguments["name"])
        if arguments.get("file"):
            return skill.read(arguments["file"])
        scripts = "Its scripts may run." if skill.may_run else "Its scripts may not run here."
        return f"{skill.body}\n\nFiles: {', '.join(skill.files()) or 'none'}. {scripts}"

    async def _run_script(self, arguments: Arguments) -> object:
        return await self._skills.run(arguments["name"], arguments["script"], arguments["arguments"])

    async def _read_runbook(self, arguments: Arguments) -> object:
        return self._runbooks[arguments["name"]].text

    def _proposing(self, effect: Effect) -> Tool:
        async def propose(arguments: Arguments) -> object:
            if self.proposed:
                raise WhysetError("Another action waits for approval. Propose this one after that.")
            self.proposed = Action(effect.name, effect.prepare(arguments))
            raise Paused("Not done yet: it waits for the person's approval.")

        return Tool(effect.name, f"{effect.description} The person is asked to approve it.", effect.parameters, propose)
