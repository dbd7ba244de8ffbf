"""How a sentence joins its mentions. The model answers; code objects where the sentence plainly says otherwise."""

import re

from whyset.planner.prose import wording
from whyset.planner.prose.asking import Asker
from whyset.planner.prose.formulas import LETTERS, Formula, formulas
from whyset.planner.prose.reading import Reading
from whyset.planner.prose.tokens import Lexicon, Token
from whyset.rules.plan import Expr, InTag, IsEmpty, KeyIn
from whyset.rules.printer import print_condition

_UNCLEAR = "unclear"
_NEW_CLAUSE = re.compile(r".*(?:[,(X]|\b(?:and|or|but)\b|且|或|但|而|又|也)")
_EXCEPTING = re.compile(r"\b(unless|except\w*|exclud\w+)\b|除|例外", re.IGNORECASE)
_AFTERWORD = re.compile(
    r"[^,]*?(除外|例外|以外|之外)|\s*(未|没有?|不)(命中|出现|触发|发生|成立|满足)\s*(的|时|,|且|则|就|$)"
)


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


async def find_condition(reading: Reading, lexicon: Lexicon, asker: Asker) -> None:
    if reading.role == "stop":
        reading.when = _nothing_in(reading, lexicon)
        return
    if reading.role in ("priority", "first-match"):
        if reading.mentions:
            raise reading.not_understood("ranks causes under a condition.", "Write it as an exception to one of them.")
        return
    if not reading.mentions:
        if reading.role != "otherwise":
            raise reading.not_understood("names no tag and no key.", "Name the tag that it is about.")
        return
    atoms = [token.means for token in reading.mentions if token.means]
    if len(atoms) > len(LETTERS):
        raise reading.not_understood(f"has more than {len(LETTERS)} conditions.", "Split it, or write it as notation.")
    gaps = _gaps(reading)
    options = formulas(len(atoms))
    answer = await asker.choose(
        "prose_condition",
        "when",
        [*options, _UNCLEAR],
        lambda answer: _objection(options[answer], gaps, reading) if answer in options else None,
        text=masked(reading),
        chinese=reading.chinese,
    )
    if answer not in options:
        why = "joins its conditions in a way that the model could not settle."
        raise reading.not_understood(why, "Use “and”, “or” and “not” with parentheses, or write it as notation.")
    _ask_if_ambiguous(reading, options[answer], atoms, gaps, lexicon.runbook.key)
    reading.when = options[answer].over(atoms)


def _nothing_in(reading: Reading, lexicon: Lexicon) -> Expr:
    of = reading.mentions[0].means if reading.mentions else lexicon.main
    says_empty = reading.has(re.compile(r"\b(empty|nothing)\b|为空|是空的", re.IGNORECASE))
    says_none = reading.has(re.compile(r"\b(no|none)\b|没有|无", re.IGNORECASE))
    negations = sum(token.kind == "negation" for token in reading.tokens)
    if not isinstance(of, InTag) or not ((says_empty and not negations) or (says_none and negations == 1)):
        raise reading.not_understood(
            "stops the run, but not on an empty tag.", 'Write `if Tag is empty, report "…" and stop`.'
        )
    return IsEmpty(of)


def _gaps(reading: Reading) -> list[str]:
    """The wording before each mention, and after the last. A cause reads X."""
    return re.split(r"(?<![A-Za-z])[A-F](?![A-Za-z])", _plain(reading))


def _plain(reading: Reading) -> str:
    def shown(token: Token) -> str:
        written = reading.frame[token.start : token.end].lower()
        return {"mention": "A", "cause": "X", "hidden": ""}.get(token.kind, written)

    return ("" if reading.chinese else " ").join(
        f" {text} " if text.isascii() and reading.chinese else text for text in map(shown, reading.tokens)
    )


