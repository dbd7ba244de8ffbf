"""The diagnosis tools. `whyset mcp` enters here, and a client waits for the tool list, so the engine loads late."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial, wraps
from inspect import iscoroutinefunction
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import anyio.from_thread
import anyio.to_thread
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from whyset.bootstrap import Services
from whyset.common.errors import InputError, NotFoundError, WhysetError, did_you_mean
from whyset.common.steps import Step
from whyset.localize.measure import Localization, Measure
from whyset.mcp_servers.diagnosis.records import Records
from whyset.mcp_servers.diagnosis.resources import RunbookList, RunbookSummary, RunbookText, offer_runbooks
from whyset.mcp_servers.tools import READ_ONLY
from whyset.mcp_servers.transport import caller_of
from whyset.rules.explain import Explanation
from whyset.rules.facts import FactState
from whyset.rules.result import Check, Result

if TYPE_CHECKING:
    from whyset.runs.history import StoredRun

RunbookName = Annotated[str, Field(description="A name from list_runbooks.")]
RunId = Annotated[str, Field(description='A run\'s id, or "last".')]
Start = Annotated[
    str | None, Field(description='ISO 8601, or such as "2h ago". With no offset, in the runbook\'s zone.')
]
End = Annotated[str | None, Field(description="Default: the start plus the runbook's window, or now.")]
Filters = Annotated[dict[str, list[str] | str] | None, Field(description='By dimension, such as {"isp": ["移动"]}.')]
Column = Annotated[str | None, Field(description="A column's name.")]
Params = Annotated[dict[str, int | float | str] | None, Field(description="Values in place of the runbook's params.")]
MaxKeys = Annotated[int, Field(ge=1, le=100_000, description="Longer lists are cut, and marked truncated.")]

_RECORDS_A_RUN = READ_ONLY.model_copy(update={"read_only_hint": False, "idempotent_hint": False})


@dataclass(frozen=True)
class TagRows:
    tag: str
    state: FactState
    reason: str
    total_keys: int
    rows: dict[str, str]
    truncated: bool
    sql: str | None
    no_data: dict[str, str]
    """Keys whose rows are missing, with the gaps. The tag is unknown for them."""


@dataclass
class BoundedResult(Result):
    total_keys: int = 0
    truncated: bool = False
    """Verdicts, and each list of keys, were cut to `max_keys`."""


def add_diagnosis_tools(server: MCPServer[Any], services: Services) -> None:
    tools, records = _Tools(services), Records(services)
    reading = (
        tools.list_runbooks,
        tools.read_runbook,
        tools.run_tag,
        tools.check_grouping,
        tools.get_run,
        tools.explain_key,
        tools.localize,
        records.list_incidents,
        records.get_incident,
        records.list_runs,
        records.list_alerts,
    )
    for tool in (tools.diagnose, records.ask, records.adopt_lead, *reading):
        annotations = READ_ONLY if tool in reading else _RECORDS_A_RUN
        server.add_tool(_as_tool(tool), description=" ".join(str(tool.__doc__).split()), annotations=annotations)
    offer_runbooks(server, tools.list_runbooks, tools.read_runbook)


def _as_tool(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    async def call(**arguments: object) -> object:
        try:
            if iscoroutinefunction(method):
                return await method(**arguments)
            return await anyio.to_thread.run_sync(partial(method, **arguments))
        except WhysetError as error:
            raise ToolError(str(error)) from None

    return call


class _Tools:
    def __init__(self, services: Services) -> None:
        self._services = services

    def list_runbooks(self) -> RunbookList:
        """List the live runbooks: which alert each diagnoses, its tags and the causes that it can find."""
        broken = [str(error).replace(path, Path(path).name) for path, error in self._services.releases.sync().items()]
        live = self._services.resolver.all_live()
        return RunbookList([RunbookSummary.of(live[name].runbook, live[name].plan) for name in sorted(live)], broken)

    def read_runbook(self, runbook: RunbookName) -> RunbookText:
        """Read a runbook: its text, its rules as compiled, and each tag's SQL."""
        compiled = self._services.resolver.resolve(runbook, "live")
        live = compiled.runbook
        sql = {tag.name: tag.sql for tag in live.tags}
        return RunbookText(live.full_name, live.version, live.text, compiled.notation, sql)

    def run_tag(
        self,
        runbook: RunbookName,
        tag: str,
        start: Start = None,
        end: End = None,
        params: Params = None,
        max_keys: MaxKeys = 100,
    ) -> TagRows:
        """Run one tag of a runbook, and return its keys with their details. A state of "unknown" means that it failed
        or its data is stale: that is not the same as empty."""
        from whyset.planner.fetcher import Fetcher
        from whyset.runs.requests import request_for

        compiled = self._services.resolver.resolve(runbook, "live").with_params(params)
        live = compiled.runbook
        names = [each.name for each in live.tags]
        if (tag := live.aliases.get(tag, tag)) not in names:
            raise NotFoundError(f"{tag} is not a tag of {runbook}. {did_you_mean(tag, names)}")
        fetcher = Fetcher(live, request_for(live, start, end).window, self._services.source, plan=compiled.plan)
        fact = anyio.from_thread.run(fetcher.tag, live.tag(tag), None)
        rows = dict(sorted(fact.rows.items())[:max_keys])
        reason = fact.reason if fact.state == "unknown" else fact.incomplete
        gaps = dict(fact.no_data)
        if fact.state == "fetched" and tag != live.main_tag:
            gaps = {key: gap for key, (gap, _) in anyio.from_thread.run(fetcher.data_of, live.tag(tag)).silent.items()}
        is_cut = max(len(fact.rows), len(gaps)) > max_keys
        no_data = dict(sorted(gaps.items())[:max_keys])
        return TagRows(tag, fact.state, reason, len(fact.rows), rows, is_cut, fact.sql, no_data)

    async def diagnose(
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
        params: Params = None,
        window: Annotated[str | None, Field(description='Such as "4h". Default: the runbook\'s.')] = None,
        investigate: Annotated[
            bool | None, Field(description="Have whyset's own model test hypotheses about unexplained keys.")
        ] = None,
        max_keys: MaxKeys = 100,
    ) -> BoundedResult:
        """Find the root cause of each alerting key, worst first, and record the run. An independent checker confirms
        `causes`; `possible` hinge on an unknown tag and are not findings, nor are `leads`, which are statistical
        hints. A period longer than `window` is searched, and `incidents` is its timeline. Prefer this to crossing
        tags yourself."""
        loop = asyncio.get_running_loop()

        def on_step(step: Step) -> None:
            if isinstance(done := step.data.get("done"), int) and isinstance(total := step.data.get("total"), int):
                asyncio.run_coroutine_threadsafe(ctx.report_progress(done, total, step.text), loop)

        def prepared() -> Callable[[], Awaitable[Result]]:
            from whyset.runs.requests import request_for

            compiled = self._services.resolver.resolve(runbook, "remote", rules=rules)
            request = request_for(compiled.runbook, start, end, where, exclude, params, window)
            request = replace(request, investigate=investigate)
            return partial(self._services.runs.diagnose_async, compiled, request, "mcp", caller_of(ctx), on_step)

        diagnose = await anyio.to_thread.run_sync(prepared)
        return _bounded(await diagnose(), max_keys)

    def check_grouping(
        self,
        answer: Annotated[dict[str, list[str]], Field(description="Your causes for every key: {key: [cause]}.")],
        run: Annotated[str | None, Field(description="Check against this stored run's facts.")] = None,
        runbook: Annotated[str | None, Field(description="Or against this runbook, with `facts`.")] = None,
        facts: Annotated[
            dict[str, dict[str, Any] | list[str] | None] | None,
            Field(description="{tag: {key: detail, or a list of rows}}; null is an unknown tag."),
        ] = None,
        params: Params = None,
    ) -> Check:
        """Validate a grouping against the rules, naming each missing, extra or misplaced cause."""
        from whyset.planner.verdicts import check_facts, require_modest
        from whyset.runbooks.given import to_facts

        if run and not (runbook or params) and facts is None:
            return self._stored(run).check(answer)
        if runbook and facts is not None and not run:
            compiled = self._services.resolver.resolve(runbook, "remote", ask_model=False).with_params(params)
            require_modest(compiled, given := to_facts(facts, compiled.runbook, compiled.plan))
            return check_facts(compiled, given, answer).check
        raise InputError("Give either `run` alone, or both `runbook` and `facts`.")

    def get_run(self, run: RunId, max_keys: MaxKeys = 100) -> BoundedResult:
        """Fetch a past run's result, checked again from its stored facts."""
        return _bounded(self._stored(run).rechecked(), max_keys)

    def explain_key(self, run: RunId, key: str) -> Explanation:
        """Say why a key got each of its causes in a run, and why not the others."""
        return self._stored(run).explain(key)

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
        from whyset.localize.requests import localize_given

        measure, only = Measure(actual, expected, numerator, denominator, time), dimensions or ()
        return anyio.from_thread.run(localize_given, self._services.source, query, csv, measure, only, start, end)

    def _stored(self, run: str) -> "StoredRun":
        from whyset.runs.history import load_run

        return load_run(self._services.store, run)


def _bounded(result: Result, max_keys: int) -> BoundedResult:
    cut = replace(
        result,
        verdicts=dict(islice(result.verdicts.items(), max_keys)),
        sets={name: keys[:max_keys] for name, keys in result.sets.items()},
        undecided={name: keys[:max_keys] for name, keys in result.undecided.items()},
        causes={
            cause: replace(group, keys=group.keys[:max_keys], possible=group.possible[:max_keys])
            for cause, group in result.causes.items()
        },
        incidents=[replace(each, keys=each.keys[:max_keys]) for each in result.incidents[:max_keys]],
        search=result.search
        and replace(
            result.search, gaps=[replace(each, keys=each.keys[:max_keys]) for each in result.search.gaps[:max_keys]]
        ),
        not_reproduced=result.not_reproduced[:max_keys],
        no_data=dict(islice(result.no_data.items(), max_keys)),
        leads=[replace(lead, keys=lead.keys[:max_keys]) for lead in result.leads],
        investigation=result.investigation and replace(result.investigation, keys=result.investigation.keys[:max_keys]),
        check=replace(result.check, problems=result.check.problems[:max_keys]),
    )
    return BoundedResult(**vars(cut), total_keys=len(result.verdicts), truncated=cut != result)
