"""Reads a question as a tally. One word that it can't place, and it is none."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Literal

from whyset.assistant.intent import Doubt, Reading, Tally
from whyset.assistant.offline.parsing import Parse
from whyset.assistant.offline.pieces import Piece, lower
from whyset.assistant.offline.scope import in_context, scope_of
from whyset.assistant.offline.subjects import Subject
from whyset.assistant.offline.tally_columns import (
    SHORT_FOR,
    Mention,
    Metric,
    dimension_called,
    meant_by,
    metrics_in,
    named_in,
    nearest,
    spellings,
)
from whyset.assistant.offline.time_phrases import find_phrases, number
from whyset.executor.schema import Source

_WORDS = {
    "high": "most top highest largest biggest rank ranking 最多 最高 最大 排名 排行",
    "low": "least bottom lowest smallest fewest 最少 最低 最小",
    "sum": "total sum 总数 总共 一共 总量 合计",
    "avg": "average avg mean 平均",
    "max": "peak max maximum 峰值",
    "min": "minimum min",
    "each": "each every by per 各 每个 按 分别",
    "share": "rate ratio 率 比例 占比",
    # Far fewer than a question about causes may pass over: “other”, “users” or “than usual” change a figure.
    "filler": """a the is are was were be been do does did has have had having get got see saw seen what what's which
        how_many how_much me us we our there tell show give list find please can you all overall number count amount
        so far serve served 了 吗 是 有 都 请 请问 帮 帮我 我 我们 看 看看 看下 查 查查 查下 查询 统计 列出
        给我 一下 哪 哪些 哪个 个 多少 是多少 所有 全部 全网 数 量""",
}
_PART = {word.replace("_", " "): part for part, words in _WORDS.items() for word in words.split()}
# Whole numbers can be a level too, such as servers that are up. These words say that they are counted.
_COUNTING = (
    "most",
    "fewest",
    "top",
    "bottom",
    "how many",
    "number",
    "count",
    "最多",
    "最少",
    "多少",
    "是多少",
    "数",
    "量",
)
_SETTLED_ELSEWHERE = (
    "when",
    "value",
    "not",
    "non",
    "aside",
    "only",
    "and",
    "in",
    "of",
    "again",
    "also",
    "comma",
    "stop",
)
_COMPARING = ("compared", "相比", "同比", "环比", "比")
_MEASURE = ("topic", "unknown", "scenario", "plain")
_COUNT = r"\d{1,2}|one|two|three|four|five|six|seven|eight|nine|ten|fifteen|twenty|[一二两三四五六七八九十]{1,3}"
_HOW_MANY = re.compile(
    rf"(?:^|\b(?:top|bottom|which|the|list|show|me) )(?P<a>{_COUNT})(?= )|top ?(?P<b>\d{{1,2}})(?![\da-z])"
    rf"|前 ?(?P<c>{_COUNT})(?!\d) ?[个名家]?|(?<![\da-z])(?P<d>{_COUNT}) ?[个名家]"
)


Parts = dict[str, list[Piece]]


def read_tally(
    text: str, subjects: Sequence[Subject], sources: Sequence[Source], now: datetime, earlier: Tally | None = None
) -> Tally | Doubt | None:
    """A follow-up that names no measure keeps from `earlier` whatever it does not change."""
    metrics = metrics_in(sources)
    rest, limit = _without_limit(text)
    if named := named_in(rest, metrics):
        rest = _blanked(rest, *named.span)
    same = [each for each in subjects if earlier and each.runbook.name == earlier.scope.runbook]
    if not (parse := closest(rest, [*same, *subjects])) or (parts := _parts(parse)) is None:
        return None
    words = [each for each in parse.pieces if any(each in parts.get(role, ()) for role in _MEASURE)]
    places = (each for each in words if parse.is_unknown_place(each) and not meant_by(each.text, metrics))
    if place := next(places, None):
        return replace(parse.name_doubt(place), around=(text[: place.start], text[place.end :]))
    by = _grouping(parse, parts, sources)
    if by is False or not _is_one_phrase(parse, words) or (named and words):
        return None

    kept = None if named or words else earlier
    follows = earlier if kept or parse.has("again") else None
    if follows and (kept or not parts.keys() & {"high", "low", "each", "sum", "avg", "max", "min"}):
        by, limit = by or follows.by, limit or follows.limit
    if kept:
        named = Mention((0, 0), [each for each in metrics if each.is_in(kept.table, kept.column)])
    elif words:
        start, end = words[0].start, words[-1].end
        named = Mention((start, end), meant_by(text[start:end], metrics, text[end : end + 1].strip()))
    scope = scope_of(parse, now, earlier.scope if earlier else None)
    if isinstance(scope, Reading):
        scope = in_context(scope, follows.scope if follows else None, parse)
    if not named or (limit and not by):
        return None

    needed = {*filter(None, [by]), *(() if isinstance(scope, Doubt) else (*scope.where, *scope.exclude))}
    fitting = [each for each in named.metrics if each.is_share or "share" not in parts]
    if not (fitting := nearest(fitting, needed, parse.subject, sources)):
        return None
    if len(fitting) > 1:
        start, end = named.span
        return Doubt("dimension", text[start:end], spellings(fitting), (text[:start], text[end:]))
    if isinstance(scope, Doubt):
        return replace(scope, around=None)
    if scope.unused or not (how := _aggregate(parts, fitting[0], by, follows)):
        return None
    descending = "low" not in parts and ("high" in parts or not follows or follows.descending)
    is_added = how != "sum" and (fitting[0].is_flow or fitting[0].is_count)
    return Tally(scope, fitting[0].source.name, fitting[0].column.name, how, by, descending, limit, is_added)


def closest(text: str, subjects: Sequence[Subject]) -> Parse | None:
    """As seen from the runbook that knows most of the question's names, and then is most about it."""
    parses = [Parse(text, subject) for subject in subjects]
    return max(
        parses, key=lambda each: (sum(p.role in ("value", "dimension") for p in each.pieces), each.fit), default=None
    )


