"""A step may have any name and a cause any words. These checks keep a condition from hiding in either."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from whyset.rules.place import Place
from whyset.rules.problems import NotationError, say

_CONDITION_IN_LABEL = re.compile(
    r"^(除|仅|只|若|如果|但|否则|注意|备注|例外|针对|对于|对.+(节点|POP)$|当.+时$|(if|except\w*|unless|only|else|notes?)$)"
    r"|.的.|[除以之]外$|^otherwise$|...者$",
    re.IGNORECASE,
)
# A title says what a step does. These words say which keys it is for, or what they get.
_CONDITION_IN_TITLE = re.compile(
    r"^[在对]|除|仅|只|若|如果|但|不|否则|忽略|跳过|优先|节点|就是|都是|归为|说明|列出|停止|[且或]"
    r"|\b(if|when|where|which|that|whose|unless|except\w*|exclud\w+|only|but|not|no|non|ignor\w+|skip|otherwise|else"
    r"|in|within|among|for|with|without|under|during|outside|from|on|at|is|are|has|have|means?|list|stop|contains?"
    r"|every|each|all|(pop|node|host|site|server|key)s?|ones|those)\b",
    re.IGNORECASE,
)
_CONDITION_IN_CAUSE = (
    r"[→⇒∩∪∈∉]|->|=>|除非|除外|除了|除.{1,50}外|例外|但|如果|若(?!干)|仅当|仅限|只限|否则|且不|前提"
    r"|不(含|包括|算|适用|参与|属于)|\s(且|排除|忽略|跳过|#|//)|\|$"
    r"|\s(if|unless|except|excluding|but|only|when|otherwise|provided|else\s+\S+|and stop|and not|not for)\b"
)
_BEFORE_A_SET = r"(排除|\s[-&|]|\s(not in|without|minus))\s*"


def reads_as_condition(title: str, tags: Collection[str]) -> bool:
    """Whether several words that stand as a step's name or title could be more than that."""
    words = re.findall(r"\w+", title.casefold())
    names_a_tag = any(tag.casefold() in words or (not tag.isascii() and tag in title) for tag in tags)
    return names_a_tag or bool(_CONDITION_IN_LABEL.search(title) or _CONDITION_IN_TITLE.search(title))


def hints_at_leftovers(name: str) -> bool:
    return bool(re.search(r"(?i)其余|剩余|剩下|其他|其它|\b(rest|remaining|remainder|others?)\b", name))


def is_phrase(name: str) -> bool:
    return bool(re.search(r"\s", name)) and not re.fullmatch(r"(?i)(step|步骤)\s+\S+|第 ?\S+ ?步", name)


def check_label(name: str, place: Place, tags: Collection[str]) -> None:
    if reads_as_condition(name, tags) if is_phrase(name) else _CONDITION_IN_LABEL.search(name):
        fix = say("Write the condition into a rule, or give the step a plain name such as `A:`.")
        raise NotationError(
            "not-understood", place, say("“{name}” reads as a condition, not a step's name.", name=name), fix, "prose"
        )


def check_unquoted_cause(cause: str, place: Place, sets: Iterable[str]) -> None:
    found = re.search(_CONDITION_IN_CAUSE, cause, re.IGNORECASE)
    if not found and re.search(_BEFORE_A_SET, cause):
        found = re.search(rf"{_BEFORE_A_SET}({'|'.join(map(re.escape, sets))})(?![A-Za-z0-9_])", cause)
    if found:
        message = say("Not understood: “{words}” after the cause.", words=cause[found.start() :].strip())
        fix = say("Write a condition before the arrow. If these words belong to the cause, quote the cause.")
        raise NotationError(
            "not-understood", replace(place, column=place.column + found.start()), message, fix, "prose"
        )


def check_plain_cause(cause: str, place: Place, declared: Iterable[str]) -> None:
    """With no arrow to mark where it starts, `then mark it as Overload` would name a new cause."""
    if inside := [each for each in declared if cause.endswith(each)]:
        message = say("“{cause}” may be a cause of its own, or mean {known}.", cause=cause, known=inside[0])
        raise NotationError("not-understood", place, message, say("Write only the cause, or quote it."), "prose")
