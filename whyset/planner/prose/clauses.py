"""Cuts a sentence's wording into a clause for each mention, and the joint between each clause and the next."""

import re
from dataclasses import dataclass
from itertools import pairwise

from whyset.planner.prose import wording
from whyset.planner.prose.formulas import LETTERS
from whyset.planner.prose.reading import Reading
from whyset.planner.prose.tokens import Token

EXCEPTING = re.compile(r"\b(unless|except\w*|exclud\w+)\b|除|例外")
_JOINT = re.compile(r"[,()、X]|\b(and|or|but|while|yet|that|which|whose)\b|并且|而且|或者|但是|[且或但而又也和与]")
_A_VERDICT = re.compile(rf"((\b(should|must|will|can) )?({wording.LINK.pattern})\s*)*(an? |the )?X.*", re.DOTALL)
_AFTERWORD = re.compile(r"\s*[中里]?(未|没有?|不)(命中|出现|触发|发生|成立|满足)$")


@dataclass(frozen=True)
class Clause:
    before: str
    after: str
    joint: str
    """All the wording between the mention before and this one."""
    is_listed: bool
    """It is a further item of a list, as C is in "not in B or C", and shares the first one's wording."""

    def __str__(self) -> str:
        return " ".join(f"{self.before} A {self.after}".split())


def masked(reading: Reading) -> str:
    """The sentence with letters for its names and causes: a small model is led astray by what they mean."""
    letters, causes = iter(LETTERS), iter("XYZUVW")
    given: dict[str, str] = {}
    text, position = "", 0
    for token in reading.tokens:
        if token.kind == "mention":
            shown = next(letters, "…")
        elif token.kind == "cause":
            name = reading.written(token).casefold()
            shown = given[name] = given.get(name) or next(causes, "…")
        elif token.kind == "hidden":
            shown = ""
        else:
            continue
        text += f"{reading.text[position : token.start]} {shown} "
        position = token.end
    return re.sub(r" (?=[,.;:，。])", "", " ".join((text + reading.text[position:]).split()))


def clauses_of(reading: Reading) -> list[Clause]:
    gaps = _gaps(reading)
    sides = [("", _last_part(gaps[0])), *map(_divide, gaps[1:-1]), (_first_part(gaps[-1]), "")]
    clauses: list[Clause] = []
    for index, ((_, before), (after, _)) in enumerate(pairwise(sides)):
        is_listed = bool(index) and (_is_bare(gaps[index]) or _goes_on_excepting(clauses[-1], gaps[index]))
        clauses.append(Clause(clauses[-1].before if is_listed else before, after, gaps[index], is_listed))
    for index in range(len(clauses) - 1, 0, -1):
        if clauses[index].is_listed and not clauses[index - 1].after:
            earlier = clauses[index - 1]
            clauses[index - 1] = Clause(earlier.before, clauses[index].after, earlier.joint, earlier.is_listed)
    return clauses


def _goes_on_excepting(earlier: Clause, joint: str) -> bool:
    """ "Unless it is in B or in C" is one exception."""
    joins = (
        re.match(r"(and|or)\b|[中里]?(且|并且|或)", joint) and "X" not in joint and not wording.NEGATION.search(joint)
    )
    return bool(joins and EXCEPTING.search(earlier.before))


def _is_bare(joint: str) -> bool:
    return bool(re.fullmatch(r"[\s,、/]*(and|or|和|与|及|或者?)?\s*", joint)) and not re.match(r"\s*,\s*[a-z或]", joint)


def _gaps(reading: Reading) -> list[str]:
    """The wording before each mention, and after the last, in lower case. A cause reads X."""

    def shown(token: Token) -> str:
        text = {"mention": "\0", "cause": "X", "hidden": ""}.get(
            token.kind, reading.frame[token.start : token.end].lower()
        )
        return f" {text} " if text.isascii() else text

    return [" ".join(gap.split()) for gap in "".join(map(shown, reading.tokens)).split("\0")]


def _divide(gap: str) -> tuple[str, str]:
    """What belongs to the mention before, and what to the one after."""
    if _JOINT.search(gap):
        return _first_part(gap), _last_part(gap)
    return (gap, "") if _AFTERWORD.match(gap) else ("", gap)


def _first_part(gap: str) -> str:
    part = _JOINT.split(_A_VERDICT.sub("", gap))[0].strip()
    return part if re.search("除|[例以之]外", part) else re.sub("(?<=的节点).*", "", part)


def _last_part(gap: str) -> str:
    return _JOINT.split(gap)[-1].strip()
