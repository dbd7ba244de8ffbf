"""Which words of a sentence are the cause that it gives. Code lists the spans that could be; the model picks."""

import re
from collections.abc import Iterable, Iterator

from whyset.common.text import fold
from whyset.planner.prose import wording
from whyset.planner.prose.asking import Asker
from whyset.planner.prose.reading import Reading
from whyset.planner.prose.tokens import Token

NONE = "(none)"
_MAX_SPANS = 200
_CLAUSE_MARKS = ",:;。.!?()[]、-"
_HEADING = re.compile(r"[^□,]+:")
_A_CONDITION = re.compile(r"\b(whose|which|for (every|any|all|each)|(and|or) the)\b|的(节点|$)|且", re.IGNORECASE)
_STARTS_A_CONDITION = re.compile(
    r"if|when\w*|wh(ere|ile)|unless|except|but|provided|only .*|如果|若|除非|但是?|只要", re.I
)


def mark_known_causes(reading: Reading, causes: Iterable[str]) -> None:
    """Find the causes of other rules. One that is only a part of a longer phrase here is not meant."""
    found_at: dict[int, str] = {}
    for cause in sorted(causes, key=len, reverse=True):
        for found in re.finditer(re.escape(fold(cause)), fold(reading.text), re.IGNORECASE):
            inside = [each for each in reading.tokens if each.start < found.end() and each.end > found.start()]
            if not inside or any(token.kind == "cause" for token in inside):
                continue
            quotes = inside[0].kind == "quoted"
            if (inside[0].start + quotes, inside[-1].end - quotes) != found.span():
                continue
            is_a_tag_here = len(inside) == 1 and inside[0].kind == "mention" and not _is_led_up_to(reading, inside[0])
            if not is_a_tag_here and (quotes or reading.has(wording.RANKING) or _stands_alone(reading, inside)):
                reading.mark(Token(inside[0].start, inside[-1].end, "cause"))
                found_at[found.start()] = cause
    reading.about = list(dict.fromkeys(found_at[start] for start in sorted(found_at)))


async def find_cause(reading: Reading, asker: Asker) -> None:
    found = list(_spans(reading))
    spans = {text: span for text, span in found if not any(_is_subject_of(reading, span, other) for _, other in found)}
    if not spans:
        return
    if len(spans) > _MAX_SPANS:
        raise reading.not_understood("is too long to read as one rule.", "Put the cause in quotation marks.")
    options = [*spans, NONE]
    cause = await asker.choose("prose_cause", "cause", options, text=reading.text, chinese=reading.chinese)
    if cause in spans:
        reading.cause = cause
        reading.mark(spans[cause])


def _spans(reading: Reading) -> Iterator[tuple[str, Token]]:
    tokens = reading.tokens
    quoted = [token for token in tokens if token.kind == "quoted" and token.end - token.start > 2]
    for token in quoted:
        yield reading.written(token)[1:-1], Token(token.start, token.end, "cause")
    if quoted:
        return
    for first in range(len(tokens)):
        if not _can_start(reading, first):
            continue
        for last in range(first, len(tokens)):
            written = reading.written(tokens[last])
            if tokens[last].kind == "cause" or fold(written) in _CLAUSE_MARKS or _STARTS_A_CONDITION.fullmatch(written):
                break
            if _can_end(reading, last) and _can_be_a_cause(reading, tokens[first : last + 1]):
                yield (
                    reading.written(tokens[first], tokens[last]),
                    Token(tokens[first].start, tokens[last].end, "cause"),
                )


def _is_subject_of(reading: Reading, span: Token, other: Token) -> bool:
    """As "Large POPs" is in "Large POPs in Rerouted are Overload"."""
    between = [token for token in reading.tokens if span.end <= token.start and token.end <= other.start]
    kinds = [token.kind for token in between]
    if "mention" not in kinds or _is_led_up_to(reading, span) or _HEADING.match(reading.frame, span.start):
        return False
    return "link" not in kinds[: kinds.index("mention")] and _is_led_up_to(reading, other)


def _can_start(reading: Reading, index: int) -> bool:
    token, before = reading.tokens[index], reading.tokens[:index]
    if token.kind in ("link", "glue", "mark"):
        return False
    if token.kind == "negation":  # 未知故障 and "No capacity" are causes; "not Overload" denies one.
        written = reading.written(token)
        return _is_led_up_to(reading, token) and (written in "未无非不" or written.istitle() or written == "no")
    if token.kind == "soft":
        return not before or _is_led_up_to(reading, token)
    if _follows_the_rest(reading, token):
        return True
    # Inside a phrase, only where no known word leads up to it: its first words may then be a verb.
    while before and before[-1].kind in ("word", "soft", "mention", "negation"):
        token = before.pop()
        if token.kind == "mention" and reading.tokens[index].start > token.end and not reading.chinese:
            return True
    if token is reading.tokens[index]:
        return True
    is_heading = not before and _HEADING.match(reading.frame, token.start)
    return not (is_heading or _is_led_up_to(reading, token) or wording.REST.match(reading.frame, token.start))


def _can_end(reading: Reading, index: int) -> bool:
    token, after = reading.tokens[index], reading.tokens[index + 1 :]
    if token.kind in ("link", "negation", "mark") or (token.kind == "glue" and not reading.chinese):
        return False
    if not after or after[0].kind == "mark":
        return token.kind != "glue" or (reading.written(token) == "处理" and "按" not in reading.frame)
    if after[0].kind == "soft" or (after[0].kind == "negation" and len(reading.written(after[0])) == 1):
        return reading.chinese and all(each.kind != "word" for each in after[1:2]) and len(after) > 1
    return token.kind != "glue" and after[0].kind in ("link", "glue", "negation")


def _can_be_a_cause(reading: Reading, span: list[Token]) -> bool:
    kinds = {token.kind for token in span}
    if "mention" not in kinds:
        text = reading.written(span[0], span[-1])
        is_a_condition = _A_CONDITION.search(text) or (wording.REST.match(text) and not _is_led_up_to(reading, span[0]))
        return "word" in kinds and "link" not in kinds and not is_a_condition
    # A tag's name can be a part of the cause, as in "Planned upgrade", but a condition can't.
    others = [token for token in reading.tokens if token not in span]
    is_repeated = any(token.means == span[0].means for token in others if token.means)
    has_condition = any(token.kind in ("mention", "word") for token in others)
    is_phrase = not kinds & {"link", "glue", "negation"} and ("word" in kinds or is_repeated)
    return is_phrase and has_condition and _is_led_up_to(reading, span[0])


def _is_led_up_to(reading: Reading, token: Token) -> bool:
    before = [each for each in reading.tokens if each.end <= token.start]
    while before and reading.written(before[-1]).casefold() in ("a", "an", "the", "it", "them", ":", "："):
        before.pop()
    return bool(before) and before[-1].kind == "link"


def _follows_the_rest(reading: Reading, token: Token) -> bool:
    return any(
        not reading.text[found.end() : token.start].strip()
        for found in wording.REST.finditer(reading.frame, 0, token.start)
    )


def _stands_alone(reading: Reading, span: list[Token]) -> bool:
    first, last = reading.tokens.index(span[0]), reading.tokens.index(span[-1])
    neighbours = reading.tokens[max(first - 1, 0) : first] + reading.tokens[last + 1 : last + 2]
    return all(token.kind != "word" or wording.ONLY.match(reading.text, token.start) for token in neighbours)
