"""The diagnosis tools as a client sees them. The planner is imported at the first call, so the tool list is quick."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from whyset.bootstrap import Workspace
from whyset.common.errors import WhysetError
from whyset.localize.measure import Localization, Measure
from whyset.mcp_servers.clickhouse.server import READ_ONLY
from whyset.mcp_servers.diagnosis.operations import BoundedResult, TagRows
from whyset.mcp_servers.diagnosis.resources import RunbookList, RunbookText, offer_runbooks
from whyset.mcp_servers.transport import caller_of
from whyset.rules.explain import Explanation
from whyset.rules.result import Check

if TYPE_CHECKING:
    from whyset.mcp_servers.diagnosis.operations import Operations


Reply = TypeVar("Reply")

RunbookName = Annotated[str, Field(description="A name from list_runbooks.")]
RunId = Annotated[str, Field(description='A run\'s id, or "last".')]
Start = Annotated[
    str | None, Field(description='ISO 8601, or such as "2h ago". With no offset, in the runbook\'s zone.')
]
End = Annotated[str | None, Field(description="Default: the start plus the runbook's window, or now.")]
Filters = Annotated[dict[str, list[str] | str] | None, Field(description='By dimension, such as {"isp": ["移动"]}.')]
Column = Annotated[str | None, Field(description="A column's name.")]
MaxKeys = Annotated[int, Field(ge=1, le=100_000, description="Longer lists are cut, and marked truncated.")]

_RECORDS_A_RUN = READ_ONLY.model_copy(update={"read_only_hint": False, "idempotent_hint": False})


def add_diagnosis_tools(server: MCPServer[Any], workspace: Workspace) -> None:
    tools = _Tools(workspace)
    reading = (
        tools.list_runbooks,
        tools.read_runbook,
        tools.run_tag,
        tools.check_grouping,
        tools.get_run,
        tools.explain_key,
        tools.localize,
    )
    for tool in (tools.diagnose, *reading):
        annotations = READ_ONLY if tool in reading else _RECORDS_A_RUN
        server.add_tool(tool, description=" ".join(str(tool.__doc__).split()), annotations=annotations)
    offer_runbooks(server, tools.list_runbooks, tools.read_runbook)


class _Tools:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def list_runbooks(self) -> RunbookList:
        """List the live runbooks: which alert each diagnoses, its tags and the causes that it can find."""
        return self._do(lambda operations: operations.list_runbooks())

    def read_runbook(self, runbook: RunbookName) -> RunbookText:
        """Read a runbook: its text, its rules as compiled, and each tag's SQL."""
        return self._do(lambda operations: operations.read_runbook(runbook))

    def run_tag(
        self, runbook: RunbookName, tag: str, start: Start = None, end: End = None, max_keys: MaxKeys = 100
    ) -> TagRows:
        """Run one tag of a runbook, and return its keys with their details. A state of "unknown" means that it failed
        or its data is stale: that is not the same as empty."""
        return self._do(lambda operations: operations.run_tag(runbook, tag, start, end, max_keys))

    def diagnose(
        self,
        ctx: Context,
        runbook: RunbookName,
        start: Start = None,
        end: End = None,
        where: Filters = None,
        exclude: Filters = None,
        rules: Annotated[
            str | None, Field(max_length=200_000, description="Rules to use instead, for this run.")
        ] = None,
        max_keys: MaxKeys = 100,
    ) -> BoundedResult:
        """Find the root cause of each alerting key, worst first, and record the run. An independent checker confirms
        `causes`; `possible` hinge on an unknown tag and are not findings, nor are `leads`, which are statistical
        hints. Prefer this to crossing tags yourself."""
        return self._do(
            lambda operations: operations.diagnose(runbook, start, end, where, exclude, rules, max_keys, caller_of(ctx))
        )

    def check_grouping(
        self,
        answer: Annotated[dict[str, list[str]], Field(description="Your causes for every key: {key: [cause]}.")],
        run: Annotated[str | None, Field(description="Check against this stored run's facts.")] = None,
        runbook: Annotated[str | None, Field(description="Or against this runbook, with `facts`.")] = None,
        facts: Annotated[
            dict[str, dict[str, str] | list[str] | None] | None,
            Field(description="{tag: {key: detail}}; null is an unknown tag."),
        ] = None,
    ) -> Check:
        """Validate a grouping against the rules, naming each missing, extra or misplaced cause."""
        return self._do(lambda operations: operations.check_grouping(answer, run, runbook, facts))

    def get_run(self, run: RunId, max_keys: MaxKeys = 100) -> BoundedResult:
        """Fetch a past run's result, checked again from its stored facts."""
        return self._do(lambda operations: operations.get_run(run, max_keys))

    def explain_key(self, run: RunId, key: str) -> Explanation:
        """Say why a key got each of its causes in a run, and why not the others."""
        return self._do(lambda operations: operations.explain_key(run, key))

    def localize(
        self,
        query: Annotated[str | None, Field(description="A SELECT whose other columns are dimensions.")] = None,
        csv: Annotated[str | None, Field(description="Or the rows as CSV text, with a header.")] = None,
        actual: Column = None,
        expected: Column = None,
        numerator: Column = None,
        denominator: Column = None,
        time: Column = None,
        dimensions: Annotated[list[str] | None, Field(description="Slice by these only.")] = None,
        start: Annotated[str | None, Field(description="Fills {start:DateTime('UTC')} in the query.")] = None,
        end: Annotated[str | None, Field(description="Fills {end:DateTime('UTC')}. Default: now.")] = None,
    ) -> Localization:
        """Find the few slices, such as one ISP in one province, that explain a metric's anomaly. For a total give
        `actual` with `expected` or `time`; for a ratio, `numerator` and `denominator`, with `time` if there is history.
        The last period is examined. Empty `causes` means that nothing stands out. Slices are leads, not verdicts."""
        return self._do(
            lambda operations: operations.localize(
                query, csv, Measure(actual, expected, numerator, denominator, time), dimensions or (), start, end
            )
        )

    def _do(self, operation: Callable[["Operations"], Reply]) -> Reply:
        from whyset.mcp_servers.diagnosis.operations import Operations

        try:
            return operation(Operations(self._workspace))
        except WhysetError as error:
            raise ToolError(str(error)) from None
