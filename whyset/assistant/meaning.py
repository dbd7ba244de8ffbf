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

    asks: Literal["why", "since", "ongoing", "compare", "advice", "before", "explain", "other", "unclear"]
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
        kept = (*self._before.only, *self._before.without) if self._before else ()
        self._old_values = {value for place in kept for value in place.values}

    def route(self, meaning: Meaning) -> Route:
        if meaning.asks == "other":
            return Uncovered()
        if meaning.asks == "unclear":
            return Doubt("unclear", meaning.question_back[:300])
        if made_up := self.made_up(meaning):
            return Doubt("made-up", ", ".join(made_up)[:200])
        if meaning.asks == "explain" and self._context.run:
            return self._why_not(meaning)
        if not (names := list(dict.fromkeys(meaning.runbooks))):
            return Doubt("runbook", choices=list(self._subjects))
        # “At 8” is one moment, whichever zones the runbooks are in.
        readings, zone = [], self._subjects[names[0]].runbook.timezone
        for name in names:
            if isinstance(reading := self._reading(meaning, self._subjects[name], zone), Doubt):
                return reading
            readings.append(reading)
        return replace(readings[0], also=readings[1:])

    def made_up(self, meaning: Meaning) -> list[str]:
        """Its words that the asker did not say."""
        said = lower(tidy(" ".join([*self._context.said, self._text])))
        # A place is the asker's if its words are, or if the question spells all its values.
        spelt = {
            "=".join(name)
            for each in self._subjects.values()
            for piece in Parse(tidy(self._text), each).pieces
            for name in piece.names
        }
        words = [
            each.words for each in self._new_places(meaning) if not (each.values and spelt.issuperset(each.values))
        ]
        words += [each for each in meaning.conditions if not (self._before and each in self._before.conditions)]
        return [each for each in words if not _is_said(each, said) and meaning.asks not in ("other", "unclear")]

    def passed_over(self, meaning: Meaning) -> dict[str, str]:
        """Values in the question, of dimensions that the reading has nothing of."""
        places = (*meaning.only, *meaning.without)
        if meaning.asks in ("other", "unclear") or not meaning.runbooks or not all(each.values for each in places):
            return {}
        subject = self._subjects[meaning.runbooks[0]]
        named = {name for place in places for value in place.values for name, _ in _values(value, subject)}
        pieces = [each for each in Parse(tidy(self._text), subject).pieces if each.role == "value"]
        found = {each.text: "=".join(each.names[0]) for each in pieces if named.isdisjoint(dict(each.names))}
        return {words: value for words, value in found.items() if value not in self._old_values}

    def _new_places(self, meaning: Meaning) -> list[Place]:
        places = (*meaning.only, *meaning.without)
        return [place for place in places if not (place.values and self._old_values.issuperset(place.values))]

    def _reading(self, meaning: Meaning, subject: Subject, zone: str) -> Reading | Doubt:
        runbook, earlier = subject.runbook.model_copy(update={"timezone": zone}), self._context.reading
        if earlier and meaning.asks in ("ongoing", "before") and isinstance(meaning.period, Latest):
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
        scenarios, unused = [], list(self.passed_over(meaning))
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
        keys = list(dict.fromkeys(each for each in named if each in known or each in others))
        keys = keys or ([] if self._new_places(meaning) else known)
        if len(keys) != 1:
            return Doubt("key", choices=(keys or known)[:8])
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
