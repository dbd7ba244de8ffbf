"""Reads a question with no model and no I/O. Every word is grounded, or asked about."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from whyset.assistant.intent import Condition, Context, Doubt, Reading, Route, Scenario, Uncovered, WhyNot
from whyset.assistant.offline.parsing import Parse
from whyset.assistant.offline.pieces import everyday_pieces, lower, tidy
from whyset.assistant.offline.scope import in_context, scope_of
from whyset.assistant.offline.subjects import Subject
from whyset.assistant.offline.time_phrases import find_phrases

# Less than this between the two best runbooks is no reason to prefer one.
_CLEAR_LEAD = 0.35
_WHY_NOT = re.compile(
    r"why (?:not|(?:is|was)(?:n't| not)|(?:is|was) \S+ not)|how come .*\bnot\b|(?:为什么|为啥|为何|怎么)不[是算]"
)
_THAT_ONE = re.compile(
    r"\b(?:that|this|first) (?:one|key|verdict)\b|\bexplain\b|\bevidence\b|[这那]个|第一个|它|解释|依据"
)
_REFERS_BACK = re.compile(r"\b(?:that time|then)\b|当时|那时|[那这]段时间")
_AS_BEFORE = ("也", "also", "too", "那边", "那里", "over there")
_OPENING = re.compile(r"(?i)^(?:ok|okay|good|thanks|and|[,. ])*now,? (?=[a-z])")
_DROPPING = re.compile(r"(?i)^(?:ok|okay|and|please|also|,| )*drop (?!in |of |at |for |on )")
_SHARE = re.compile(r"\b(?:percentage|share|proportion|fraction) of\b|占")
_ASKS_FOR_A_VALUE = re.compile(
    r"^what(?:'s| is| was| are| were) (?:the|our)\b|^list\b|^列出|\b(?:per|each)\b|各(?![位种])|每个"
)
_REPEATS = re.compile(r"\bevery \d+ ?[a-z]+|\bevery (?:minute|hour|morning)|每 ?[\d一二两三五十半]+ ?个?(?:分钟|小时)")


def completed(question: str, context: Context) -> str:
    """A short reply to a question back, put into the question that it was about."""
    text = tidy(question)
    if not (context.doubt and context.doubt.around):
        return text
    roles = {each.role for each in everyday_pieces(text)}
    # “Why traffic fell” can be the answer to which runbook is meant.
    is_new = bool(roles & {"why", "rank"} and (context.doubt.kind != "runbook" or find_phrases(lower(text))))
    if context.doubt.kind == "uncovered":
        is_new = text not in context.doubt.choices
    if is_new and not any(lower(text) in lower(choice) for choice in context.doubt.choices):
        return text
    before, after = context.doubt.around
    reply = re.sub(r"(?i)^(?:i meant?|我说的是|我是说|是)", "", text).strip(" .。!?")
    if context.doubt.kind == "time-half" and all(each.kind == "part" for each in find_phrases(lower(reply))):
        reply = f"{reply} {context.doubt.words}"
    return tidy(f"{before} {reply} {after}")


def route(question: str, subjects: Sequence[Subject], now: datetime, context: Context | None = None) -> Route:
    context = context or Context()
    text = tidy(question)
    earlier = context.reading
    if earlier:
        # In “now drop Seoul”, neither is “now” a time nor “drop” a fall in anything.
        text = _DROPPING.sub("without ", _OPENING.sub("and ", text))
    parses = [Parse(text, subject) for subject in subjects]
    same = next((each for each in parses if earlier and each.subject.runbook.name == earlier.runbook), None)
    if same and context.run and (about_verdict := _why_not(same, context)):
        return about_verdict
    if not isinstance(parse := _choose(parses, same, context), Parse):
        return _of_every_runbook(parses, now) or parse if isinstance(parse, Doubt) else parse
    return read(parse, now, earlier if _continues(parse) else None)


def _of_every_runbook(parses: list[Parse], now: datetime) -> Reading | None:
    """“What happened yesterday?” names a period and nothing else, and so asks for its whole timeline."""
    if any(
        each.fit or each.leftovers or each.has("value", "scenario", "condition") or not each.times for each in parses
    ):
        return None
    if (
        not isinstance(first := read(parses[0], now), Reading)
        or first.end - first.start <= parses[0].subject.runbook.window
    ):
        return None
    # One period, whichever zones the runbooks are in.
    return replace(first, also=[replace(first, runbook=each.subject.runbook.name) for each in parses[1:]])


def _continues(parse: Parse) -> bool:
    """A question that names its own topic starts afresh, unless it refers back. 呢 also ends any “why”."""
    text = lower(parse.text)
    links = [each for each in parse.pieces if each.role == "again" and not (each.text == "呢" and parse.has("why"))]
    is_same_time = any(each.kind == "same" for each in parse.times)
    adds = parse.has("also") and not parse.has("why")
    # “回源是不是也慢了” has no scope but the earlier one.
    adds |= not parse.has("value", "when") and any(lower(each.text) in _AS_BEFORE for each in parse.pieces)
    opening = next((each.role for each in parse.pieces if each.role not in ("plain", "comma")), "")
    return bool(links or is_same_time or adds or opening == "and" or not parse.fit or _REFERS_BACK.search(text))


def _choose(parses: list[Parse], same: Parse | None, context: Context) -> Parse | Doubt | Uncovered:
    ranked = sorted(parses, key=_merit, reverse=True)
    if not ranked:
        return Uncovered()
    best = ranked[0]
    if _wants_figures(best):
        return Uncovered()
    if context.is_open and not (best.directions or best.has("why", "trouble", "runbook")) and _continues(best):
        return Uncovered()
    if best.fit:
        rivals = [each for each in ranked if each.fit and _merit(best) - _merit(each) < _CLEAR_LEAD]
    elif context.is_open:
        return Uncovered()
    elif same and not same.is_contrary and not any(each.role == "topic" for each in same.leftovers):
        return same if same.has("value", "when", "scenario", "condition", "again", "only", "not") else Uncovered()
    elif any(_speaks_of_something_else(each) for each in ranked):
        return Uncovered()
    else:
        rivals = [each for each in ranked if len(each.leftovers) == len(best.leftovers)]
    if same in rivals and same and same.has("again"):
        return same
    if len(rivals) > 1:
        return Doubt("runbook", choices=[each.subject.runbook.name for each in rivals], around=(f"{best.text} ,", ""))
    return rivals[0]


def _merit(parse: Parse) -> float:
    return parse.fit + 10 * bool(parse.fit) - 0.4 * len(parse.leftovers)


def wants_an_action(parse: Parse) -> bool:
    return bool(_REPEATS.search(lower(parse.text))) or (parse.has("act") and not parse.has("why"))


def _wants_figures(parse: Parse) -> bool:
    text = lower(parse.text)
    if wants_an_action(parse):
        return True
    if parse.has("why", "runbook"):
        return False
    is_about_alerts = parse.directions or parse.has("trouble")
    asks_for_values = parse.has("count") or bool(_ASKS_FOR_A_VALUE.search(text) or _SHARE.search(text))
    return parse.has("rank") or (asks_for_values and not is_about_alerts)


def _speaks_of_something_else(parse: Parse) -> bool:
    """For a question with no word of any runbook's topic. “What happened in Spain?” may still mean the only one."""
    names_a_symptom = any(each.role == "scenario" and each not in parse.negated for each in parse.pieces)
    if parse.is_contrary or any(each.role == "topic" for each in parse.leftovers):
        return True
    if any(each.is_chatter and each.role == "plain" for each in parse.pieces) and not parse.has("value"):
        return True
    if names_a_symptom and not parse.has("trouble", "only", "because", "causing"):
        return True
    return not parse.has("why", "trouble", "value") or (bool(parse.leftovers) and not parse.has("in", "value", "of"))


