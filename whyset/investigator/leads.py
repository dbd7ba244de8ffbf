"""From a runbook's signals to `origin` and `signal` leads."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from zlib import crc32

from whyset.investigator.changes import Change, Changes, Measured, strength_of
from whyset.investigator.contrasts import Contrast, contrasts
from whyset.investigator.origins import Graph, Origin, Ranking, reached, turned_round
from whyset.rules.keys import split
from whyset.rules.result import Lead, LeadKind
from whyset.runbooks.model import Runbook

MAX_PEERS = 100
_MOST_EXPLAINED = 30


@dataclass(frozen=True)
class Scene:
    """Who alerts, and who depends on whom."""

    left: Sequence[str]
    explained: Collection[str]
    alerting: Collection[str]
    """Those, and any that are known to alert outside the run's filter."""
    graph: Graph | None

    def keys_to_read(self, known: Collection[str]) -> set[str] | None:
        """The candidates, some healthy peers and some keys with other faults. None for every key."""
        if self.graph is None:
            return None
        candidates = reached(self.graph, self.left)
        others = sorted({*known, *self.graph}, key=_shuffled)
        near = reached(turned_round(self.graph), candidates)
        close, anywhere = (
            [key for key in each if key not in candidates and key not in self.alerting] for each in (near, others)
        )
        # Those that hang on a failing parent are no fair picture of health, so half come from anywhere.
        peers = list(dict.fromkeys([*close[: MAX_PEERS // 2], *anywhere]))[:MAX_PEERS]
        return {*candidates, *peers, *sorted(self.explained, key=_shuffled)[:_MOST_EXPLAINED]}


def signal_leads(runbook: Runbook, scene: Scene, measured: Sequence[Measured], step: float) -> list[Lead]:
    changes = Changes(measured, set(scene.left), step)
    found = Ranking(changes, scene.graph, scene.left, scene.explained).origins()
    origins = [_origin_lead(runbook, each, len(scene.left)) for each in found]
    blamed = {each.change.key for each in found if not each.is_runner_up}
    hit = reached(turned_round(scene.graph or {}), blamed - set(scene.left))
    healthy = [key for key in changes.by_key if key not in scene.alerting]
    peers = [key for key in healthy if key not in hit] or set(healthy) - blamed
    signals = [
        _signal_lead(runbook, each, len(scene.left)) for each in contrasts(changes, scene.left, peers, scene.explained)
    ]
    # Where each key's trouble is its own, what they have in common says more.
    return [*signals, *origins] if all(each.keys == [each.key] for each in origins[:1]) else [*origins, *signals]


def _origin_lead(runbook: Runbook, origin: Origin, total: int) -> Lead:
    key, change = origin.change.key, origin.change
    where = dict(zip(runbook.key_columns, split(key, len(runbook.key_columns)), strict=True))
    lead = _lead("origin", where, origin.keys, total, change, datetime.fromtimestamp(change.since, runbook.zone))
    strength = lead.strength if origin.is_tied and not origin.is_runner_up else "weak"
    return replace(lead, key=key, path=origin.path, runner_up=origin.is_runner_up, strength=strength)


def _signal_lead(runbook: Runbook, contrast: Contrast, total: int) -> Lead:
    since, typical = datetime.fromtimestamp(contrast.since, runbook.zone), contrast.typical
    lead = _lead("signal", {"signal": typical.signal}, contrast.keys, total, typical, since)
    return replace(lead, healthy=contrast.healthy, healthy_total=contrast.peers)


def _shuffled(key: str) -> tuple[int, str]:
    """An order that gives a fair sample, and the same one each time."""
    return crc32(key.encode()), key


def _lead(kind: LeadKind, where: dict[str, str], keys: list[str], total: int, change: Change, since: datetime) -> Lead:
    return Lead(
        kind,
        where,
        keys,
        total,
        signal=change.signal,
        since=since,
        actual=float(f"{change.actual:.6g}"),
        expected=float(f"{change.expected:.6g}"),
        score=round(change.score, 1),
        strength=strength_of(change.score),
    )
