"""The outcome of a diagnosis. Its fields are the public JSON."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from whyset.i18n import Language
from whyset.rules.facts import FactState

Status = Literal["normal", "diagnosed", "partial", "failed"]
LeadKind = Literal["origin", "signal", "shared", "slice"]
SILENCE = "(no rows)"
"""Stands as the signal of a key that has stopped reporting."""


@dataclass(slots=True)
class Evidence:
    """One rule that fired for a key. Each tag's SQL is in `Result.tags`."""

    cause: str
    step: str
    line: int
    rule: str
    rows: dict[str, str]
    """The rule's tags that hold the key, with their details."""
    absent: list[str]
    """The rule's tags that do not hold the key."""
    sentence: str | None = None
    """The operator's prose, where a model wrote the rule from it."""
    figures: tuple[str, ...] = ()
    """The numbers that the rule compared, such as `Loss.pct 7.2 > 5`."""
    culprit: dict[str, str] | None = None
    """What the cause declares as its culprit, as far as the facts tell."""


@dataclass(frozen=True)
class Correction:
    """A person's word, which stands beside a computed verdict and never replaces it."""

    causes: list[str]
    actor: str
    at: datetime
    note: str = ""


@dataclass(slots=True)
class Verdict:
    causes: list[str] = field(default_factory=list)
    possible: list[str] = field(default_factory=list)
    """Causes that hinge on an unknown tag."""
    unexplained: bool = True
    evidence: list[Evidence] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    """The tags to blame for `possible`; and the main tag, if it lacks some of the key's rows."""
    detail: str = ""
    """The key's detail in the main tag."""
    impact: float | None = None
    provisional: bool = False
    """It rests on a rule or SQL that a model wrote and no person has approved."""
    parts: dict[str, str] | None = None
    """For a key of several columns, the value of each."""
    windows: tuple[datetime, ...] = ()
    """In a search, the starts of the windows that its evidence comes from. The worst is first."""
    correction: Correction | None = None


@dataclass
class CauseGroup:
    keys: list[str] = field(default_factory=list)
    possible: list[str] = field(default_factory=list)
    catch_all: bool = False
    owner: str | None = None
    action: str | None = None
    impact: float | None = None


@dataclass
class TagSummary:
    state: FactState
    keys: int | None = None
    """How many of the main tag's keys it holds."""
    reason: str = ""
    sql: str | None = None
    needs_sql: bool = False
    """It is unknown because it has no SQL, or its SQL is wrong."""
    provisional: bool = False
    """A model wrote its SQL, and no person has approved that."""


@dataclass(frozen=True)
class Difference:
    """One way in which a grouping departs from what the rules give."""

    kind: Literal["missing", "extra", "misplaced", "unproven", "key", "order", "state", "set", "invariant", "incident"]
    key: str | None
    cause: str | None
    message: str


@dataclass
class Check:
    ok: bool = False
    problems: list[Difference] = field(default_factory=list)


@dataclass
class Usage:
    model_calls: int = 0
    queries: int = 0
    seconds: float = 0.0
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass
class Proposal:
    """A model's try at the grouping. The verdicts are the computed ones, whatever it says."""

    wrong_keys: int
    differences: list[Difference] = field(default_factory=list)


@dataclass(frozen=True)
class Lead:
    """A statistical hint for keys that are left to a person. It is no verdict, and no checker confirms it."""

    kind: LeadKind
    """The key where it began; a signal or values that set the keys apart from healthy ones; a slice of the metric."""
    where: dict[str, str]
    keys: list[str]
    left_total: int
    """How many keys are left in all."""
    healthy: int | None = None
    """How many of `healthy_total` healthy keys have the shared values, or the change, too."""
    healthy_total: int | None = None
    p_value: float | None = None
    metric: str = ""
    actual: float | None = None
    expected: float | None = None
    share: float | None = None
    """Of the change that no rule explains."""
    ratio: bool = False
    key: str | None = None
    """The origin, which need not alert."""
    signal: str = ""
    since: datetime | None = None
    path: list[str] = field(default_factory=list)
    """Along the relations, from one of `keys` to the origin."""
    score: float | None = None
    """The size of the signal's change, against how far it usually moves."""
    strength: Literal["weak", "clear", "strong"] | None = None
    runner_up: bool = False
    """It stands behind an origin that explains the same keys better."""

    @property
    def is_upstream(self) -> bool:
        """A firm origin that relations lead to from another key."""
        return len(self.path) > 1 and self.strength != "weak"


