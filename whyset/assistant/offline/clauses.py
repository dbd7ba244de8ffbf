"""Joins a question's pieces into larger ones, and finds which of them are negated."""

import re
from collections.abc import Sequence
from dataclasses import replace

from whyset.assistant.offline.pieces import HAN, Piece, lower
from whyset.assistant.offline.subjects import Subject
from whyset.assistant.offline.wording import DIRECTIONS

_NUMBER = r"(?:\d+(?:\.\d+)?|(?:百分之)?[一二两三四五六七八九十百千万]+|half|一半)"
_UNIT = r"(?: ?(?:%|percent|[kmgt]?bps|[kmgt]b?\b|ms\b|s\b|seconds?|minutes?|毫秒|秒|分钟|成|倍|个|台|次))?"
_THRESHOLD = re.compile(
    r"(?:\b(?:above|below|over|under|exceed\w*|beyond|at least|at most"
    r"|(?:more|less|greater|fewer|higher|lower) than|by)"
    rf"|[<>≥≤]=?|不?(?:超过|超出|大于|小于|高于|低于|多于|少于)(?:等于)?了?|不足|不到|至少|达到) ?{_NUMBER}{_UNIT}"
    r"(?!\d*xx)"
    rf"|{_NUMBER}{_UNIT} ?(?:以上|以下|or more|or less|or higher|or above)"
)
TARGETS = ("value", "scenario", "condition")
_ENDS_CLAUSE = ("comma", "stop", "when", "why", "only", "not", "aside")


def thresholds(text: str, taken: Sequence[Piece]) -> list[Piece]:
    """Such as “above 5%”, outside the pieces that are taken."""
    found = (Piece("threshold", *each.span()) for each in _THRESHOLD.finditer(lower(text)))
    return [each for each in found if not any(each.start < other.end and other.start < each.end for other in taken)]


def is_foreign(piece: Piece, subject: Subject) -> bool:
    if piece.role == "topic" and not subject.has_topic:
        return False
    known = subject.terms | subject.detail_terms | DIRECTIONS
    return piece.role == "unknown" or (piece.role == "topic" and not piece.terms <= known)


def with_conditions(text: str, pieces: list[Piece], subject: Subject) -> list[Piece]:
    """A threshold with what it measures, or a “where …” with words of its own, becomes one piece."""
    pieces = list(pieces)

    def join(first: int, last: int) -> None:
        start, end = pieces[first].start, pieces[last].end
        pieces[first : last + 1] = [Piece("condition", start, end, text[start:end])]

    for threshold in [each for each in pieces if each.role == "threshold"]:
        first = last = pieces.index(threshold)
        while first and not _opens_condition(pieces[first - 1]):
            first -= 1
        while last + 1 < len(pieces) and _is_measure(pieces[last + 1], subject) and threshold.text.isascii():
            last += 1
        while first < last and pieces[first].role in ("plain", "thing") and pieces[first].text.isascii():
            first += 1
        join(first, last)
    for opener in [each for each in pieces if each.role == "where"]:
        if opener not in pieces:
            continue
        first = last = pieces.index(opener) + 1
        while last < len(pieces) and pieces[last].role not in ("comma", "stop", "when", "why", "value", "condition"):
            last += 1
        is_open_ended = last == len(pieces) or pieces[last].role != "value" or pieces[last - 1].role == "in"
        while last > first and pieces[last - 1].role in ("in", "plain", "and"):
            last -= 1
        if first > 1 and is_open_ended and any(is_foreign(each, subject) for each in pieces[first:last]):
            names_place = any(each.role in ("in", "dimension") for each in pieces[first:last])
            if not names_place:
                join(first, last - 1)
    return pieces


def _opens_condition(piece: Piece) -> bool:
    return piece.role in (*_ENDS_CLAUSE, "value", "condition", "where", "and", "or", "of") or piece.text.lower() in (
        "with",
        "for",
    )


def _is_measure(piece: Piece, subject: Subject) -> bool:
    return piece.role == "scenario" or is_foreign(piece, subject)


def with_scenarios(text: str, pieces: list[Piece], subject: Subject) -> list[Piece]:
    """Part of a scenario's name counts where the question points at it: “leaving out …”, “caused by …”."""
    joined: list[Piece] = []
    index = 0
    while index < len(pieces):
        end = index
        while end < len(pieces) and (pieces[end].role in ("unknown", "scenario") or is_foreign(pieces[end], subject)):
            end += 1
        run = pieces[index:end]
        before = [each.role for each in joined if each.role not in ("plain", "in", "thing", "and", "or", "scenario")]
        after = [each.role for each in pieces[end:] if each.role not in ("plain", "trouble", "thing", "of")]
        is_cued = before[-1:] in (["not"], ["non"], ["only"], ["because"]) or after[:1] in (["causing"], ["aside"])
        if run and is_cued and any(each.role != "scenario" for each in run):
            words = text[run[0].start : run[-1].end]
            names = subject.scenarios_like(words)
            tags = [name for name in names if name[0] == "tag"]
            if len(chosen := tags or names) == 1:
                run = [Piece("scenario", run[0].start, run[-1].end, words, names=tuple(chosen))]
        joined += run or [pieces[index]]
        index = max(end, index + 1)
    return joined


