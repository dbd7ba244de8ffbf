"""What a model says that a question means, and how code holds that against the runbooks and their values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from whyset.assistant.intent import Condition, Context, Doubt, Filters, Reading, Route, Scenario, Uncovered, WhyNot
from whyset.assistant.offline.filters import Selection, is_empty, keys_of, selection
from whyset.assistant.offline.parsing import Parse
from whyset.assistant.offline.pieces import lower, tidy
from whyset.assistant.offline.subjects import Subject
from whyset.assistant.offline.windows import UnclearTime
from whyset.assistant.periods import Latest, Period, Same, window_for
from whyset.common.times import Window
from whyset.planner.dimensions import Dimensions


class Place(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    words: str
    values: tuple[str, ...]
    """Each is `dimension=value`."""


class Meaning(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    asks: Literal["why", "since", "ongoing", "compare", "advice", "explain", "other", "unclear"]
    runbooks: tuple[str, ...]
    period: Period
    against: Period | None
    only: tuple[Place, ...]
    without: tuple[Place, ...]
    scenarios: tuple[str, ...]
    not_scenarios: tuple[str, ...]
    conditions: tuple[str, ...]
    question_back: str

    @classmethod
    def of(cls, reading: Reading) -> "Meaning":
        """As a model would give it again, to keep all of it."""

        def places(groups: Sequence[Filters]) -> tuple[Place, ...]:
            listed = [[f"{name}={value}" for name in group for value in group[name]] for group in groups if group]
            return tuple(
                Place(words=" ".join(each.partition("=")[2] for each in own), values=tuple(own)) for own in listed
            )

        scenarios = list(dict.fromkeys(each for own in reading.all for each in own.scenarios))
        return cls(
            asks="why",
            runbooks=tuple(each.runbook for each in reading.all),
            period=Same(kind="same", days_back=0),
            against=None,
            only=places(reading.places or [reading.where]),
            without=places(reading.left_out or [{name: values} for name, values in reading.exclude.items()]),
            scenarios=tuple(each.name for each in scenarios if each.wanted),
            not_scenarios=tuple(each.name for each in scenarios if not each.wanted),
            conditions=tuple(map(str, reading.conditions)),
            question_back="",
        )


class Grounder:
    def __init__(self, text: str, subjects: Sequence[Subject], now: datetime, context: Context) -> None:
        self._text, self._now, self._context = text, now, context
        self._subjects = {each.runbook.name: each for each in subjects}
        self._before = Meaning.of(context.reading) if context.reading else None

    def route(self, meaning: Meaning) -> Route:
        if meaning.asks == "other":
            return Uncovered(wants_figures=True)
        if meaning.asks == "unclear":
            return Doubt("unclear", meaning.question_back[:300])
        if meaning.asks == "explain" and self._context.run:
            return self._why_not(meaning)
        if not (names := list(dict.fromkeys(meaning.runbooks))):
            return Doubt("runbook", choices=list(self._subjects))
        readings = []
        for name in names:
            if isinstance(reading := self._reading(meaning, self._subjects[name]), Doubt):
                return reading
            readings.append(reading)
        return replace(readings[0], also=readings[1:])

    def faults(self, meaning: Meaning) -> Iterator[str]:
        """What the model seems to have made up or passed over, worded for it."""
        if meaning.asks in ("other", "unclear"):
            return
        said, places = lower(tidy(" ".join([*self._context.said, self._text]))), (*meaning.only, *meaning.without)
        kept = (*self._before.only, *self._before.without) if self._before else ()
        old = {value for place in kept for value in place.values}
        for place in places:
            if not (place.values and old.issuperset(place.values)) and not _is_said(place.words, said):
                yield f"The asker did not say “{place.words}”. Copy their words, or leave it out."
        for words in meaning.conditions:
            if not _is_said(words, said) and not (self._before and words in self._before.conditions):
                yield f"The asker did not say “{words}”. Copy their words, or leave it out."
        named = {value.partition("=")[0] for place in places for value in place.values} | {
            value.partition("=")[0] for value in old
        }
        for name in meaning.runbooks[:1]:
            for piece in Parse(tidy(self._text), self._subjects[name]).pieces:
                is_placed = any(piece.text in place.words for place in places)
                if piece.role == "value" and not is_placed and named.isdisjoint(dict(piece.names)):
                    yield f"“{piece.text}” is {'='.join(piece.names[0])}. If it limits the question, add it."

    def _reading(self, meaning: Meaning, subject: Subject) -> Reading | Doubt:
        runbook, earlier = subject.runbook, self._context.reading
        if earlier and meaning.asks == "ongoing" and isinstance(meaning.period, Latest):
            # “Is it still going on now?” is about the keys that alerted then.
            meaning = meaning.model_copy(update={"period": Same(kind="same", days_back=0)})
        try:
            window = window_for(
                meaning.period, runbook, self._now, Window(earlier.start, earlier.end) if earlier else None
            )
            other = meaning.against if meaning.asks == "compare" else None
            against = window_for(other, runbook, self._now, window) if other else None
        except UnclearTime as unclear:
            return Doubt(unclear.reason, self._text)
        if meaning.asks == "compare" and against in (None, window):
            return Doubt("time-unclear", self._text)
        if isinstance(chosen := self._selection(meaning, subject), Doubt):
            return chosen
        scenarios, unused = [], list[str]()
        for names, wanted in ((meaning.scenarios, True), (meaning.not_scenarios, False)):
            kinds = {name: kind for kind, name in sorted(subject.scenarios, reverse=True) if name in names}
            scenarios += [Scenario(kinds[name], name, wanted) for name in names if name in kinds]  # type: ignore[arg-type]
            unused += [name for name in names if name not in kinds]
        return Reading(
            runbook.name,
            window.start.astimezone(runbook.zone),
            window.end.astimezone(runbook.zone),
            chosen.where,
            chosen.exclude,
            scenarios,
            [Condition(each) for each in meaning.conditions],
            has_time=not isinstance(meaning.period, Latest),
            unused=unused,
            spelled=chosen.spelled,
            settled=dict(self._interpreted(meaning, subject)),
            asks="why" if meaning.asks in ("explain", "other", "unclear") else meaning.asks,
            against=against and Window(against.start.astimezone(runbook.zone), against.end.astimezone(runbook.zone)),
            places=chosen.places,
            left_out=chosen.left_out,
        )

    def _selection(self, meaning: Meaning, subject: Subject) -> Selection | Doubt:
        sides: list[list[Filters]] = [[], []]
        for side, places in zip(sides, (meaning.only, meaning.without), strict=True):
            for place in places:
                if isinstance(group := self._filters(place, subject), Doubt):
                    return group
                side.append(group)
        if not (dimensions := subject.dimensions):
            return Selection({}, {}, {})
        chosen = selection(_joined(sides[0], dimensions), sides[1], dimensions, subject.runbook.key)
        if isinstance(chosen, Selection) and is_empty(dimensions, chosen.where, chosen.exclude):
            return Doubt("nothing", ", ".join(place.words for place in (*meaning.only, *meaning.without)))
        return chosen

    def _filters(self, place: Place, subject: Subject) -> Filters | Doubt:
        """Words that the data or the team's aliases spell out need no model."""
        if subject.fault:
            return Doubt("no-data", place.words, [subject.fault])
        spelt = subject.spellings.get(lower(tidy(place.words)), [])
        found = [spelt] if len({name for name, _ in spelt}) == 1 else [_values(each, subject) for each in place.values]
        if not (found and all(found)):
            return Doubt("name", place.words, Parse(place.words, subject).like(place.words))
        group: Filters = {}
        for names in found:
            if len({name for name, _ in names}) > 1:
                return Doubt("dimension", place.words, [" ".join(each) for each in names])
            for name, value in names:
                group[name] = list(dict.fromkeys([*group.get(name, ()), value]))
        return group

    def _interpreted(self, meaning: Meaning, subject: Subject) -> Iterator[tuple[str, str]]:
        """The names that only the model's word stands behind."""
        for place in (*meaning.only, *meaning.without):
            spelt = {
                name for piece in Parse(place.words, subject).pieces if piece.role == "value" for name in piece.names
            }
            if isinstance(group := self._filters(place, subject), dict):
                meant = [(name, value) for name in group for value in group[name]]
                if not spelt.issuperset(meant):
                    yield place.words, " ".join(value for _, value in meant)

    def _why_not(self, meaning: Meaning) -> WhyNot | Doubt:
        known = self._context.keys
        named = [each.rpartition("=")[2] for place in meaning.only for each in (place.words, *place.values)]
        subject = self._subjects.get(self._context.reading.runbook if self._context.reading else "")
        others = subject.dimensions.keys if subject and subject.dimensions else frozenset()
        keys = list(dict.fromkeys(each for each in named if each in known or each in others)) or known
        if len(keys) != 1:
            return Doubt("key", choices=keys[:8])
        causes = subject.compiled.plan.causes if subject else ()
        return WhyNot(keys[0], [each for each in (*meaning.scenarios, *meaning.not_scenarios) if each in causes])


def _is_said(words: str, conversation: str) -> bool:
    return all(each in conversation for each in lower(tidy(words)).split())


def _values(written: str, subject: Subject) -> list[tuple[str, str]]:
    name, _, value = written.partition("=")
    if value in subject.values.get(name, ()):
        return [(name, value)]
    found = subject.spellings.get(lower(tidy(value or name)), [])
    return [each for each in found if each[0] == name] or found


def _joined(groups: list[Filters], dimensions: Dimensions) -> list[Filters]:
    """One filter, if that gives the same keys, or if the places are parts of one, as a province and a carrier."""
    whole: Filters = {}
    for name, values in (each for group in groups for each in group.items()):
        whole[name] = list(dict.fromkeys([*whole.get(name, ()), *values]))
    if len(groups) < 2 or not (keys := keys_of(dimensions, whole)):
        return groups
    apart = frozenset().union(*(keys_of(dimensions, group) for group in groups))
    return [whole] if keys == apart or all(len(group) == 1 for group in groups) else groups
