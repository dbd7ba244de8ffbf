"""Versions of runbooks: review, backtest, approve, reject, roll back and retire, and the audit trail of all that."""

from dataclasses import replace
from datetime import datetime
from heapq import merge
from operator import attrgetter
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query
from pydantic import BaseModel, Field

from whyset.api import views
from whyset.api.access import Caller
from whyset.api.bodies import Body, Cursor, Hash, Limit, Note, Page, Rules, Time, position
from whyset.api.dependencies import (
    Operator,
    ReleasesDep,
    ResolverDep,
    SettingsDep,
    SourceDep,
    StoreDep,
    Viewer,
)
from whyset.api.errors import without_paths
from whyset.api.routes.runbooks import Name
from whyset.authoring.backtest import Backtest, Backtester
from whyset.common.settings import Settings
from whyset.i18n import Language
from whyset.scheduler.definitions import Length, Params
from whyset.store.versions import Act
from whyset.versions.lineage import VersionState
from whyset.versions.review import Review, review

router = APIRouter(tags=["versions"])

Version = Annotated[Hash, Path()]


class VersionSummary(BaseModel):
    version: str
    state: VersionState
    author: str = Field(description="A person, a file or a model.")
    created_at: datetime


class VersionList(BaseModel):
    items: list[VersionSummary]


class VersionDetail(BaseModel):
    version: str
    text: str = Field(description="What a person wrote.")
    review: Review


class ActPage(Page[views.Act]):
    pass


class Decision(Body):
    note: Note = ""


class Approval(Decision):
    force: bool = Field(default=False, description="Even though the runbook has changed since this version.")


class Revision(Body):
    say: Note = Field(default="", description="What is wrong with the reading, in words.")
    notation: Rules | None = Field(default=None, description="The right reading. It needs no model.")


class RollBack(Decision):
    to: Hash | None = Field(default=None, description="Default: the version that was live before.")
    expected_version: Hash | None = Field(
        default=None, description="Refuse unless this version is live, so that a repeat doesn't go back twice."
    )


@router.get("/runbooks/{name}/versions")
def list_versions(name: Name, _: Viewer, releases: ReleasesDep, settings: SettingsDep) -> VersionList:
    """Newest first."""
    releases.sync()
    lineage = releases.existing(name)
    first_acts = {act.version: _shown(act, settings) for act in reversed(lineage.acts)}
    items = [
        VersionSummary(version=act.version, state=lineage.state_of(act.version), author=act.actor, created_at=act.at)
        for act in sorted(first_acts.values(), key=lambda act: -act.number)
    ]
    return VersionList(items=items)


@router.get("/versions/{version}")
def review_version(
    version: Version, caller: Viewer, releases: ReleasesDep, source: SourceDep, language: Language | None = None
) -> VersionDetail:
    """Each sentence beside its rule, a read-back, example keys, and what differs from the live version.

    For an operator, the backtest queries what no run has stored.
    """
    releases.sync()
    reviewed = review(releases, version, source if caller.has("operator") else None, language)
    text = releases.load(reviewed.version).runbook.text
    return VersionDetail(version=reviewed.version, text=text, review=reviewed)


@router.post("/versions/{version}/revise")
def revise_version(
    version: Version, revision: Revision, caller: Operator, releases: ReleasesDep, resolver: ResolverDep
) -> VersionDetail:
    """Correct how a prompt was read. That gives a new draft."""
    act = releases.find(version)
    _require_ownership(act.runbook, caller)
    prompt = releases.load(act.version).runbook
    new = resolver.revised(prompt, caller.name, remark=revision.say, notation=revision.notation or "").runbook
    return VersionDetail(version=new.version, text=new.text, review=review(releases, new.version))


@router.post("/versions/{version}/approve")
def approve_version(
    version: Version, caller: Operator, releases: ReleasesDep, approval: Approval | None = None
) -> views.Act:
    """Make a version live, so that schedules and alerts run it."""
    approval = approval or Approval()
    releases.sync()
    act = releases.find(version)
    _require_ownership(act.runbook, caller)
    return views.Act.of(releases.approve(act.version, caller.name, approval.note, force=approval.force))


