"""Objects to a reading of a sentence's condition where its wording plainly says otherwise. Elsewhere it stands."""

import re
from collections.abc import Sequence

from whyset.planner.prose import wording
from whyset.planner.prose.clauses import EXCEPTING, Clause
from whyset.planner.prose.formulas import Formula

_AROUND = re.compile(r"除.*A.*外")
_A_SECOND_GROUP = re.compile(r"(and|as well as) (those|all|\w+s) (in|with)|节点(和|与|以及|、)")


def is_plainly_negated(clauses: Sequence[Clause], index: int) -> bool | None:
    """None where it takes understanding, as with two negations or a clause that goes on from an "unless"."""
    clause = clauses[index]
    count = len(wording.NEGATION.findall(str(clause))) - bool(_AROUND.search(str(clause)))
    if index and not clause.is_listed and EXCEPTING.search(str(clauses[index - 1])) and "," not in clause.joint:
        return None
    return None if count > 1 else bool(count)


def plain_join(clauses: Sequence[Clause], index: int, *, is_exception: bool) -> str | None:
    """The word that joins a clause to the one before it, as it stands in the formula. None where it isn't plain."""
    joint = clauses[index].joint
    following = [clause for clause in clauses[index:] if clause.is_listed and joint.strip(" ,、") == ""]
    joint += " ".join(f"{clause.joint} {clause.after}" for clause in following)
    says_or = bool(wording.EITHER.search(joint)) and not re.search(r"\b(and|but|that|nor)\b|且|但", joint)
    if clauses[index].is_listed and wording.EITHER.search(f"{clauses[index].before} {clauses[index].after}"):
        says_or = not wording.BOTH.search(joint) or "either" not in clauses[index].before
    if shares_a_negation(clauses, index):
        return "and" if says_or else "or" if re.search("both|同时", clauses[index].before) else None
    if EXCEPTING.search(str(clauses[index - 1])) and "," not in joint:
        return None
    if says_or:
        return "or"
    return None if _A_SECOND_GROUP.search(joint) or (is_exception and "," in joint) else "and"


def shares_a_negation(clauses: Sequence[Clause], index: int) -> bool:
    return clauses[index].is_listed and bool(is_plainly_negated(clauses, index))


def splits_a_list(formula: Formula, clauses: Sequence[Clause]) -> bool:
    """In "A or B, unless C" the list holds together more tightly than the words around it."""
    depths = formula.depths
    joints = [clause.joint for clause in clauses[1:]]
    tight = [depth for depth, clause in zip(depths, clauses[1:], strict=True) if clause.is_listed]
    loose = [
        depth
        for depth, joint, clause in zip(depths, joints, clauses[1:], strict=True)
        if not clause.is_listed and (wording.GROUPING.search(joint) or wording.EITHER.search(clauses[0].before))
    ]
    return bool(tight and loose) and min(tight) < max(loose)


def doubted(formula: Formula, clauses: Sequence[Clause], unknown_words: Sequence[str], *, is_exception: bool) -> bool:
    for index, is_negated in enumerate(formula.negated):
        plain = is_plainly_negated(clauses, index)
        has_unknown_words = any(word in str(clauses[index]) for word in unknown_words)
        if plain is not None and plain != is_negated and (plain or not has_unknown_words):
            return True
    plain_joins = (plain_join(clauses, index, is_exception=is_exception) for index in range(1, len(clauses)))
    is_joined_otherwise = any(plain not in (None, join) for plain, join in zip(plain_joins, formula.joins, strict=True))
    return is_joined_otherwise or splits_a_list(formula, clauses)
