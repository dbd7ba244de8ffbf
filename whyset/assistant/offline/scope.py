"""The window and the filters of a question, alone and as a follow-up."""

from dataclasses import replace
from datetime import datetime

from whyset.assistant.intent import Doubt, Filters, Reading
from whyset.assistant.offline.filters import Selection, is_empty, keys_of, select
from whyset.assistant.offline.parsing import Parse
from whyset.assistant.offline.pieces import Piece, lower
from whyset.assistant.offline.subjects import Subject
from whyset.assistant.offline.windows import UnclearTime, window_of
from whyset.assistant.offline.wording import WHOLE
from whyset.common.times import Window
from whyset.planner.dimensions import Dimensions


def scope_of(parse: Parse, now: datetime, earlier: Reading | None = None) -> Reading | Doubt:
    """`earlier` is what “the same time” refers to."""
    subject, runbook = parse.subject, parse.subject.runbook
    try:
        window = _window(parse, now, earlier)
    except UnclearTime as unclear:
        return parse.time_doubt(unclear.reason)
    chosen: Selection | Doubt = Selection({}, {}, {})
    if subject.dimensions:
        chosen = select(parse.text, parse.pieces, parse.negated, subject.dimensions, runbook.key)
    if isinstance(chosen, Doubt):
        return chosen
    start, end = (each.astimezone(runbook.zone) for each in (window.start, window.end))
    return Reading(
        runbook.name, start, end, chosen.where, chosen.exclude, has_time=bool(parse.times), spelled=chosen.spelled
    )


def in_context(reading: Reading, earlier: Reading | None, parse: Parse) -> Reading | Doubt:
    subject = parse.subject
    if earlier and reading.where and parse.has("also"):
        # “Add Japan too” widens the earlier filter, where “and Japan?” replaces it.
        if reading.where.keys() - earlier.where.keys():
            return Doubt("addition", ", ".join(each.text for each in parse.pieces if each.role == "value"))
        where = {name: [*dict.fromkeys([*earlier.where[name], *values])] for name, values in reading.where.items()}
        reading = replace(reading, where=where, spelled={})
    if earlier:
        own, reading = reading, _following(earlier, reading, subject)
        widening = [each.text for each in parse.pieces if _may_widen(each, own)]
        if widening and (reading.where, reading.exclude) != (own.where, own.exclude):
            return Doubt("addition", ", ".join(widening))
    if subject.dimensions and is_empty(subject.dimensions, reading.where, reading.exclude):
        values = (value for each in (reading.where, reading.exclude) for values in each.values() for value in values)
        return Doubt("nothing", ", ".join(dict.fromkeys(values)))
    return reading


def _may_widen(piece: Piece, own: Reading) -> bool:
    is_bare_dimension = piece.role == "dimension" and not (own.where or own.exclude)
    return is_bare_dimension or lower(piece.text) in WHOLE


def _window(parse: Parse, now: datetime, earlier: Reading | None) -> Window:
    runbook = parse.subject.runbook
    others = [each for each in parse.times if each.kind != "same"]
    if not earlier or others == parse.times:
        return window_of(parse.times, now, runbook.zone, runbook.window, runbook.delay)
    start, end = (each.astimezone(runbook.zone) for each in (earlier.start, earlier.end))
    if not others:
        return Window(start, end)
    if any(each.kind not in ("day", "date", "weekday") for each in others):
        raise UnclearTime()
    day = window_of(others, now, runbook.zone, runbook.window, runbook.delay).start.astimezone(runbook.zone)
    # Of a window from yesterday, “the same time yesterday” may as well mean the day before.
    if not (shift := day.date() - start.date()):
        raise UnclearTime()
    if end + shift > now - runbook.delay:
        raise UnclearTime("time-future")
    return Window(start + shift, end + shift)


def _lies_within(dimensions: Dimensions, old: Filters, new: Filters) -> bool:
    """As a province does in its region: “and the region?” asks about more."""
    return any(keys_of(dimensions, old) < keys_of(dimensions, {name: values}) for name, values in new.items())


def _following(earlier: Reading, new: Reading, subject: Subject) -> Reading:
    """An earlier filter gives way where it would leave nothing: “and Japan?” after a question on Europe."""
    where, exclude, spelled = dict(new.where), dict(new.exclude), dict(new.spelled)
    unused = list(new.unused)
    for side, kept, old in (("where", where, earlier.where), ("exclude", exclude, earlier.exclude)):
        for name, values in old.items():
            if not (subject.dimensions and set(values) <= set(subject.values.get(name, ()))):
                unused.append(f"{name} = {'/'.join(values)}")
            elif side == "where" and _lies_within(subject.dimensions, {name: values}, new.where):
                continue
            elif side == "exclude" or name not in kept:
                trial = kept | {name: list(dict.fromkeys([*values, *kept.get(name, ())]))}
                if not is_empty(subject.dimensions, *((trial, exclude) if side == "where" else (where, trial))):
                    kept.update(trial)
                    spelled.pop(side, None)
        if kept == old and side in earlier.spelled:
            spelled[side] = earlier.spelled[side]
    inherited = [each for each in earlier.scenarios if all(each.name != other.name for other in new.scenarios)]
    inherited = [each for each in inherited if not (each.wanted and any(other.wanted for other in new.scenarios))]
    unused += [str(each) for each in inherited if (each.kind, each.name) not in subject.scenarios]
    timed = new if new.has_time else earlier
    return replace(
        new,
        start=timed.start.astimezone(subject.runbook.zone),
        end=timed.end.astimezone(subject.runbook.zone),
        has_time=True,
        where=where,
        exclude=exclude,
        scenarios=[*(each for each in inherited if (each.kind, each.name) in subject.scenarios), *new.scenarios],
        conditions=new.conditions or earlier.conditions,
        unused=unused,
        spelled=spelled,
    )
