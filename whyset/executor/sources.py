"""Sends each query to the source that speaks its language."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from whyset.common.tracing import span
from whyset.executor.promql_source import PrometheusSource
from whyset.executor.source import ASK, Ask, ClickHouseSource, Table
from whyset.executor.tool_source import ToolSource
from whyset.runbooks.non_sql import PromQuery, non_sql


@dataclass
class Sources:
    clickhouse: ClickHouseSource
    prometheus: PrometheusSource
    tools: ToolSource

    async def query(self, text: str, params: Mapping[str, object]) -> Table:
        """Only a runbook's own queries come with an `Ask`. Text from a model or a request is never more than SQL."""
        if not (isinstance(ask := params.get(ASK), Ask) and (query := non_sql(text))):
            return await self.clickhouse.query(text, params)
        with span("query"):
            if isinstance(query, PromQuery):
                return await self.prometheus.rows(query, ask, params)
            return await self.tools.rows(query, ask, params)

    async def call(self, tool: str, arguments: dict[str, Any]) -> Any:
        return await self.clickhouse.call(tool, arguments)