def negations(pieces: Sequence[Piece]) -> tuple[dict[Piece, Piece], list[Piece]]:
    """Each negated piece with its negation, and the negations that govern nothing."""
    negated: dict[Piece, Piece] = {}
    idle = []
    for index, piece in enumerate(pieces):
        if piece.role == "fine" and any(each.role == "value" for each in pieces[index:]):
            # “Osaka is fine, but Tokyo …”. With no other name, it is itself what is asked.
            negated |= dict.fromkeys(_preceding(pieces, index), piece)
        if piece.role not in ("not", "non", "aside"):
            continue
        if piece.role == "aside":
            if any(each in negated for each in _preceding(pieces, index)):
                continue
            governed = _preceding(pieces, index)
        else:
            has_where = any(each.role == "value" and each not in negated for each in pieces[:index])
            governed = _following(pieces, index, has_where)
            rest = [each.role for each in pieces[index + 1 :] if each.role not in ("plain", "again", "why")]
            if not governed and HAN.match(piece.text) and rest[:1] in ([], ["comma"], ["stop"]):
                governed = _preceding(pieces, index)
        negated |= dict.fromkeys(governed, piece)
        if not governed:
            idle.append(piece)
    return negated, idle


def _following(pieces: Sequence[Piece], index: int, has_where: bool) -> list[Piece]:
    governed: list[Piece] = []
    for at in range(index + 1, len(pieces)):
        piece, rest = pieces[at], pieces[at + 1 :]
        if piece.role in TARGETS:
            is_listed = pieces[at - 1].role in ("and", "or", "comma")
            if governed and not is_listed and (pieces[index].role == "non" or piece.role != governed[-1].role):
                break
            governed.append(piece)
        elif piece.role == "comma" and governed:
            if not _goes_on(governed[-1], rest):
                break
        elif piece.role == "in" and governed:
            if not has_where and pieces[at - 1].role not in ("and", "or"):
                break
        elif piece.text == ":" and not governed:
            continue
        elif piece.role in (*_ENDS_CLAUSE, "topic", "non", "unknown") or piece.text in ("but", "但", "但是"):
            break
    return governed


def _goes_on(last: Piece, rest: Sequence[Piece]) -> bool:
    """Whether a comma is inside a list: “except Spain, France and Italy”, but not “除了福建，广东为什么掉量”."""
    ahead = [each for each in rest if each.role not in ("and", "or") and each.text.lower() != "the"]
    if not ahead or ahead[0].role != last.role:
        return False
    clause = next((ahead[:at] for at, each in enumerate(ahead) if each.role in ("comma", "stop")), ahead)
    return not any(each.role in ("topic", "why", "again") for each in clause)


def _preceding(pieces: Sequence[Piece], index: int) -> list[Piece]:
    """“福建、广东除外”. In a clause of its own all that it names, else the last list of one kind."""
    governed: list[Piece] = []
    for piece in reversed(pieces[:index]):
        if piece.role in TARGETS:
            governed.append(piece)
        elif piece.role == "comma":
            return governed
        elif piece.role not in ("and", "or", "of", "plain", "thing", "dimension"):
            break
    kinds = [(each.role, each.names[0][0] if each.names else "") for each in governed]
    return governed[: next((at for at, kind in enumerate(kinds) if kind != kinds[0]), len(kinds))]


def with_exceptions(pieces: list[Piece]) -> list[Piece]:
    """The “but” of “everyone but Cogent” and “all carriers but Cogent” is a negation."""
    marked = list(pieces)
    for index, piece in enumerate(pieces):
        before = [lower(each.text) for each in pieces[max(0, index - 3) : index]]
        is_before_a_name = any(each.role in TARGETS for each in pieces[index + 1 : index + 3])
        if lower(piece.text) == "but" and is_before_a_name and any(re.match("every|all$|any", each) for each in before):
            marked[index] = replace(piece, role="not")
    return marked


def with_runs_joined(text: str, pieces: list[Piece]) -> list[Piece]:
    """Neighbouring unknown words are one name, also across a hyphen or a dot with no space."""
    joined: list[Piece] = []
    for piece in pieces:
        if piece.role == "unknown":
            start, end = piece.start, piece.end
            if text[start].isascii() and (left := re.search(r"(?:[A-Za-z0-9]+[-._])+$", text[:start])):
                start = left.start() + 4 * lower(left[0]).startswith("non-")
            if text[end - 1].isascii() and (right := re.match(r"(?:[-._][A-Za-z0-9]+)+", text[end:])):
                end += right.end()
            while joined and (joined[-1].end > start or joined[-1].role == "unknown"):
                start = min(start, joined.pop().start)
            piece = replace(piece, start=start, end=end, text=text[start:end])
        if not joined or piece.end > joined[-1].end:
            joined.append(piece)
    return joined
