"""Cuts a question into pieces, so that each character is in exactly one and none can go unnoticed."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from whyset.assistant.offline import chatter, wording
from whyset.i18n import Language

HAN = re.compile(r"[\u3400-\u9fff]")
_INFLECTED = ("topic", "thing", "dimension", "unit", "plain", "rank", "also")
_LONGEST_NAME = 80
_LONGEST_WORDING = 24


@dataclass(frozen=True)
class Piece:
    role: str
    """One of `wording.ROLES`, or topic, value, dimension, scenario, runbook, when, condition or unknown."""
    start: int = 0
    end: int = 0
    text: str = ""
    terms: frozenset[str] = frozenset()
    """What it means, for a topic."""
    names: tuple[tuple[str, str], ...] = ()
    """What it may name: (dimension, value), or (kind, scenario)."""
    is_chatter: bool = False


Lookup = Callable[[str, int, int], Piece | None]


def tidy(text: str) -> str:
    """Full-width forms as ASCII, single spaces, and no invisible characters."""
    folded = unicodedata.normalize("NFKC", text).replace("’", "'")
    return " ".join("".join(each for each in folded if unicodedata.category(each) != "Cf").split())


def lower(text: str) -> str:
    """Of the same length, so that places in one are places in the other."""
    return "".join(each.lower()[0] for each in text)


def spaced(name: str) -> str:
    """`HighCpu` and `high_cpu` as `high cpu`."""
    return lower(re.sub(r"(?<=[a-z])(?=[A-Z])|[-_]", " ", tidy(name)))


def stems(word: str) -> Iterator[str]:
    yield word
    if found := re.fullmatch(r"(.{2,}?[a-z])(ies|ied|es|ed|ing|s)", word):
        root, ending = found.groups()
        if ending != "s" or not root.endswith("s"):
            yield from [root + "y"] if ending.startswith("ie") else [root + "e", root]
        if root[-1] == root[-2] and ending != "s":
            yield root[:-1]


@cache
def _everyday() -> dict[str, Piece]:
    known = {word: Piece(role) for role, words in wording.ROLES.items() for word in words}
    known |= {word: Piece("dimension") for word in wording.DIMENSION_WORDS}
    for meaning, words in wording.MEANINGS.items():
        known |= {word: Piece("topic", terms=frozenset(meaning.split())) for word in words}
    return known


def everyday(word: str) -> Piece | None:
    found = ((stem, _everyday()[stem]) for stem in stems(word) if stem in _everyday())
    # Short words of grammar take no endings: “notes” is no “not”.
    return next((piece for stem, piece in found if stem == word or len(stem) > 3 or piece.role in _INFLECTED), None)


def chatty(word: str) -> Piece | None:
    return next((Piece(chatter.ROLES[stem], is_chatter=True) for stem in stems(word) if stem in chatter.ROLES), None)


def cut(text: str, lookup: Lookup, fixed: list[Piece] | None = None, longest: int = _LONGEST_WORDING) -> list[Piece]:
    """The cut with the fewest unknown characters, then the fewest pieces. `fixed` are further pieces to choose from."""
    folded, size = lower(text), len(text)
    edges = [at for at in range(size + 1) if not (0 < at < size and _is_latin(text[at - 1]) and _is_latin(text[at]))]
    edges = sorted({*edges, *(at for each in fixed or () for at in (each.start, each.end))})
    given = {(each.start, each.end): each for each in fixed or ()}
    best: dict[int, tuple[float, Piece | None, int]] = {size: (0, None, size)}
    for index in range(len(edges) - 2, -1, -1):
        start, following = edges[index], edges[index + 1]
        if text[start] == " " and not any(at == start for at, _ in given):
            best[start] = (best[following][0], None, following)
            continue
        options = [(best[following][0] + 100 * (following - start), Piece("unknown"), following)]
        for end in edges[index + 1 : index + 1 + _LONGEST_NAME]:
            if piece := given.get((start, end)):
                options.append((best[end][0] + 0.1, piece, end))
            elif end - start <= max(longest, _LONGEST_WORDING) and (piece := lookup(folded[start:end], start, end)):
                options.append((best[end][0] + (0.9 if piece.role == "value" else 1), piece, end))
        best[start] = min(options, key=lambda option: (round(option[0], 3), -option[2]))
    pieces: list[Piece] = []
    at = 0
    while at < size:
        _, found, end = best[at]
        if found and found.role == "unknown" and not any(map(str.isalnum, text[at:end])) and text[at] not in "<>≥≤%":
            found = Piece("plain")
        if found and found.role == "unknown" and pieces and pieces[-1].role == "unknown" and pieces[-1].end == at:
            at = pieces.pop().start
        if found:
            pieces.append(replace(found, start=at, end=end, text=text[at:end]))
        at = end
    return pieces


def everyday_pieces(text: str) -> list[Piece]:
    return cut(text, lambda word, *_: everyday(word))


def terms_of(text: str) -> frozenset[str]:
    """What a description or a name speaks of. Chinese has no spaces, so any stretch of an unknown run may be a word."""
    terms: set[str] = set()
    for piece in everyday_pieces(spaced(text)):
        word = piece.text
        if piece.role == "topic":
            terms |= {*piece.terms, *(f"={stem}" for stem in stems(word))}
        elif piece.role == "unknown":
            for run in re.findall(r"[\u3400-\u9fff]+|[^\W\u3400-\u9fff]+", word):
                if HAN.match(run):
                    terms |= {run, *(run[at : at + n] for n in range(2, 9) for at in range(len(run) - n + 1))}
                elif not run.isdigit() or len(run) == 3:
                    terms |= {*stems(run), *(["error"] if re.fullmatch(r"[45]xx", run) else [])}
    return frozenset(terms)


def _is_latin(character: str) -> bool:
    return character.isalnum() and not HAN.match(character)


def language_of(question: str, otherwise: Language | Literal[""] = "") -> Language:
    """By its everyday words, not its names: “why did 福建移动 drop?” is English."""
    pieces = [each for each in everyday_pieces(question) if each.role != "unknown" and each.text[0].isalpha()]
    grammar = [each for each in pieces if each.role not in ("topic", "thing", "dimension")]
    if not (words := grammar or [each for each in pieces if each.role == "topic"]):
        return otherwise or ("zh" if HAN.search(question) else "en")
    return "zh" if 2 * sum(bool(HAN.match(each.text)) for each in words) >= len(words) else "en"
