"""What a change to a runbook would have done."""

from fastapi import APIRouter
from pydantic import Field

from whyset.api.bodies import Body, Time
from whyset.api.dependencies import Operator, ShelfDep, WorkspaceDep
from whyset.api.routes.versions import Hash
from whyset.planner.backtest.choosing import run_backtest
from whyset.planner.backtest.outcome import Backtest
from whyset.scheduler.definitions import Length

router = APIRouter(tags=["versions"])


class NewBacktest(Body):
    version: Hash
    against: Hash | None = Field(default=None, description="Default: the live version, or the one before it.")
    start: Time | None = Field(default=None, description="Replay this period, not the stored runs.")
    end: Time | None = None
    every: Length | None = Field(default=None, description="From one window to the next, such as `1h`.")
    limit: int = Field(default=100, ge=1, le=1_000, description="How many stored runs.")
    stored_only: bool = Field(default=False, description="Make no query.")


@router.post("/backtests")
def create_backtest(asked: NewBacktest, _: Operator, shelf: ShelfDep, workspace: WorkspaceDep) -> Backtest:
    """Run two versions over past windows, and reply when that is done. Nothing is recorded or made live."""
    shelf.sync()
    releases = shelf.releases
    new = releases.load(releases.find(asked.version).version)
    old = releases.load(releases.find(asked.against).version) if asked.against else None
    return run_backtest(workspace, new, old, **asked.model_dump(exclude={"version", "against"}))
