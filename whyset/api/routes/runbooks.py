"""Runbooks: read, plan and save them, and an operator's own variant."""

import asyncio
import json
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Literal, Self

from fastapi import APIRouter, Path
from pydantic import BaseModel, Field, model_validator

from whyset.api.bodies import Body, Hash, Note, Rules, RunbookName, RunbookText, Time
from whyset.api.dependencies import (
    Operator,
    ReleasesDep,
    ResolverDep,
    SettingsDep,
    SourceDep,
    StoreDep,
    Viewer,
)
from whyset.api.errors import problems_without_paths, without_paths
from whyset.authoring.dry_run import dry_run
from whyset.common.settings import Settings
from whyset.rules.problems import Problem
from whyset.runbooks.compiler import PlanReport
from whyset.runbooks.model import Runbook, RunbookError
from whyset.runbooks.reader import with_prompt
from whyset.runs.requests import request_for
from whyset.scheduler.definitions import Params
from whyset.versions.format import load_version
from whyset.versions.lineage import Lineage
from whyset.versions.releases import Releases
from whyset.versions.resolver import Resolver

router = APIRouter(tags=["runbooks"])

Name = Annotated[RunbookName, Path()]


class RunbookSummary(BaseModel):
    name: str
    description: str
    version: str | None = Field(description="The live version. Null if it is retired, or has only drafts.")
    drafts: list[str] = Field(description="Versions that wait for approval.")
    changed_at: datetime


class BrokenFile(BaseModel):
    file: str
    error: str
    problems: list[Problem]


class RunbookList(BaseModel):
    items: list[RunbookSummary]
    broken: list[BrokenFile] = Field(description="Files that can't go live, and variants that can't run.")


class RunbookDetail(RunbookSummary):
    text: str = Field(description="As it was written: the file, or a variant's prompt.")
    plan: PlanReport


class Edit(Body):
    expected_version: str | None = Field(
        default=None, max_length=64, description="The live version that the edit was made on. Null for a new one."
    )
    note: Note = ""
    draft: bool = Field(default=False, strict=True, description="Keep it as a draft, even if it could go live.")
    reading: Hash | None = Field(default=None, description="A version of the same prompt, whose reading is kept.")


class RunbookEdit(Edit):
    text: RunbookText


class VariantEdit(Edit):
    rules: Rules | None = None
    params: Params = Field(default={})
    aliases: dict[str, str] = Field(default={}, max_length=200, description="Your own names for tags, in `rules`.")

    @model_validator(mode="after")
    def _has_something_of_its_own(self) -> Self:
        if self.rules is None and not self.params:
            raise ValueError("Give `rules`, `params` or both")
        return self

    @property
    def prompt(self) -> str:
        """Its text holds its params and aliases, so that whoever edits that sees them."""
        fields = self.model_dump(include={"params", "aliases"}, exclude_defaults=True)
        header = "".join(f"{name}: {json.dumps(each, ensure_ascii=False)}\n" for name, each in fields.items())
        return (f"---\n{header}---\n" if header else "") + (self.rules or "")


class SavedRunbook(BaseModel):
    name: str
    version: str
    state: Literal["live", "draft"] = Field(
        description="A draft needs approval: it was asked for, a model wrote part of it, or every edit does."
    )
    plan: PlanReport


class PlanRequest(Body):
    text: RunbookText | None = None
    runbook: RunbookName | None = None
    rules: Rules | None = None
    dry_run: bool = Field(default=False, description="Also run each query once, over `start` to `end`.")
    start: Time | None = None
    end: Time | None = None

    @model_validator(mode="after")
    def _names_a_runbook(self) -> Self:
        if self.text is None and self.runbook is None:
            raise ValueError("Give `text`, or the name of a `runbook`")
        return self


