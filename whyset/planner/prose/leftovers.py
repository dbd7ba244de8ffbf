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
    """ "High CPU at night" is not the tag HighCpu, and nor is "CPU over 50%" if the tag says 90%."""
    described, stems = _described(tag), _stems(_described(tag))
    if set(_NUMBER.findall(reading.written(run[0], run[-1]))) - set(_NUMBER.findall(described)):
        raise _uncovered(reading, reading.written(run[0], run[-1]), run[0].start)

    def is_covered(token: Token) -> bool:
        written = reading.written(token)
        return bool(_stems(written) & stems) if written.isascii() else written in described

    for extra in runs([replace(token, kind="glue") if is_covered(token) else token for token in run], within=()):
        phrase = reading.written(extra[0], extra[-1])
        if len(phrase) > 1 and await _sort(phrase, asker) not in ("filler", "condition"):
            raise _uncovered(reading, phrase, extra[0].start)


async def _is_filler(reading: Reading, whole: Token, asker: Asker) -> bool:
    if _A_NAME_OR_AMOUNT.search(reading.text, whole.start, whole.end):
        return False
    return await _sort(reading.written(whole), asker) == "filler"


async def _sort(phrase: str, asker: Asker) -> str | None:
    return await asker.choose("prose_words", "sort", _SORTS, text=phrase, chinese=bool(wording.CHINESE.search(phrase)))


def _uncovered(reading: Reading, phrase: str, start: int) -> NotationError:
    fix = 'Make it a tag and name that tag, test a dimension (`isp is "…"`), or remove these words.'
    return reading.not_understood(f"says “{phrase}”, which no tag, key or dimension covers.", fix, start)
