"""A step may have any name and a cause any words. These checks keep a condition from hiding in either."""

import re
from collections.abc import Iterable
from dataclasses import replace

from whyset.rules.plan import Place
from whyset.rules.problems import NotationError

_CONDITION_IN_LABEL = re.compile(
    r"^(除|仅|只|若|如果|但|否则|注意|备注|例外|针对|对于|对.+(节点|POP)$|当.+时$|(if|except\w*|unless|only|else|notes?)$)"
    r"|.的.|[除以之]外$|^otherwise$|...者$",
    re.IGNORECASE,
)
_CONDITION_IN_CAUSE = (
    r"[→⇒∩∪∈∉]|->|=>|除非|除外|除了|除.+外|例外|但|如果|若(?!干)|仅当|仅限|只限|否则|且不|前提"
    r"|不(含|包括|算|适用|参与|属于)|\s(且|排除|忽略|跳过|#|//)"
    r"|\s(if|unless|except|excluding|but|only|when|otherwise|provided|and stop|and not|not for)\b"
)


def check_label(name: str, place: Place) -> None:
    if _CONDITION_IN_LABEL.search(name):
        fix = "Write the condition into a rule, or give the step a plain name such as `A:`."
        raise NotationError("not-understood", place, f"“{name}” reads as a condition, not a step's name.", fix)


def check_unquoted_cause(cause: str, place: Place, sets: Iterable[str]) -> None:
    with_a_set = rf"(排除|\s[-&|]|\s(not in|without|minus))\s*({'|'.join(map(re.escape, sets))})(?![A-Za-z0-9_])"
    if found := re.search(_CONDITION_IN_CAUSE, cause, re.IGNORECASE) or re.search(with_a_set, cause):
        message = f"Not understood: “{cause[found.start() :].strip()}” after the cause."
        fix = "Write a condition before the arrow. If these words belong to the cause, quote the cause."
        raise NotationError("not-understood", replace(place, column=place.column + found.start()), message, fix)