def read(parse: Parse, now: datetime, earlier: Reading | None = None) -> Reading | Doubt:
    """The question as one for this runbook. It keeps from `earlier` whatever it does not change."""
    if doubt := parse.doubt():
        return doubt
    # A runbook that doesn't say what it is about can't be told from a symptom's name.
    symptoms = [each.text for each in parse.pieces if each.role == "topic" and not parse.subject.has_topic]
    if unread := [each for each in parse.unused if each not in symptoms]:
        return Doubt("unread", ", ".join(dict.fromkeys(unread)))
    if isinstance(scope := scope_of(parse, now, earlier), Doubt):
        return scope
    scenarios = [
        Scenario(each.names[0][0], each.names[0][1], each not in parse.negated)  # type: ignore[arg-type]
        for each in parse.pieces
        if each.role == "scenario"
    ]
    conditions = [Condition(each.text, each not in parse.negated) for each in parse.pieces if each.role == "condition"]
    reading = replace(scope, scenarios=list(dict.fromkeys(scenarios)), conditions=conditions, unused=parse.unused)
    return _unclear_addition(reading, earlier, parse) or in_context(reading, earlier, parse)


def _unclear_addition(new: Reading, earlier: Reading | None, parse: Parse) -> Doubt | None:
    """“Japan too” may add to the earlier place, and a scenario that was left out may be wanted back or alone."""
    if not earlier or parse.has("also", "only"):
        return None
    may_add = new.where.keys() & earlier.where.keys() and any(
        lower(each.text) in _AS_BEFORE[:3] for each in parse.pieces
    )
    is_back = any(each.wanted and replace(each, wanted=False) in earlier.scenarios for each in new.scenarios)
    named = ", ".join(each.text for each in parse.pieces if each.role in ("value", "scenario"))
    return Doubt("addition", named) if may_add or is_back else None


def _why_not(parse: Parse, context: Context) -> WhyNot | Doubt | None:
    text, subject = lower(parse.text), parse.subject
    values = [each.names[0] for each in parse.pieces if each.role == "value"]
    keys = [value for name, value in values if name == subject.runbook.key]
    keys = keys or [key for key in context.keys if any(lower(each.text) == lower(key) for each in parse.leftovers)]
    asks_why = _WHY_NOT.search(text) or (parse.has("why") and not parse.fit and (keys or _THAT_ONE.search(text)))
    if not asks_why or parse.times or len(values) > len(keys):
        return None
    leftovers = [each for each in parse.leftovers if each.text not in keys and lower(each.text) != "first"]
    if named := next((each for each in leftovers if re.search(r"\d", each.text) and "-" in each.text), None):
        return Doubt("key", named.text, context.keys[:8])
    if not keys and (len(context.keys) == 1 or re.search("first|第一", text)):
        keys = context.keys[:1]
    if len(keys) != 1:
        return Doubt("key", choices=context.keys[:8], around=(f"{parse.text} ,", ""))
    spoken = [each.text for each in parse.pieces if each.role == "scenario" or each in leftovers]
    causes = [name for words in spoken for kind, name in subject.scenarios_like(words) if kind == "cause"]
    causes += [each.names[0][1] for each in parse.pieces if each.role == "scenario" and each.names[0][0] == "cause"]
    return Doubt("unread", ", ".join(spoken)) if spoken and not causes else WhyNot(keys[0], [*dict.fromkeys(causes)])
