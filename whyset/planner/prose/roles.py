"""What a sentence does: gives a cause, takes one away, ranks causes, or something else."""

import re
from collections.abc import Sequence

from whyset.planner.prose import wording
from whyset.planner.prose.asking import Asker
from whyset.planner.prose.causes import find_cause, mark_known_causes
from whyset.planner.prose.clauses import masked
from whyset.planner.prose.reading import Reading, Role
from whyset.planner.prose.tokens import Token, runs

_UNLESS_ELSE = re.compile("除非.*(否则|不然)")
_WINNER_FIRST = re.compile(r"□\s*(takes \w+ over|overrides|outranks|beats|优先于|的?优先级?高于|>)\s*□")
_WINNER_LAST = re.compile(r"\b(lower|below|yields?|overridden)\b|低于|让位|被", re.IGNORECASE)
# Each role in words, and its opposite. Offered a plain "none", a small model takes it half the time.
_MEANINGS: dict[Role, tuple[str, str]] = {
    "rule": ("gives a cause", "withholds a cause"),
    "otherwise": ("the rest", "all nodes"),
    "exception": ("does not apply", "applies"),
    "restriction": ("only there", "there too"),
    "priority": ("one cause wins", "both causes stay"),
    "first-match": ("first rule wins", "every rule counts"),
    "stop": ("stop if empty", "carry on"),
}
_A_RULE = "Say which keys get which cause, such as: POPs in PacketLoss are “Carrier fault”."
# "PacketLoss is not set" and "丢包未命中" are about the tag before them, not the cause after them.
_ABOUT_A_TAG = re.compile(
    r"\s*(set|present|true|hit|firing|listed|有?(命中|出现|触发|发生|成立|满足))|\s*(,|的|时)", re.I
)


async def find_role(reading: Reading, known_causes: Sequence[str], asker: Asker) -> None:
    """Sets the role, the cause and the causes that the sentence is about."""
    if reading.text.endswith((":", "：")):
        reading.role = "scope"
        return
    mark_known_causes(reading, known_causes)
    if not reading.about and _has_words_of_its_own(reading, after_rules=bool(known_causes)):
        await find_cause(reading, asker)
    roles = _possible_roles(reading, after_rules=bool(known_causes))
    if roles != ["rule"]:
        options = list(dict.fromkeys(meaning for role in roles for meaning in _MEANINGS[role]))
        answer = roles and await asker.choose("prose_role", "meaning", options, text=masked(reading))
        if not (chosen := [role for role in roles if _MEANINGS[role][0] == answer]):
            raise reading.not_understood("gives no cause, and changes no rule that stands before it.", _A_RULE)
        reading.role = chosen[0]
    await _settle(reading, asker)


def _has_words_of_its_own(reading: Reading, *, after_rules: bool) -> bool:
    """Whether anything is left to be a cause, once the words that speak of other rules are set aside."""
    trial = Reading(reading.place, list(reading.tokens))
    for cue in (wording.RANKING, wording.ONLY, wording.THE_LAST_RULE, wording.EVERY_RULE) if after_rules else ():
        trial.account_for(cue)
    return any(runs(trial.tokens)) or len({token.means for token in trial.mentions}) < len(trial.mentions)


def _possible_roles(reading: Reading, *, after_rules: bool) -> list[Role]:
    """Those for which the sentence has the parts. The model is offered no other."""
    has_cause = bool(reading.cause) or len(reading.about) == 1
    has_condition = bool(reading.mentions) or any(runs(reading.tokens))
    is_denied = has_cause and _denial(reading) is not None
    is_about_the_rest = after_rules and reading.has(wording.REST) and not reading.has(_UNLESS_ELSE)
    is_limit = bool(reading.about) and reading.has(wording.ONLY) and not reading.has(wording.RANKING)
    changes_rules = after_rules and not reading.cause
    possible: dict[Role, bool] = {
        "rule": has_cause and has_condition and not (is_denied or is_about_the_rest or is_limit),
        "otherwise": has_cause and is_about_the_rest,
        "exception": changes_rules and has_condition and (is_denied if has_cause else reading.has(wording.NEGATION)),
        "restriction": has_condition and is_limit,
        "priority": len(reading.about) > 1 and reading.has(wording.RANKING),
        "first-match": changes_rules and not (reading.about or reading.mentions) and reading.has(wording.RANKING),
        "stop": bool(reading.cause) and reading.has(wording.STOP) and len(reading.mentions) < 2,
    }
    return ["stop"] if possible["stop"] else [role for role, can_be in possible.items() if can_be]


def _denial(reading: Reading) -> Token | None:
    """The negation that applies to the cause: "are not Overload", "Overload does not apply to"."""
    index = next(index for index, token in enumerate(reading.tokens) if token.kind == "cause")
    for token in reversed(reading.tokens[:index]):
        if token.kind in ("mention", "mark", "word") or reading.written(token) == "的":
            break
        if token.kind == "negation" and not _ABOUT_A_TAG.match(reading.frame, token.end):
            return token
    for token in reading.tokens[index + 1 :] if not any(each.kind == "link" for each in reading.tokens[:index]) else ():
        if token.kind in ("mention", "mark", "word", "link"):
            break
        if token.kind == "negation" and wording.DENIAL.match(reading.frame, token.start):
            return token
    return None


async def _settle(reading: Reading, asker: Asker) -> None:
    """Account for the words that gave the sentence its role, so that what is left is its condition."""
    match reading.role:
        case "rule" | "otherwise":
            reading.cause = reading.cause or reading.about.pop()
            if reading.role == "otherwise":
                reading.account_for(wording.REST)
            if found := wording.LOOKING_BACK.search(reading.frame):
                question = f"does “{found[0]}” tie this to the rule before it, and does that rule's cause then stay?"
                raise reading.ambiguous(question, "this rule with all its conditions", "an exception to the other rule")
        case "exception":
            negations = [token for token in reading.tokens if token.kind == "negation"]
            denials = [token for token in negations if wording.DENIAL.match(reading.frame, token.start)]
            denial = (_denial(reading) if reading.about else None) or (denials or negations)[0]
            reading.mark(Token(denial.start, denial.end, "hidden"))
            _account_for_rule_references(reading)
        case "restriction":
            reading.account_for(wording.ONLY)
        case "priority":
            reading.about = await _ranked(reading, asker)
            reading.account_for(wording.RANKING)
            reading.account_for(wording.ONLY)
        case "first-match":
            reading.account_for(wording.RANKING)
            reading.account_for(wording.ONLY)
        case "stop":
            reading.account_for(wording.STOP)


def _account_for_rule_references(reading: Reading) -> None:
    for cue in (wording.THE_LAST_RULE, wording.EVERY_RULE, re.compile(r"\babove\b|参与")):
        reading.account_for(cue)


async def _ranked(reading: Reading, asker: Asker) -> list[str]:
    letters = "XYZUVW"[: len(reading.about)]
    if len(letters) < len(reading.about):
        raise reading.not_understood("ranks too many causes.", "Write a step with `(first match)`.")
    orders = {" > ".join(letters): reading.about, " > ".join(letters[::-1]): reading.about[::-1]}
    text = masked(reading)
    answer = await asker.choose("prose_priority", "order", [*orders, "unclear"], text=text, chinese=reading.chinese)
    # Small models favour the order of writing, whatever the verb.
    is_backwards = reading.has(_WINNER_LAST if answer.startswith("X") else _WINNER_FIRST)
    if answer not in orders or is_backwards or reading.has(wording.NEGATION):
        raise reading.ambiguous("which cause wins?", *(" overrides ".join(order) for order in orders.values()))
    return orders[answer]
