"""How a sentence joins its mentions. The model reads it whole, and clause by clause if that answer is in doubt."""

import re
from collections.abc import Sequence
from functools import partial

from whyset.planner.prose import wording
from whyset.planner.prose.asking import Asker
from whyset.planner.prose.clauses import Clause, clauses_of, masked
from whyset.planner.prose.doubts import doubted, is_plainly_negated, plain_join, shares_a_negation, splits_a_list
from whyset.planner.prose.formulas import LETTERS, Formula, formulas
from whyset.planner.prose.reading import Reading
from whyset.planner.prose.tokens import Lexicon
from whyset.rules.plan import Expr, InTag, IsEmpty, KeyIn
from whyset.rules.printer import print_condition

_UNCLEAR = "unclear"
_ALL_KEYS_AT_ONCE = re.compile(r"\b(if|when) (all|every) (?!of\b)|(如果|若|当)(所有|全部)", re.IGNORECASE)


async def find_condition(reading: Reading, lexicon: Lexicon, asker: Asker) -> None:
    atoms = [token.means for token in reading.mentions if token.means]
    if reading.role == "stop":
        reading.when = _nothing_in(reading, lexicon)
    elif reading.role in ("priority", "first-match"):
        if atoms:
            raise reading.not_understood("ranks causes under a condition.", "Write it as an exception to one of them.")
    elif len(atoms) > len(LETTERS):
        raise reading.not_understood(f"has more than {len(LETTERS)} conditions.", "Split it, or write it as notation.")
    elif reading.has(_ALL_KEYS_AT_ONCE):
        raise reading.not_understood("is about all keys at once.", "A rule tests one key. Make this a tag.")
    elif atoms:
        clauses = clauses_of(reading)
        _refuse_stray_negations(reading, clauses)
        formula = await _Questions(reading, clauses, asker).formula()
        if formula is None:
            why = "joins its conditions in a way that the model could not settle."
            raise reading.not_understood(why, "Use “and”, “or” and “not” with parentheses, or write it as notation.")
        _ask_if_ambiguous(reading, formula, atoms, clauses, lexicon.runbook.key)
        reading.when = formula.over(atoms)
    elif reading.role != "otherwise":
        raise reading.not_understood("names no tag and no key.", "Name the tag that it is about.")


class _Questions:
    def __init__(self, reading: Reading, clauses: Sequence[Clause], asker: Asker) -> None:
        self._reading, self._clauses = reading, clauses
        self._is_exception = reading.role == "exception"
        self._ask = partial(
            asker.choose, "prose_condition", "when", chinese=reading.chinese, objection=reading.objection
        )

    async def formula(self) -> Formula | None:
        options = formulas(len(self._clauses))
        whole = options.get(await self._ask([*options, _UNCLEAR], text=masked(self._reading)))
        if whole is None or not self._doubted(whole, self._reading.passed_over):
            return whole
        negated = tuple([await self._is_negated(index, whole) for index in range(len(self._clauses))])
        joins = [await self._join(index, negated, whole) for index in range(1, len(self._clauses))]
        fitting = {
            text: each
            for text, each in options.items()
            if (each.negated, each.joins) == (negated, joins) and not splits_a_list(each, self._clauses)
        }
        if len(fitting) > 1:
            fitting = {(text := await self._ask(list(fitting), text=masked(self._reading))): fitting[text]}
        return next((each for each in fitting.values() if not self._doubted(each)), None)

    def _doubted(self, formula: Formula, unknown_words: Sequence[str] = ()) -> bool:
        return doubted(formula, self._clauses, unknown_words, is_exception=self._is_exception)

    async def _is_negated(self, index: int, whole: Formula) -> bool:
        if whole.negated[index] == is_plainly_negated(self._clauses, index):
            return whole.negated[index]
        return await self._ask(["A", "not A"], text=str(self._clauses[index])) != "A"

    async def _join(self, index: int, negated: Sequence[bool], whole: Formula) -> str:
        if whole.joins[index - 1] == plain_join(self._clauses, index, is_exception=self._is_exception):
            return whole.joins[index - 1]
        # In "A, B or C" the last joint speaks for the list.
        listed = (clause for clause in self._clauses[index:] if clause.joint.strip(" ,、") or not clause.is_listed)
        clause = next(listed, self._clauses[index])
        is_shared = shares_a_negation(self._clauses, index)
        second = "not B" if negated[index] and not is_shared else "B"
        text = f"A {clause.joint} B {'' if is_shared else clause.after}".strip()
        says_and = await self._ask([f"A and {second}", f"A or {second}"], text=text) == f"A and {second}"
        return "and" if says_and != is_shared else "or"


def _refuse_stray_negations(reading: Reading, clauses: Sequence[Clause]) -> None:
    held = sum(len(wording.NEGATION.findall(str(clause))) for clause in clauses)
    if sum(token.kind == "negation" for token in reading.tokens) > held:
        raise reading.not_understood("negates something that is no tag or key.", "Put “not” next to what it negates.")


def _nothing_in(reading: Reading, lexicon: Lexicon) -> Expr:
    of = reading.mentions[0].means if reading.mentions else lexicon.main
    says_empty = reading.has(re.compile(r"\b(empty|nothing)\b|为空|是空的", re.IGNORECASE))
    says_none = reading.has(re.compile(r"\b(no|none)\b|没有|无", re.IGNORECASE))
    negations = sum(token.kind == "negation" for token in reading.tokens)
    if not isinstance(of, InTag) or not ((says_empty and not negations) or (says_none and negations == 1)):
        fix = 'Write `if Tag is empty, report "…" and stop`.'
        raise reading.not_understood("stops the run, but not on an empty tag.", fix)
    return IsEmpty(of)


def _ask_if_ambiguous(reading: Reading, formula: Formula, atoms: list[Expr], clauses: list[Clause], key: str) -> None:
    joints = [clause.joint for clause in clauses[1:]]
    is_grouped = wording.GROUPING.search(" ".join([clauses[0].before, *joints]))
    is_mixed = any(map(wording.BOTH.search, joints)) and any(map(wording.EITHER.search, joints))
    rivals = [
        f"`{print_condition(each.over(atoms), key)}`"
        for each in formulas(len(atoms)).values()
        if (each.joins, each.negated) == (formula.joins, formula.negated)
    ]
    if is_mixed and not is_grouped and len(rivals) > 1:
        raise reading.ambiguous("which binds first, “and” or “or”?", *rivals)
    for index, clause in enumerate(clauses[1:]):
        pair = atoms[index : index + 2]
        is_open = clause.is_listed and wording.BOTH.search(clause.joint) and not re.search("both|同时|都", str(clause))
        has_keys = formula.joins[index] == "and" and any(isinstance(atom, KeyIn) for atom in pair)
        if is_open and (formula.negated[index] or has_keys):
            one, other = (print_condition(atom, key) for atom in pair)
            question = "is this about keys that meet both conditions, or either?"
            raise reading.ambiguous(question, f"`{one} and {other}`", f"`{one} or {other}`")
