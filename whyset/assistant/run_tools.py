"""whyset's own tools, for a model that answers an open question: runs, and why they came out as they did."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from typing import Any

from whyset.assistant.reply import Composer
from whyset.common.errors import InputError
from whyset.common.times import parse_time
from whyset.incidents.overview import Overview, Summary
from whyset.llm.masking import Masker, StandIns
from whyset.llm.tools import Tool, closed
from whyset.reports.document import to_markdown
from whyset.reports.runs import explanation_report
from whyset.rules.result import Incident, Result
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runs.history import load_run
from whyset.runs.requests import request_for
from whyset.runs.service import RunService
from whyset.store.incidents import Wanted
from whyset.store.store import Store

_TEXT = {"type": "string"}
_TIME = {"type": "string", "description": "Such as 2026-03-01 08:00, in the runbook's zone."}
_FILTER = {"type": "array", "items": _TEXT, "description": 'Such as ["isp=Lumen"].'}
_RUN = {"type": "string", "description": "A run's id, or last."}
_KEYS_SHOWN, _RUNS_SHOWN = 20, 20

Arguments = dict[str, Any]


class RunTools:
    def __init__(
        self,
        store: Store,
        runs: RunService,
        runbooks: Sequence[CompiledRunbook],
        now: datetime,
        masker: Masker,
        composer: Composer,
        actor: str,
    ) -> None:
        self._store, self._runs, self._now = store, runs, now
        self._runbooks = {each.runbook.name: each for each in runbooks}
        self._masker, self._composer, self._actor = masker, composer, actor
        self.cited: list[str] = []
        """The runs that the model has seen."""

    def tools(self) -> list[Tool]:
        if not self._runbooks:
            return []
        runbook = {"type": "string", "enum": [*self._runbooks]}
        scope = {"start": _TIME, "end": _TIME, "where": _FILTER, "exclude": _FILTER}
        tools = [
            Tool(
                "diagnose",
                "Run a runbook: which keys alert, and their checked causes. With no times, its latest window.",
                closed(*scope, runbook=runbook, **scope),
                self._diagnose,
            ),
            Tool(
                "list_runs",
                f"The latest {_RUNS_SHOWN} stored runs.",
                closed("runbook", runbook=runbook),
                self._list_runs,
            ),
            Tool(
                "list_incidents",
                "Stored incidents with people's notes, latest first. A culprit is a value, such as a parent's name.",
                closed("cause", "culprit", "key", "since", cause=_TEXT, culprit=_TEXT, key=_TEXT, since=_TIME),
                self._list_incidents,
            ),
            Tool("get_run", "A stored run's causes and keys.", closed(run=_RUN), self._get_run),
            Tool(
                "explain",
                "Why a key got each cause in a run, and why not the others.",
                closed(run=_RUN, key=_TEXT),
                self._explain,
            ),
        ]
        return (
            [replace(each, run=partial(_discreetly, each)) for each in tools] if self._masker.hides_columns else tools
        )

    async def _diagnose(self, arguments: Arguments) -> object:
        runbook = (compiled := self._runbooks[arguments["runbook"]]).runbook
        start, end = (
            parse_time(arguments[name], runbook.zone, name, self._now) if arguments.get(name) else None
            for name in ("start", "end")
        )
        end = end or (self._now - runbook.delay).replace(second=0, microsecond=0)
        where, exclude = (_filters(arguments.get(each, ())) for each in ("where", "exclude"))
        request = request_for(runbook, start, end, where, exclude)
        return self._gist(
            await self._runs.diagnose_async(compiled, request, "question", self._actor, self._composer.emit)
        )

    async def _list_runs(self, arguments: Arguments) -> object:
        found = [
            (run, self._store.runs.result(run.id))
            for run in self._store.runs.latest(_RUNS_SHOWN, arguments.get("runbook"))
        ]
        return [
            {
                **self._heading(result),
                "trigger": run.trigger,
                "causes": {name: len(each.keys) for name, each in result.causes.items()},
            }
            for run, result in found
            if result
        ]

    async def _list_incidents(self, arguments: Arguments) -> object:
        zone = next(iter(self._runbooks.values())).runbook.zone
        since = parse_time(arguments["since"], zone, "since", self._now) if arguments.get("since") else None
        wanted = Wanted(
            cause=arguments.get("cause"), culprit=arguments.get("culprit"), key=arguments.get("key"), since=since
        )
        return [
            {
                **self._incident(each),
                "runbook": each.runbook,
                "state": each.state,
                "notes": [] if self._masker.hides_columns else [note.note for note in each.notes],
                "corrected_to": [cause for said in each.corrections for cause in said.causes],
                "count": each.key_count,
            }
            for each in Overview(self._store).page(wanted, _RUNS_SHOWN)[0]
        ]

    def _incident(self, incident: Incident | Summary) -> dict[str, object]:
        """A culprit may come from any column."""
        times = [f"{each:%Y-%m-%d %H:%M %z}" for each in (incident.start, incident.end) if each]
        culprit = {} if self._masker.hides_columns else incident.culprit
        about = {"cause": incident.cause, "culprit": culprit, "count": len(incident.keys), "impact": incident.impact}
        return {**about, "from_to": times}

    async def _get_run(self, arguments: Arguments) -> object:
        return self._gist(load_run(self._store, arguments["run"]).rechecked())

    async def _explain(self, arguments: Arguments) -> object:
        stored = load_run(self._store, arguments["run"])
        names = StandIns(self._masker, stored.result.key, stored.result.verdicts)
        explanation = stored.explain(names.reveal(arguments["key"]))
        self.cited.append(stored.run.id)
        if self._masker.hides_columns:
            # A tag's detail may come from any column.
            return [
                {"cause": each.cause, "rule": names.hide(each.rule), "holds": each.outcome}
                for each in explanation.rules
            ]
        return names.hide(to_markdown(explanation_report(explanation, "en", full=False)))

    def _heading(self, result: Result) -> dict[str, object]:
        zone = compiled.runbook.zone if (compiled := self._runbooks.get(str(result.runbook))) else UTC
        times = [f"{each.astimezone(zone):%Y-%m-%d %H:%M %z}" for each in (result.start, result.end) if each]
        about = {"run": result.run, "runbook": result.runbook, "window": times, "where": result.where}
        return {**about, "exclude": result.exclude, "status": result.status, "alerting": len(result.verdicts)}

    def _gist(self, result: Result) -> dict[str, object]:
        self.cited.append(str(result.run))
        names = StandIns(self._masker, result.key, result.verdicts)
        causes = {
            cause: {
                "count": len(each.keys),
                "keys": {names.name(key): result.verdicts[key].impact for key in islice(each.keys, _KEYS_SHOWN)},
                "possibly": len(each.possible),
                "impact": each.impact,
                "owner": each.owner,
                "action": each.action,
            }
            for cause, each in result.causes.items()
        }
        told = {"message": "" if self._masker.hides_columns else result.message, "impact_unit": result.impact_unit}
        if not result.check.ok:
            return {**self._heading(result), **told, "causes": "not confirmed"}
        incidents = [*map(self._incident, result.incidents[:_KEYS_SHOWN])]
        return {**self._heading(result), **told, "causes": causes, "incidents": incidents}


async def _discreetly(tool: Tool, arguments: Arguments) -> object:
    """An error suggests the nearest real values, which may be masked ones."""
    try:
        return await tool.run(arguments)
    except InputError:
        raise InputError("No such run, key, time or filter is known.") from None


def _filters(written: Sequence[str]) -> dict[str, list[str]]:
    filters: dict[str, list[str]] = {}
    for name, sign, value in (each.partition("=") for each in written):
        if not sign:
            raise InputError(f"“{name}” should be dimension=value.")
        filters.setdefault(name.strip(), []).append(value.strip())
    return filters