@router.post("/versions/{version}/reject")
def reject_version(
    version: Version, caller: Operator, releases: ReleasesDep, decision: Decision | None = None
) -> views.Act:
    """Turn a draft down."""
    with releases.editing():
        _require_ownership(releases.find(version).runbook, caller)
        return views.Act.of(releases.reject(version, caller.name, decision.note if decision else ""))


@router.post("/runbooks/{name}/rollback")
def roll_back_runbook(
    name: Name, caller: Operator, releases: ReleasesDep, roll_back: RollBack | None = None
) -> views.Act:
    """Make an earlier version live again, until the next edit or approval. A restart doesn't undo it."""
    roll_back = roll_back or RollBack()
    _require_ownership(name, caller)
    with releases.editing():
        if roll_back.expected_version:
            releases.require_live(name, releases.find(roll_back.expected_version).version)
        return views.Act.of(releases.roll_back(name, caller.name, roll_back.note, to=roll_back.to))


@router.post("/runbooks/{name}/retire")
def retire_runbook(name: Name, caller: Operator, releases: ReleasesDep, decision: Decision | None = None) -> views.Act:
    """Leave the runbook with no live version. Its versions and runs are kept, and a roll-back brings it back."""
    _require_ownership(name, caller)
    with releases.editing():
        return views.Act.of(releases.retire(name, caller.name, decision.note if decision else ""))


@router.get("/audit")
def list_acts(
    _: Viewer,
    store: StoreDep,
    releases: ReleasesDep,
    settings: SettingsDep,
    runbook: Annotated[str | None, Query(max_length=100)] = None,
    limit: Limit = 50,
    after: Cursor = None,
) -> ActPage:
    """Who did what to versions, schedules and silences, and when. Newest first."""
    releases.sync()
    acts = [_shown(act, settings) for act in store.acts.history(runbook)]
    # Both only grow, so a place in the two together stays the same from page to page.
    trail = list(merge(acts, store.changes.history(runbook), key=attrgetter("at")))
    end = min(position(after) or len(trail), len(trail))
    start = max(0, end - limit)
    return ActPage(
        items=[views.Act.of(each) for each in reversed(trail[start:end])], next=str(start) if start else None
    )


def _require_ownership(name: str, caller: Caller) -> None:
    owner = name.partition("@")[2]
    if owner not in ("", "one-off", caller.name) and not caller.has("admin"):
        raise HTTPException(403, f"{name} is a variant of {owner}'s. Only they or an admin can change it.")


def _shown(act: Act, settings: Settings) -> Act:
    """A file's act names the file, and a command may have read that from any folder."""
    actor = without_paths(act.actor, settings)
    return replace(act, actor=actor.rpartition("/")[2] if act.kind == "file" and actor.startswith("/") else actor)


class NewBacktest(Body):
    version: Hash
    against: Hash | None = Field(default=None, description="Default: the live version, or the one before it.")
    start: Time | None = Field(default=None, description="Replay this period, not the stored runs.")
    end: Time | None = None
    every: Length | None = Field(default=None, description="From one window to the next, such as `1h`.")
    limit: int = Field(default=100, ge=1, le=1_000, description="How many stored runs.")
    stored_only: bool = Field(default=False, description="Make no query.")
    params: Params = Field(default={})
    sweep: dict[str, list[int | float | str]] = Field(default={}, description="Values of params to try, one at a time.")


@router.post("/backtests")
def create_backtest(
    asked: NewBacktest, _: Operator, store: StoreDep, releases: ReleasesDep, resolver: ResolverDep, source: SourceDep
) -> Backtest:
    """Run two versions over past windows, and reply when that is done. Nothing is recorded or made live."""
    releases.sync()
    new = resolver.resolve(asked.version, "stored")
    if asked.against:
        old = resolver.resolve(asked.against, "stored")
    else:
        old = new if asked.params or asked.sweep else resolver.predecessor(new.runbook)
    backtester = Backtester(store, releases.load, None if asked.stored_only else source)
    return backtester.run(
        old,
        new,
        start=asked.start,
        end=asked.end,
        every=asked.every,
        limit=asked.limit,
        params=asked.params,
        sweep=asked.sweep,
    )
