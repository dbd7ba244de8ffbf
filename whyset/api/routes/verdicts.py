"""What can be done with verdicts: report, explain, check, confirm or correct them, and adopt a lead."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel, Field

from whyset.api import views
from whyset.api.bodies import Body, Note, Rules, RunbookName, Time
from whyset.api.dependencies import (
    Operator,
    ReleasesDep,
    ResolverDep,
    SourceDep,
    StoreDep,
    Viewer,
)
from whyset.api.routes.runs import FoundRun
from whyset.common.errors import ConflictError
from whyset.common.serial import to_json
from whyset.i18n import Language
from whyset.incidents import actions
from whyset.planner.verdicts import check_facts, require_modest
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import to_markdown
from whyset.reports.spreadsheet import to_excel_csv
from whyset.rules.explain import Explanation
from whyset.rules.result import Check, Result
from whyset.runbooks.examples import to_grouping
from whyset.runbooks.given import to_facts
from whyset.runs.adoption import Adopter, Adoption
from whyset.runs.history import StoredRun, load_run
from whyset.scheduler.definitions import Params

router = APIRouter(tags=["verdicts"])

Answer = Annotated[dict[str, list[str] | str], Field(description="A grouping to validate: `{key: [cause]}`.")]
Cause = Annotated[str, Field(pattern=r"\S", max_length=500)]

_TEXT = {"schema": {"type": "string"}}


class GivenAnswer(Body):
    answer: Answer


class GivenFacts(Body):
    runbook: RunbookName
    facts: dict[str, Any] = Field(
        description="`{tag: {key: detail or rows}}`. A list of keys will do; null is unknown."
    )
    answer: Answer | None = None
    rules: Rules | None = None
    params: Params = Field(default={})


class NewJudgement(Body):
    key: str
    causes: list[Cause] | None = Field(
        default=None, max_length=50, description="The right causes, in any words. Leave it out to confirm the verdict."
    )
    note: Note = ""


class NewAdoption(Body):
    lead: int | None = Field(default=None, ge=1, strict=True, description="Its place in the result's `leads`, from 1.")
    key: str | None = Field(default=None, description="Or a key: its correction, or else its best lead.")
    cause: Cause | None = Field(default=None, description="Default: the correction's, or one named after the lead.")
    since: Time | None = Field(default=None, description="Backtest from then. Default: over the stored runs.")


class JudgementList(BaseModel):
    items: list[views.Judgement]


def _finished(run: FoundRun, store: StoreDep) -> StoredRun:
    if run.state != "done":
        raise ConflictError(f"Run {run.id} has no result: it is {run.state}.")
    return load_run(store, run.id)


FinishedRun = Annotated[StoredRun, Depends(_finished)]


@router.get(
    "/runs/{id}/report",
    response_model=Result,
    responses={200: {"content": {"text/markdown": _TEXT, "text/csv": _TEXT}}},
)
def get_report(stored: FinishedRun, format: Literal["json", "markdown", "csv"] = "json") -> Response:
    """The result, checked again from the stored facts."""
    result = stored.rechecked()
    if format == "json":
        return Response(to_json(result), media_type="application/json")
    text = to_excel_csv(result) if format == "csv" else to_markdown(diagnosis_report(result))
    file = f"whyset-{stored.run.id}.{'csv' if format == 'csv' else 'md'}"
    return Response(
        text, headers={"Content-Disposition": f'attachment; filename="{file}"'}, media_type=f"text/{format}"
    )


@router.get("/runs/{id}/explain")
def explain_key(
    stored: FinishedRun, key: Annotated[str, Query(description="Such as a POP.")], language: Language | None = None
) -> Explanation:
    """Why the key got each of its causes, and why not the others."""
    return stored.explain(key, language)


@router.post("/runs/{id}/check")
def check_answer(stored: FinishedRun, given: GivenAnswer) -> Check:
    """Validate a grouping against the facts that the run found. It names each missing, extra or misplaced cause."""
    return stored.check(to_grouping(given.answer))


@router.post("/check")
def check_given_facts(given: GivenFacts, _: Viewer, resolver: ResolverDep) -> Result:
    """Group given facts as `whyset check` does, with no query and no model. With `answer`, `check` is about that."""
    compiled = resolver.resolve(given.runbook, "remote", rules=given.rules, ask_model=False).with_params(given.params)
    facts = to_facts(given.facts, compiled.runbook, compiled.plan)
    require_modest(compiled, facts)
    result = check_facts(compiled, facts, None if given.answer is None else to_grouping(given.answer))
    return replace(result, draft=compiled.draft)


@router.post("/runs/{id}/judgements", status_code=201)
def judge_verdict(caller: Operator, stored: FinishedRun, new: NewJudgement, store: StoreDep) -> views.Judgement:
    """Confirm or correct a key's verdict. The result stays as it was; the latest word on a key stands beside it."""
    return views.Judgement.of(actions.judge_verdict(store, stored, new.key, new.causes, caller.name, new.note))


@router.get("/runs/{id}/judgements")
def list_judgements(run: FoundRun, store: StoreDep) -> JudgementList:
    """Oldest first."""
    return JudgementList(items=[views.Judgement.of(each) for each in store.feedback.of_run(run.id)])


@router.post("/runs/{id}/adoptions", status_code=201)
def adopt_lead(
    caller: Operator,
    stored: FinishedRun,
    new: NewAdoption,
    resolver: ResolverDep,
    releases: ReleasesDep,
    source: SourceDep,
) -> Adoption:
    """Draft the tag and the rule that would have caught a lead or a correction, with a backtest. It awaits approval."""
    adopter, since = Adopter(resolver, releases, source), None if new.since is None else str(new.since)
    return adopter.adopt(stored, caller.name, lead=new.lead, key=new.key, cause=new.cause, since=since)
