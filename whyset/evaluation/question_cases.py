"""Cases of the kind `question`: a question, and the intent that it should be read as."""

from functools import cache
from pathlib import Path
from typing import Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, TypeAdapter, model_validator

from whyset.assistant.intent import Asks, Context, Doubt, Filters, Intent, Reading, Route, Uncovered
from whyset.assistant.offline.subjects import Subject
from whyset.assistant.reader import after, read_by_model, read_offline
from whyset.common.errors import InputError, did_you_mean
from whyset.common.numbers import numbers_in
from whyset.common.serial import to_json
from whyset.common.steps import Journal
from whyset.evaluation.case import Case, Score
from whyset.llm.asker import Asker
from whyset.llm.client import ModelClient
from whyset.llm.records import InvalidReply
from whyset.planner.dimensions import Dimensions
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook

_NETWORKS = Path(__file__).parent / "cases" / "networks"


class Network(BaseModel):
    """Runbooks, and what their `dimensions` queries would give."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    runbooks: list[str] = Field(min_length=1)
    dimensions: list[list[str]] = []
    """The names of the columns, then the rows."""

    def subjects(self) -> list[Subject]:
        if len({len(row) for row in self.dimensions}) > 1:
            raise InputError("Each row of the dimensions needs a value for each column.")
        compiled = [compile_runbook(parse_runbook(text)) for text in self.runbooks]
        names, *rows = self.dimensions or [[]]
        return [Subject(each, Dimensions(each.runbook.key, names, rows) if rows else None) for each in compiled]


class Expected(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    runbook: str
    start: AwareDatetime
    end: AwareDatetime
    where: Filters = {}
    exclude: Filters = {}
    scenarios: list[str] = []
    conditions: list[str] = []
    asks: Asks = "why"
    also: list[str] = []
    against: tuple[AwareDatetime, AwareDatetime] | None = None


class QuestionCase(Case):
    text: str
    now: AwareDatetime
    network: Network | str
    """Or the name of one that ships with whyset."""
    after: str | list[str] | None = None
    """The questions before, for a follow-up."""
    expect: Expected | Literal["ask-back", "open"]

    @model_validator(mode="after")
    def _network_compiles(self) -> Self:
        try:
            self._subjects()
        except InputError as error:
            raise ValueError(f"network: {error}") from None
        return self

    async def score(self, model: ModelClient | None) -> Score:
        """With no model, the reader that needs none is scored."""
        subjects, context = self._subjects(), Context()
        for text in [*([self.after] if isinstance(self.after, str) else self.after or ()), self.text]:
            try:
                if model:
                    outcome = await read_by_model(text, subjects, self.now, context, Asker(Journal(), client=model))
                else:
                    outcome = read_offline(text, subjects, self.now, context)
            except InvalidReply as stop:
                outcome = Doubt("unclear", str(stop))
            context = after(context, text, outcome)
        return self._judge(outcome)

    def _judge(self, outcome: Route) -> Score:
        if not isinstance(outcome, Reading):
            is_right = self.expect == "ask-back" or (self.expect == "open" and isinstance(outcome, Uncovered))
            return Score("right" if is_right else "refused", repr(outcome), "" if is_right else repr(outcome))
        answer = to_json(outcome.intent)
        if isinstance(self.expect, str):
            return Score("wrong", answer, "It should not have gone to a runbook.")
        wanted, found = _comparable(self.expect), _comparable(outcome.intent)
        differing = [f"{name} is {found[name]}, not {wanted[name]}." for name in wanted if wanted[name] != found[name]]
        return Score("wrong" if differing else "right", answer, " ".join(differing))

    def _subjects(self) -> list[Subject]:
        return _shipped(self.network) if isinstance(self.network, str) else self.network.subjects()


@cache
def _shipped(name: str) -> list[Subject]:
    known = {path.stem: path for path in _NETWORKS.glob("*.json")}
    if name not in known:
        raise InputError(f"No network is named {name}. {did_you_mean(name, known)}")
    return TypeAdapter(Network).validate_json(known[name].read_bytes()).subjects()


def _comparable(intent: Intent | Expected) -> dict[str, object]:
    """A condition's words may be cut in several ways, so only its numbers count."""
    return {
        "asks": intent.asks,
        "runbooks": sorted([intent.runbook, *intent.also]),
        "start": intent.start,
        "end": intent.end,
        "against": intent.against,
        "where": {name: sorted(values) for name, values in intent.where.items()},
        "exclude": {name: sorted(values) for name, values in intent.exclude.items()},
        "scenarios": sorted(intent.scenarios),
        "conditions": sorted((each.startswith("not "), numbers_in(each)) for each in intent.conditions),
    }
