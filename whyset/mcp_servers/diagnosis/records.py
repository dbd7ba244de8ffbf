"""Tools for what the service has on record, and for questions. As with the others, the engine loads late."""

from datetime import UTC
from typing import Annotated, Any, Literal

import anyio
import anyio.to_thread
from mcp.server.mcpserver import Context
from pydantic import Field
from pydantic_core import to_jsonable_python

from whyset.bootstrap import Services
from whyset.common.errors import InputError
from whyset.common.times import parse_time
from whyset.mcp_servers.transport import caller_of
from whyset.rules.result import Status

Limit = Annotated[int, Field(ge=1, le=200)]
After = Annotated[str | None, Field(description="`next` of the page before.")]
Time = Annotated[str | None, Field(description='ISO 8601, or such as "7d ago". UTC by default.')]
Json = dict[str, Any]

_KEYS_SHOWN = 20
_RUN_FIELDS = ("id", "runbook", "variant", "state", "status", "key_count", "unexplained_count", "trigger", "created_at")
_ALERT_FIELDS = ("labels", "status", "starts_at", "resolved_at", "source", "runs", "problem")


class Records:
    def __init__(self, services: Services) -> None:
        self._services = services

    def list_incidents(
        self,
        state: Literal["open", "closed"] | None = None,
        runbook: str | None = None,
        cause: str | None = None,
        culprit: Annotated[str | None, Field(description="Such as mid-3, or parent=mid-3.")] = None,
        owner: str | None = None,
        key: str | None = None,
        since: Time = None,
        until: Time = None,
        limit: Limit = 20,
        after: After = None,
    ) -> Json:
        """List the incidents that schedules and alerts have found, the latest first, with people's notes. To see if
        something has happened before, give its culprit or cause. Each has its worst 20 keys."""
        from whyset.incidents.overview import Overview
        from whyset.store.incidents import Wanted

        first, last = (
            parse_time(text, UTC, name) if text else None for text, name in ((since, "since"), (until, "until"))
        )
        wanted = Wanted(state, runbook, cause, culprit, owner, key, first, last)
        items, following = Overview(self._services.store).page(wanted, limit, after or None, _KEYS_SHOWN)
        return {"items": to_jsonable_python(items), "next": following}

    def adopt_lead(
        self,
        ctx: Context,
        run: Annotated[str, Field(description='A run\'s id, or "last".')],
        lead: Annotated[int | None, Field(description="Its place in the run's `leads`, from 1.")] = None,
        key: Annotated[str | None, Field(description="Or a key: its correction, or else its best lead.")] = None,
        cause: Annotated[str | None, Field(description="What the new rule calls it.")] = None,
    ) -> Json:
        """Draft the tag and the rule that would have caught a lead or a correction, and backtest them. Nothing changes
        until a person approves the draft."""
        from whyset.runs.adoption import Adopter
        from whyset.runs.history import load_run

        services = self._services
        adopter, stored = Adopter(services.resolver, services.releases, services.source), load_run(services.store, run)
        adoption: Json = to_jsonable_python(
            adopter.adopt(stored, caller_of(ctx), lead=lead, key=key or None, cause=cause or None)
        )
        return adoption

    def get_incident(self, incident: Annotated[str, Field(description='An id, or "last".')]) -> Json:
        """Fetch one incident with its history, and the earlier ones that had its culprit or cause."""
        from whyset.incidents.overview import KEYS_LISTED, Overview

        found = Overview(self._services.store).detail(incident)
        found.keys, found.alerting = found.keys[:KEYS_LISTED], found.alerting[:KEYS_LISTED]
        return dict(to_jsonable_python(found))

    def list_runs(
        self, runbook: str | None = None, status: Status | None = None, limit: Limit = 20, after: After = None
    ) -> Json:
        """List stored runs, newest first. get_run gives a run's result."""
        runs, following = self._services.store.runs.page(limit, after or None, runbook=runbook or None, status=status)
        items = [_fields(run, _RUN_FIELDS) | _fields(run.request, ("start", "end", "where", "exclude")) for run in runs]
        return {"items": items, "next": following}

    def list_alerts(
        self, status: Literal["firing", "resolved"] | None = None, limit: Limit = 20, after: After = None
    ) -> Json:
        """List the alerts that were received or polled, newest first, each with its latest run for each runbook."""
        if after and not (after.isascii() and after.isdigit() and len(after) < 10):
            raise InputError("after: give the `next` of the page before, unchanged.")
        found, following = self._services.store.alerts.page(limit, int(after) if after else None, status=status)
        return {"items": [_fields(each, _ALERT_FIELDS) for each in found], "next": following and str(following)}

    def ask(
        self,
        ctx: Context,
        question: Annotated[str, Field(description="In Chinese or English.")],
        thread: Annotated[str | None, Field(max_length=100, description="Any name, for follow-ups.")] = None,
        now: Annotated[str | None, Field(description="What “yesterday” is counted from.")] = None,
    ) -> Json:
        """Ask whyset in plain words, such as "what happened yesterday?". `answer` is Markdown, and may be a question
        back. `checked` says whether the independent checker confirmed its causes."""
        from whyset.assistant.conversation import Conversation, checked_question

        checked_question(question)
        services, caller = self._services, caller_of(ctx)
        kept = services.store.threads.labelled(caller, f"mcp:{thread}") if thread else None
        parts = services.store, services.resolver, services.runs, services.source
        reply = anyio.run(Conversation(*parts, kept, now=now or None, actor=caller).ask, question).reply
        return _fields(reply, ("answer", "kind", "checked", "intent")) | {"runs": [each.run for each in reply.results]}


def _fields(row: object, names: tuple[str, ...]) -> Json:
    return {name: to_jsonable_python(getattr(row, name)) for name in names}
