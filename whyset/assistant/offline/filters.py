"""From the values that a question names to `where` and `exclude`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from whyset.assistant.intent import Doubt, Filters
from whyset.assistant.offline.pieces import Piece
from whyset.planner.dimensions import Dimensions


@dataclass(frozen=True)
class Selection:
    where: Filters
    exclude: Filters
    spelled: dict[str, str]
    places: list[Filters] = field(default_factory=list)
    left_out: list[Filters] = field(default_factory=list)


def keys_of(dimensions: Dimensions, filters: Filters) -> frozenset[str]:
    return dimensions.keys.intersection(*(dimensions.matching(name, values) for name, values in filters.items()))


def select(
    text: str, pieces: Sequence[Piece], negated: Mapping[Piece, Piece], dimensions: Dimensions, key: str
) -> Selection | Doubt:
    groups: dict[bool, list[Filters]] = {True: [], False: []}
    last: dict[bool, tuple[int, str]] = {}
    for index, piece in enumerate(pieces):
        if piece.role != "value":
            continue
        if isinstance(named := _dimension_of(text, pieces, index, dimensions), Doubt):
            return named
        name, values = named
        if piece in negated and _is_corrected(name, negated[piece], pieces[index:], negated):
            continue
        side = groups[wanted := piece not in negated]
        since, previous = last.get(wanted, (0, ""))
        between = {each.role for each in pieces[since:index]}
        if not side or _starts_group(side[-1], previous, name, values, between, wanted, dimensions):
            side.append({})
        side[-1][name] = list(dict.fromkeys([*side[-1].get(name, ()), *values]))
        last[wanted] = index, name
    return selection(groups[True], groups[False], dimensions, key)


def selection(places: list[Filters], left_out: list[Filters], dimensions: Dimensions, key: str) -> Selection | Doubt:
    """“福建移动和广东电信” is two pairs and not four, which only a list of keys can say."""
    key = key if key in dimensions.names else dimensions.names[0]
    spelled = {}
    for group in (*places, *left_out):
        if not keys_of(dimensions, group):
            return Doubt("nothing", _said([group]))
    where = places[0] if places else {}
    if len(places) > 1:
        where = {key: sorted(frozenset().union(*(keys_of(dimensions, group) for group in places)))}
        spelled["where"] = _said(places)
    exclude: Filters = {}
    for group in left_out:
        if len(group) > 1:
            group, spelled["exclude"] = {key: sorted(keys_of(dimensions, group))}, _said(left_out)
        for name, values in group.items():
            exclude[name] = list(dict.fromkeys([*exclude.get(name, ()), *values]))
    return Selection(where, exclude, spelled, places * ("where" in spelled), left_out * ("exclude" in spelled))


def is_empty(dimensions: Dimensions, where: Filters, exclude: Filters) -> bool:
    return not keys_of(dimensions, where).difference(*(dimensions.matching(*each) for each in exclude.items()))


def _is_corrected(name: str, negation: Piece, rest: Sequence[Piece], negated: Mapping[Piece, Piece]) -> bool:
    """“不是电信，是联通” and “Osaka is fine, but Tokyo …” ask about the second name, and need no exclusion."""
    others = (each for each in rest if each.role == "value" and each not in negated)
    return (negation.role == "fine" or negation.text in ("不是", "not")) and any(
        each.names[0][0] == name for each in others
    )


def _starts_group(
    group: Filters, previous: str, name: str, values: list[str], between: set[str], wanted: bool, dimensions: Dimensions
) -> bool:
    if name == previous:
        return False
    if not wanted:
        return name in group or bool(between & {"and", "or", "comma", "not", "non"})
    if name in group or "or" in between:
        return True
    # “Europe and Japan” adds up, where “in Europe and on Lumen” narrows.
    so_far, these = keys_of(dimensions, group), dimensions.matching(name, values)
    return "and" in between and (not so_far & these or "in" not in between)


def _dimension_of(
    text: str, pieces: Sequence[Piece], index: int, dimensions: Dimensions
) -> tuple[str, list[str]] | Doubt:
    piece = pieces[index]
    options: Filters = {}
    for name, value in piece.names:
        options.setdefault(name, []).append(value)
    if len(options) > 1:
        near = sorted(pieces[max(0, index - 2) : index + 2], key=lambda each: abs(each.start - piece.start))
        hints = [each.names[0][0] for each in near if each.role in ("dimension", "thing") and each.names]
        if hint := next((name for name in hints if name in options), None):
            return hint, options[hint]
        if len({dimensions.matching(*each) for each in options.items()}) > 1:
            choices = [f"{name} {values[0]}" for name, values in options.items()]
            return Doubt("dimension", piece.text, choices, (text[: piece.start], text[piece.end :]))
    return next(iter(options.items()))


def _said(groups: Sequence[Filters]) -> str:
    return "; ".join(" + ".join("/".join(values) for values in group.values()) for group in groups)
