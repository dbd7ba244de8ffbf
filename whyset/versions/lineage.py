"""A runbook's acts, and what follows from them: which version is live, and which are drafts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from whyset.store.versions import Act

VersionState = Literal["live", "approved", "draft", "rejected"]

_RELEASING = ("file", "save", "approve", "rollback")


@dataclass(frozen=True)
class Lineage:
    acts: list[Act]
    """Oldest first."""

    @property
    def releases(self) -> list[Act]:
        return [act for act in self.acts if act.kind in _RELEASING]

    @property
    def live(self) -> Act | None:
        """The latest act decides."""
        latest = next((act for act in reversed(self.acts) if act.kind in (*_RELEASING, "retire")), None)
        return latest if latest and latest.kind != "retire" else None

    @property
    def previous(self) -> Act | None:
        """Where a roll-back goes. Each roll-back goes one further, and never back to what was just undone."""
        trail: list[Act] = []
        for act in self.releases:
            versions = [each.version for each in trail]
            if act.kind == "rollback" and act.version in versions:
                del trail[len(versions) - versions[::-1].index(act.version) :]
            elif versions[-1:] != [act.version]:
                trail.append(act)
        earlier = trail[:-1] if self.live else trail
        return earlier[-1] if earlier else None

    @property
    def drafts(self) -> list[Act]:
        """Those that wait for a decision."""
        return [act for act in self.acts if act.kind == "draft" and self.state_of(act.version) == "draft"]

    @property
    def rejections(self) -> list[Act]:
        return [act for act in self.acts if act.kind == "reject" and self.state_of(act.version) == "rejected"]

    def authors_of(self, act: Act) -> set[str]:
        """The people, files and models that put this version forward."""
        return {each.actor for each in self.acts if each.kind == "draft" and each.version == act.version}

    def latest_of(self, version: str) -> Act | None:
        return next((act for act in reversed(self.acts) if act.version == version), None)

    def state_of(self, version: str) -> VersionState:
        if self.live and self.live.version == version:
            return "live"
        if any(act.version == version for act in self.releases):
            return "approved"
        latest = self.latest_of(version)
        return "rejected" if latest and latest.kind == "reject" else "draft"