def _parts(parse: Parse) -> Parts | None:
    """The pieces by the part that they play in a tally. None if one can play none."""
    parts: Parts = {}
    for piece in parse.pieces:
        role = "dimension" if piece.text in SHORT_FOR else piece.role
        parts.setdefault(_PART.get(lower(piece.text), role), []).append(piece)
    is_comparing = any(each.text in _COMPARING for each in parse.times)
    if parse.has_stray_time or parse.idle_negations or is_comparing or {"high", "low"} <= parts.keys():
        return None
    return parts if parts.keys() <= {*_WORDS, *_SETTLED_ELSEWHERE, *_MEASURE, "thing", "dimension"} else None


def _without_limit(text: str) -> tuple[str, int | None]:
    folded = lower(text)
    for phrase in find_phrases(folded):
        folded = _blanked(folded, phrase.start, phrase.end)
    if not (found := _HOW_MANY.search(folded)) or not found.lastgroup:
        return text, None
    span = found.span(found.lastgroup) if found[0].isascii() else found.span()
    try:
        limit = int(number(found[found.lastgroup]))
    except ValueError:
        return text, None
    return (_blanked(text, *span), limit) if limit else (text, None)


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + " " * (end - start) + text[end:]


def _is_one_phrase(parse: Parse, measure: list[Piece]) -> bool:
    """In “5xx in Atlantis” and “5xx and latency”, the last word is not part of the measure."""
    places = [parse.pieces.index(each) for each in measure]
    return not places or (places[-1] - places[0] < len(places) and all(each not in parse.negated for each in measure))


def _grouping(parse: Parse, parts: Parts, sources: Sequence[Source]) -> str | Literal[False] | None:
    """The dimension to give a row each, if any. False if it is not clear."""
    subject, pieces = parse.subject, parse.pieces
    filtered = {name for each in pieces if each.role == "value" for name, _ in each.names}
    groups = set()
    for piece in (*parts.get("thing", ()), *parts.get("dimension", ())):
        if piece.role == "thing":
            name: str | None = subject.runbook.key
        else:
            name = piece.names[0][0] if piece.names else dimension_called(piece.text, subject.values, sources)
        before = pieces[: pieces.index(piece)][-1:]
        if not name or any(each.role == "count" for each in before):
            return False
        beside = [each for each in pieces if piece.start - 1 <= each.end and each.start <= piece.end + 1]
        if not (piece.role != "thing" and name in filtered and any(each.role == "value" for each in beside)):
            groups.add(name)
    if not parts.keys() & {"high", "low", "each"}:
        return None if groups <= {subject.runbook.key} and "which" not in lower(parse.text) else False
    if "each" in parts and not groups:
        # “联通和电信分别是多少”
        named = Counter(each.names[0][0] for each in pieces if each.role == "value" and each not in parse.negated)
        groups = {name for name, count in named.items() if count > 1}
    if len(groups) > 1 or ("each" in parts and not groups):
        return False
    return groups.pop() if groups else None


def _aggregate(
    parts: Parts, metric: Metric, by: str | None, earlier: Tally | None
) -> Literal["sum", "avg", "max", "min"] | None:
    hows: tuple[Literal["sum", "avg", "max", "min"], ...] = ("sum", "avg", "max", "min")
    said = [how for how in hows if how in parts]
    extreme: Literal["max", "min"] | None = "max" if "high" in parts else "min" if "low" in parts else None
    if metric.is_flow and "sum" in said:
        # A flow is added up over keys anyway.
        said = [how for how in said if how != "sum"] or ([] if extreme else ["avg"])
    if len(said) > 1 or (said == ["sum"] and not metric.is_count):
        return None
    if said == ["avg"] and "each" in parts and metric.is_count:
        return None  # “Average requests per POP” may ask for one number, or for one a POP.
    if extreme and not by:
        # “The highest total” of no group is not a figure.
        return None if said and said != [extreme] else extreme
    if said:
        return said[0]
    if earlier and (earlier.how != "sum" or metric.is_count):
        return earlier.how
    words = {lower(each.text) for pieces in parts.values() for each in pieces}
    return "sum" if metric.is_count and not words.isdisjoint(_COUNTING) else "avg"
