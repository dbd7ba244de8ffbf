"""Why an incident is what it is, from the last run that saw it: the rule, the leads, the changes and the topology."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from whyset.i18n import Language, Words
from whyset.incidents.overview import Summary
from whyset.rules.explain import RuleOutcome
from whyset.rules.facts import SKIPPED
from whyset.rules.readback import ReadBack
from whyset.rules.result import Lead
from whyset.runbooks.model import Runbook
from whyset.runs.history import StoredRun

_BRANCHES, _DEEPEST, _MOST_NODES = 8, 4, 60
_MOST_CHANGES, _KEYS_OF_CHANGES = 6, 4


@dataclass
class Node:
    key: str | None
    """None for a culprit that is no key, such as a release."""
    is_own: bool = False
    causes: list[str] | None = None
    """None if it doesn't alert."""
    relation: str = ""
    """That leads from it to the node above."""
    below: "list[Node]" = field(default_factory=list)
    more: int = 0
    """Alerting keys below it that are left out."""
    quiet: int = 0
    """Keys below it that don't alert, where all are known."""


@dataclass(frozen=True)
class Change:
    at: datetime
    what: str


@dataclass(frozen=True)
class Story:
    window: tuple[datetime, datetime]
    key: str | None
    """The worst that the run has. `detail` and `rules` are about it."""
    main: str
    detail: str
    rules: list[RuleOutcome]
    """Those that gave the cause, or that may have."""
    meanings: list[str]
    """Each of those, in plain words."""
    leads: list[tuple[int, Lead]]
    """Each with its place among the run's, from 1."""
    changes: list[Change]
    topology: Node


def story_of(incident: Summary, stored: StoredRun, language: Language) -> Story:
    result, plan, own = stored.result, stored.compiled.plan, set(incident.keys)
    keys = [key for key in incident.keys if key in result.verdicts]
    explanation = stored.explain(keys[0], language) if keys else None
    told = [
        (outcome, rule)
        for outcome, rule in zip(explanation.rules if explanation else (), plan.rules, strict=False)
        if (outcome.outcome == "yes" and outcome.cause == incident.cause) or outcome.outcome == "unknown"
    ]
    readback = ReadBack(plan, Words(language))
    leads = [(place, lead) for place, lead in enumerate(result.leads, 1) if not own.isdisjoint(lead.keys)]
    origin = origin_of(incident, stored.compiled.runbook)
    return Story(
        (result.start or stored.run.request.start, result.end or stored.run.request.end),
        keys[0] if keys else None,
        plan.main,
        explanation.detail if explanation else "",
        [outcome for outcome, _ in told],
        [readback.statement(rule) for _, rule in told],
        leads,
        sorted({*_changes(stored, [origin or "", *keys[:_KEYS_OF_CHANGES]])}, key=lambda each: each.at)[
            -_MOST_CHANGES:
        ],
        _topology(stored, origin, incident.keys, [lead for _, lead in leads]),
    )


def origin_of(incident: Summary, runbook: Runbook) -> str | None:
    """The key that is blamed or suspected, if it is one."""
    suspects = incident.culprit or incident.lead
    names = (runbook.key, *runbook.relations)
    return next((suspects[name] for name in names if name in suspects and len(suspects) == 1), None)


def _changes(stored: StoredRun, keys: Sequence[str]) -> Iterator[Change]:
    """The times in the keys' rows, such as that of a release."""
    for tag, fact in stored.facts.items():
        kinds = list(fact.fields.values()) if tag != stored.compiled.plan.main else []
        for row in (row for key in keys for row in (fact.records or {}).get(key, ())) if "time" in kinds else ():
            name = next(
                (f": {cell}"[:60] for kind, cell in zip(kinds, row, strict=True) if kind == "text" and cell), ""
            )
            if isinstance(at := row[kinds.index("time")], int | float) and at > 0:
                yield Change(datetime.fromtimestamp(at, UTC), tag + name)


def _topology(stored: StoredRun, origin: str | None, keys: Sequence[str], leads: Sequence[Lead]) -> Node:
    """From the origin down the relations. The keys that no relation leads to hang from the top."""
    verdicts, own, below = stored.result.verdicts, set(keys), _dependants(stored, leads)
    is_whole = all(stored.facts.get(name, SKIPPED).is_whole for name in stored.compiled.runbook.relations)
    is_whole &= not (stored.run.request.where or stored.run.request.exclude)
    on_a_path = {key for lead in leads for key in lead.path}

    def node(key: str | None, relation: str = "") -> Node:
        return Node(key, key in own, verdicts[key].causes if key in verdicts else None, relation)

    top, placed, count = node(origin), {origin}, 0
    waiting = [(top, 0)]
    for parent, depth in waiting:
        next_to = {key: name for key, name in below.get(parent.key or "", {}).items() if key not in placed}
        hit = sorted((key for key in next_to if key in verdicts or key in on_a_path), key=lambda key: key not in own)
        parent.quiet = (len(next_to) - len(hit)) * is_whole
        room = _BRANCHES if depth < _DEEPEST and count < _MOST_NODES else 0
        parent.below, parent.more = [node(key, next_to[key]) for key in hit[:room]], len(hit[room:])
        placed.update(next_to)
        count += len(parent.below)
        waiting += [(each, depth + 1) for each in parent.below]
    reached = _reached(below, origin)
    loose = [key for key in keys if key not in reached]
    top.below += map(node, loose[:_BRANCHES])
    top.more += len(loose[_BRANCHES:])
    return top


def _dependants(stored: StoredRun, leads: Sequence[Lead]) -> dict[str, dict[str, str]]:
    """For each key, those whose relations lead to it, with the relation's name."""
    below: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for lead in leads:
        for key, other in zip(lead.path, lead.path[1:], strict=False):
            below[other][key] = ""
    for name in stored.compiled.runbook.relations:
        for key, others in stored.facts.get(name, SKIPPED).rows.items():
            for other in filter(None, others.split("\n")):
                below[other][key] = name
    return below


def _reached(below: Mapping[str, Mapping[str, str]], origin: str | None) -> set[str]:
    waiting = [origin] if origin else []
    reached = set(waiting)
    for key in waiting:
        waiting += (new := below.get(key, {}).keys() - reached)
        reached |= new
    return reached
