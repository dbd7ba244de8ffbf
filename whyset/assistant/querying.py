"""The queries behind an answer that no runbook covers: run, kept, and shown so that a reader can check them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from whyset.assistant.composing import Composer
from whyset.errors import WhysetError
from whyset.executor.privacy import masked_error
from whyset.executor.sql_text import placeholders
from whyset.executor.tools import ClickHouseTools
from whyset.llm.masking import Masker, Sample
from whyset.mcp_servers.clickhouse.errors import QueryError
from whyset.planner.rows import text_of
from whyset.reports.document import Code, Grid, Heading

ROWS_SHOWN = 30


@dataclass(frozen=True)
class Query:
    sql: str
    rows: Sample | None
    """None if it failed."""
    params: Mapping[str, object] = field(default_factory=dict)
    truncated: bool = False


class Queries:
    def __init__(self, data: ClickHouseTools, masker: Masker) -> None:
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
            title = composer.say("query" if query.rows else "failed-query", number=number)
            composer.add(Code(title, query.sql + "".join(values)))
        composer.reply.sql += [each.sql for each in distinct if each.rows]

    def show_rows(self, composer: Composer) -> None:
        """Those of the last query that worked."""
        if self.answered and (rows := (last := self.answered[-1]).rows):
            count = f"{rows.total_rows}{'+' * last.truncated}"
            composer.add(Heading(composer.say("rows", shown=len(rows.rows), all=count), level=3))
            composer.add(Grid(list(rows.columns), [[text_of(cell) for cell in row] for row in rows.rows]))