@router.get("/runbooks")
def list_runbooks(
    _: Viewer, store: StoreDep, releases: ReleasesDep, resolver: ResolverDep, settings: SettingsDep
) -> RunbookList:
    """Runbooks and variants, and the files in the folder that are broken."""
    broken = [
        BrokenFile(
            file=without_paths(path, settings),
            error=without_paths(str(fault), settings),
            problems=problems_without_paths(fault.problems, settings) if isinstance(fault, RunbookError) else [],
        )
        for path, fault in releases.sync().items()
    ]
    resolver.all_live()
    broken += [BrokenFile(file=name, error=error, problems=[]) for name, error in resolver.unusable.items()]
    items = []
    for name, lineage in sorted(releases.lineages().items()):
        stored = load_version(store, (lineage.live or lineage.acts[-1]).version).runbook
        items.append(_summary(name, lineage, stored))
    return RunbookList(items=items, broken=broken)


@router.get("/runbooks/{name}")
def get_runbook(name: Name, _: Viewer, releases: ReleasesDep, settings: SettingsDep) -> RunbookDetail:
    """The live version's text and compiled rules; without a live version, the latest one's."""
    releases.sync()
    lineage = releases.existing(name)
    compiled = releases.load((lineage.live or lineage.acts[-1]).version)
    plan = _shown(PlanReport.of(compiled), settings)
    return RunbookDetail(**dict(_summary(name, lineage, compiled.runbook)), text=compiled.runbook.text, plan=plan)


@router.put("/runbooks/{name}")
def save_runbook(
    name: Name, edit: RunbookEdit, caller: Operator, releases: ReleasesDep, resolver: ResolverDep
) -> SavedRunbook:
    """Make or replace a runbook. Notation goes live at once; prose becomes a draft. No file is written."""
    return _save(resolver, releases, resolver.submitted(edit.text, name), edit, caller.name)


@router.put("/runbooks/{name}/variant")
def save_variant(
    name: Name, edit: VariantEdit, caller: Operator, releases: ReleasesDep, resolver: ResolverDep
) -> SavedRunbook:
    """Keep the caller's own prompt over a runbook's tags, as `name@caller`. The runbook stays as it is."""
    return _save(resolver, releases, resolver.variant(name, edit.prompt, caller.name), edit, caller.name)


@router.post("/plan")
def plan_runbook(
    asked: PlanRequest, _: Operator, resolver: ResolverDep, source: SourceDep, settings: SettingsDep
) -> PlanReport:
    """Compile as `whyset plan` does. Errors in the runbook give 200 with `ok` false. Nothing goes live."""
    try:
        if asked.text is None:
            compiled = resolver.resolve(str(asked.runbook), "remote", rules=asked.rules)
        else:
            runbook = resolver.submitted(asked.text, asked.runbook)
            compiled = resolver.compile(runbook if asked.rules is None else with_prompt(runbook, asked.rules))
    except RunbookError as error:
        return _shown(PlanReport.failed(error), settings)
    problems = []
    if asked.dry_run:
        problems = asyncio.run(dry_run(compiled, request_for(compiled.runbook, asked.start, asked.end), source))
    return _shown(PlanReport.of(compiled, problems), settings)


def _save(resolver: Resolver, releases: Releases, runbook: Runbook, edit: Edit, actor: str) -> SavedRunbook:
    name = runbook.full_name
    # Once to spare the model's time, and again under the lock, which is not held while a model works.
    releases.sync()
    releases.require_live(name, edit.expected_version)
    compiled = resolver.compile(resolver.read_like(runbook, edit.reading), as_approved=True)
    if compiled.runbook.version == edit.expected_version:
        compiled = replace(compiled, runbook=compiled.runbook.model_copy(update={"text": runbook.text}))
    state = releases.submit(compiled, actor, edit.expected_version, edit.note, as_draft=edit.draft)
    return SavedRunbook(name=name, version=compiled.runbook.version, state=state, plan=PlanReport.of(compiled))


def _summary(name: str, lineage: Lineage, runbook: Runbook) -> RunbookSummary:
    return RunbookSummary(
        name=name,
        description=runbook.description,
        version=lineage.live.version if lineage.live else None,
        drafts=list(dict.fromkeys(act.version for act in lineage.drafts)),
        changed_at=lineage.acts[-1].at,
    )


def _shown(report: PlanReport, settings: Settings) -> PlanReport:
    problems = problems_without_paths(report.problems, settings)
    return replace(report, file=without_paths(report.file, settings), problems=problems)