def _objection(formula: Formula, gaps: list[str], reading: Reading) -> str | None:
    """Only where the wording leaves no doubt. Elsewhere the model's answer stands."""
    signs = [_sign(gaps, index, has_unknown_words=bool(reading.notes)) for index in range(len(formula.negated))]
    for letter, is_negated, sign in zip(LETTERS, formula.negated, signs, strict=False):
        if sign is not None and sign != is_negated:
            return f"The sentence {'negates' if sign else 'does not negate'} {letter}."
    for index, join in enumerate(formula.joins):
        gap, pair = gaps[index + 1], formula.negated[index : index + 2]
        names = f"{LETTERS[index]} and {LETTERS[index + 1]}"
        says_or = bool(wording.EITHER.search(gap))
        if says_or and not any(pair) and join != "or" and not re.search(r"\b(and|but)\b|且", gap):
            return f"The sentence asks for either of {names}."
        if says_or and all(pair) and join != "and" and not wording.NEGATION.search(gap.replace("nor", "")):
            return f"The sentence excludes each of {names}."
        may_be_a_list = reading.role == "exception" or wording.EITHER.search("".join(gaps)) or _repeats_the_key(gap)
        if join == "or" and not says_or and not (may_be_a_list and not pair[1]) and not _is_one_exception(gaps, index):
            return f"The sentence has no “or” between {names}."
    return None


def _sign(gaps: list[str], index: int, *, has_unknown_words: bool) -> bool | None:
    """Whether a mention is plainly negated, or plainly not. None where it takes understanding."""
    before, after = gaps[index], gaps[index + 1]
    if index and (afterword := _AFTERWORD.match(before)):
        before = before[afterword.end() :]
    own = _NEW_CLAUSE.sub("", before)
    negations = len(wording.NEGATION.findall(own))
    earlier = "A".join([*gaps[:index], before[: len(before) - len(own)]])
    in_exception = bool(_EXCEPTING.search(earlier.rpartition("X")[2]))
    if negations == 1 and not in_exception and (not _AFTERWORD.match(after) or "除" in own):
        return True
    if not negations and _AFTERWORD.match(after):
        return True
    following = re.split(r"[,X]|\b(?:and|or|but)\b|且|或|但|而", after)[0] if index < len(gaps) - 2 else after
    is_next_ones = index < len(gaps) - 2 and re.search(
        r"(in|of|to|under|with|在|于|有|中|没|无)\s*$|unless|except|without", following
    )
    if negations or has_unknown_words or (wording.NEGATION.search(following) and not is_next_ones):
        return None
    if wording.NEGATION.search(earlier):
        return (
            True
            if index and re.fullmatch(r"\s*(or|或者?)\s*", before) and _sign(gaps, index - 1, has_unknown_words=False)
            else None
        )
    return None if re.search("除外|例外|以外|之外", "".join(gaps[index + 1 :]).partition("X")[0]) else False


def _repeats_the_key(gap: str) -> bool:
    """ "POPs in A and POPs in B" are the POPs in either."""
    return bool(re.search(r"(and|as well as)\s+(those|all|\w+s)\s+(in|with)|节点\s*(和|与|以及|、)", gap))


def _is_one_exception(gaps: list[str], index: int) -> bool:
    """ "Unless B and C" spares a key that lacks either."""
    return bool(wording.NEGATION.search(gaps[index]) and wording.BOTH.search(gaps[index] + gaps[index + 1])) and not (
        wording.NEGATION.search(gaps[index + 1])
    )


def _ask_if_ambiguous(reading: Reading, formula: Formula, atoms: list[Expr], gaps: list[str], key: str) -> None:
    def notation(*texts: str) -> list[str]:
        return [f"`{print_condition(formulas(len(atoms))[text].over(atoms), key)}`" for text in texts]

    between = gaps[1:-1]
    if len(set(formula.joins)) > 1 and not wording.GROUPING.search("".join(gaps[:-1])):
        rivals = [
            text
            for text, each in formulas(len(atoms)).items()
            if (each.joins, each.negated) == (formula.joins, formula.negated)
        ]
        says_both = any(map(wording.BOTH.search, between)) and any(map(wording.EITHER.search, between))
        if says_both and len(rivals) > 1:
            raise reading.ambiguous("which binds first, “and” or “or”?", *notation(*rivals))
    for index, gap in enumerate(between):
        is_bare_and = re.fullmatch(r"\s*(and|和|与)\s*", gap)
        has_keys = any(isinstance(atom, KeyIn) for atom in atoms[index : index + 2])
        says_which = re.search(r"both|同时|都不", gaps[index] + gaps[index + 2])
        if is_bare_and and not says_which and (formula.negated[index] or (has_keys and formula.joins[index] == "and")):
            one, other = (print_condition(atom, key) for atom in atoms[index : index + 2])
            question = "is this about keys that meet both conditions, or either?"
            raise reading.ambiguous(question, f"`{one} and {other}`", f"`{one} or {other}`")
