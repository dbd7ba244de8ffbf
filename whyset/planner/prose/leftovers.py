"""Accounts for the words that are neither a name nor the cause, so that no part of a sentence is dropped."""

import re
from dataclasses import replace

from whyset.planner.prose import wording
from whyset.planner.prose.asking import Asker
from whyset.planner.prose.reading import Reading
from whyset.planner.prose.tokens import Lexicon, Token, name_parts, runs
from whyset.rules.plan import InTag
from whyset.rules.problems import NotationError
from whyset.runbooks.model import Tag

_NONE = "none"
_SORTS = ("filler", "place", "time", "amount", "condition")
_MAX_TAGS_OFFERED = 30
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_OPENS_A_CONDITION = re.compile(
    r"(\b(in|on|with|without|from|under|whose|not|no)( an?| the)? |[在不无未非]|没有?)$", re.I
)
_DESCRIBES_A_KEY = re.compile(r"\s*的?\s*(节点|(pops?|nodes?|sites?|keys?)\b)", re.IGNORECASE)
_A_NAME_OR_AMOUNT = re.compile(r"[\d<>≤≥\"“「]|(?<!^)\b[A-Z]")


async def account_for_leftovers(reading: Reading, lexicon: Lexicon, asker: Asker) -> None:
    for run in list(runs(reading.tokens)):
        phrase = reading.written(run[0], run[-1])
        whole = Token(run[0].start, run[-1].end, "glue")
        tags = _alike(phrase, lexicon) if reading.role not in ("priority", "first-match") else []
        if tags and (tag := await _tag_meant(reading, run, tags, asker)):
            await _check_nothing_is_added(reading, run, tag, asker)
        elif not tags and await _is_filler(reading, whole, asker):
            reading.notes.append(f"“{phrase}” is read as stating no condition.")
            reading.passed_over.append(phrase.lower())
            reading.mark(whole)
            continue
        elif tags or not (tag := await _tag_in_other_words(reading, run, lexicon, asker)):
            raise _uncovered(reading, phrase, whole.start)
        reading.notes.append(f"“{phrase}” is read as {tag.name}.")
        _mention(reading, replace(whole, kind="mention", means=InTag(tag.name)))


def _mention(reading: Reading, token: Token) -> None:
    """In "CPU is busy", both ends point to one tag: that is one mention."""
    earlier = [each for each in reading.mentions if each.end <= token.start]
    if (
        earlier
        and earlier[-1].means == token.means
        and not wording.NEGATION.search(reading.frame, earlier[-1].end, token.start)
    ):
        token = replace(token, start=earlier[-1].start)
    reading.mark(token)


def _stems(text: str) -> set[str]:
    """The starts of English words, and pairs of Chinese characters."""
    for known in (wording.GLUE, wording.LINK, wording.NEGATION, re.compile(r"(?i)\b(pops?|nodes?)\b|节点")):
        text = known.sub(" ", text)
    english = {word[:4].casefold() for word in re.findall(r"[A-Za-z]{2,}|\d+\w*", text)}
    return english | set(re.findall(r"(?=([\u4e00-\u9fff]{2}))", text))


def _described(tag: Tag) -> str:
    return f"{' '.join(name_parts(tag.name))}. {tag.description}"


def _alike(phrase: str, lexicon: Lexicon) -> list[Tag]:
    """The tags that share the most words with the phrase."""
    shared = [(len(_stems(phrase) & _stems(_described(tag))), tag) for tag in lexicon.runbook.tags]
    most = max(count for count, _ in shared)
    return [tag for count, tag in shared if count == most > 0][:_MAX_TAGS_OFFERED]


async def _tag_meant(reading: Reading, run: list[Token], tags: list[Tag], asker: Asker) -> Tag | None:
    """ "CPU over 50%" is not a tag that says 90%, so such a tag is not offered."""
    numbers = set(_NUMBER.findall(reading.written(run[0], run[-1])))
    if not (tags := [tag for tag in tags if numbers <= set(_NUMBER.findall(_described(tag)))]):
        return None
    listed = [{"name": tag.name, "description": " ".join(tag.description.split())[:200]} for tag in tags]
    options = [*(tag.name for tag in tags), _NONE]
    answer = await asker.choose("prose_tag", "tag", options, text=reading.written(run[0], run[-1]), tags=listed)
    return next((tag for tag in tags if tag.name == answer), None)


async def _tag_in_other_words(reading: Reading, run: list[Token], lexicon: Lexicon, asker: Asker) -> Tag | None:
    """With no word in common, a choice counts only if the model declines when that tag is not on offer."""
    phrase = reading.written(run[0], run[-1])
    tags = [tag for tag in lexicon.runbook.tags if tag.description][:_MAX_TAGS_OFFERED]
    if len(tags) < 3 or _NUMBER.search(phrase) or await _sort(phrase, asker) != "condition":
        return None
    tag = await _tag_meant(reading, run, tags, asker)
    if tag is None or await _tag_meant(reading, run, [each for each in tags if each is not tag], asker):
        return None
    return tag


async def _check_nothing_is_added(reading: Reading, run: list[Token], tag: Tag, asker: Asker) -> None:
    """ "High CPU at night" is not the tag HighCpu."""
    described, stems = _described(tag), _stems(_described(tag))

    # "The origin answers" shares its words with "the origin does not answer".
    denied = [tag.description[found.end() :] for found in wording.NEGATION.finditer(tag.description)]
    phrase = reading.written(run[0], run[-1])
    if any(_stems(phrase) & _stems(each) for each in denied) and not wording.NEGATION.search(phrase):
        raise _uncovered(reading, phrase, run[0].start)

    def is_covered(token: Token) -> bool:
        written = reading.written(token)
        return bool(_stems(written) & stems) or written in described

    for extra in runs([replace(token, kind="glue") if is_covered(token) else token for token in run], within=()):
        phrase = reading.written(extra[0], extra[-1])
        is_a_limit = wording.LIMITING.search(phrase) or re.search(r"\b[A-Z][a-z]", phrase)
        if is_a_limit or (len(phrase) > 1 and await _sort(phrase, asker) not in ("filler", "condition")):
            raise _uncovered(reading, phrase, extra[0].start)


async def _is_filler(reading: Reading, whole: Token, asker: Asker) -> bool:
    """The model's word is not taken for names, numbers, or words that stand where a condition or a cause would."""
    before, after = reading.frame[: whole.start], reading.frame[whole.end :]
    cause_end = max((token.end for token in reading.tokens if token.kind == "cause"), default=whole.end)
    goes_on_from_cause = cause_end <= whole.start and re.fullmatch(r"\s*(and|or|与|和|或)?\s*", before[cause_end:])
    if (
        _A_NAME_OR_AMOUNT.search(reading.text, whole.start, whole.end)
        or wording.LIMITING.search(reading.written(whole))
        or _OPENS_A_CONDITION.search(before)
        or _DESCRIBES_A_KEY.match(after)
        or goes_on_from_cause
        or any(token.kind == "cause" and token.start == whole.end for token in reading.tokens)
    ):
        return False
    return await _sort(reading.written(whole), asker) == "filler"


async def _sort(phrase: str, asker: Asker) -> str | None:
    return await asker.choose("prose_words", "sort", _SORTS, text=phrase, chinese=bool(wording.CHINESE.search(phrase)))


def _uncovered(reading: Reading, phrase: str, start: int) -> NotationError:
    fix = 'Make it a tag and name that tag, test a dimension (`isp is "…"`), or remove these words.'
    return reading.not_understood(f"says “{phrase}”, which no tag, key or dimension covers.", fix, start)