@dataclass(frozen=True)
class Hypothesis:
    """A model's idea about the keys that are left, and what a query made of it."""

    text: str
    outcome: Literal["held", "ruled out", "open"]
    finding: str
    """What the rows show, with each number found in them by code. Or why it is still open."""
    sql: str = ""
    columns: list[str] = field(default_factory=list)
    rows: list[list[Any]] = field(default_factory=list)
    """Those that the finding cites."""
    total_rows: int | None = None


@dataclass
class Investigation:
    start: datetime
    end: datetime
    keys: list[str]
    """Those that the queries were given."""
    hypotheses: list[Hypothesis] = field(default_factory=list)
    stopped: str = ""
    """Why it ended early."""


@dataclass
class Incident:
    """What a person would put on one ticket: one cause and one culprit."""

    cause: str | None
    """None for keys that got no cause."""
    culprit: dict[str, str]
    keys: list[str]
    """Worst first."""
    start: datetime | None = None
    end: datetime | None = None
    impact: float | None = None
    owner: str | None = None
    action: str | None = None
    unexplained: bool = False
    lead: dict[str, str] = field(default_factory=dict)
    """What its unexplained keys have in common. It is a hint, and no culprit."""


@dataclass
class Blank:
    """A stretch of a searched period in which something may have alerted unseen."""

    start: datetime
    end: datetime
    reason: str
    keys: list[str] = field(default_factory=list)
    """Empty if it holds for every key."""


@dataclass
class Search:
    window_seconds: float
    windows: int = 0
    alerting: int = 0
    unknown: int = 0
    """How many windows lie in `gaps`."""
    gaps: list[Blank] = field(default_factory=list)


@dataclass
class Result:
    status: Status
    message: str = ""
    """What a stop rule reports, or why the run failed."""
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    """Worst impact first. JSON promises no order, so its readers sort by `impact`."""
    causes: dict[str, CauseGroup] = field(default_factory=dict)
    sets: dict[str, list[str]] = field(default_factory=dict)
    undecided: dict[str, list[str]] = field(default_factory=dict)
    """For each set that hinges on an unknown tag, the keys that may be in it."""
    tags: dict[str, TagSummary] = field(default_factory=dict)
    check: Check = field(default_factory=Check)
    usage: Usage = field(default_factory=Usage)
    warnings: list[str] = field(default_factory=list)
    draft: bool = False
    """The run used rules or SQL that a model wrote and no person has approved."""
    run: str | None = None
    runbook: str = ""
    version: str = ""
    key: str = "key"
    language: Language = "en"
    impact_unit: str = ""
    start: datetime | None = None
    end: datetime | None = None
    where: dict[str, list[str]] = field(default_factory=dict)
    exclude: dict[str, list[str]] = field(default_factory=dict)
    draft_version: str | None = None
    """The version to review, if `draft`."""
    draft_lines: list[int] = field(default_factory=list)
    """The lines of prose that a model read as rules, where no person has approved that."""
    proposals: list[Proposal] = field(default_factory=list)
    summary: str = ""
    """Written by a model."""
    not_reproduced: list[str] = field(default_factory=list)
    """Keys that alerted but are not in the main tag. For alerts that name no key, the alerts' names."""
    leads: list[Lead] = field(default_factory=list)
    main: str = ""
    """The tag whose keys get verdicts."""
    variant: str | None = None
    """Whose own prompt gave the rules, in place of the runbook's."""
    no_data: dict[str, str] = field(default_factory=dict)
    """Keys whose rows are missing from the main tag's tables, with the gaps. Whether they alert is not known."""
    params: dict[str, int | float | str] = field(default_factory=dict)
    """The value that each of the runbook's parameters had."""
    key_parts: list[str] = field(default_factory=list)
    """For a key of several columns, their names."""
    incidents: list[Incident] = field(default_factory=list)
    """Worst first. At any one time, each cause of each key is in just one."""
    search: Search | None = None
    """For a period that is longer than one window."""
    investigation: Investigation | None = None

    @property
    def ok(self) -> bool:
        """Complete, and confirmed by the checker."""
        return self.status in ("normal", "diagnosed") and self.check.ok
