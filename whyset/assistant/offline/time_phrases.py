"""Finds the words of a question that speak of time. `windows` puts them together."""

import re
from dataclasses import dataclass, replace

_DIGITS = "零〇一二两俩仨三四五六七八九十"
_ZH = rf"(?:\d{{1,4}}|[{_DIGITS}百]{{1,5}})"
_HOURS = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
ENGLISH_NUMBERS = {
    **{word: value for value, word in enumerate(_HOURS.split("|"), 1)},
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "forty-five": 45,
    "sixty": 60,
    "ninety": 90,
    "a": 1,
    "an": 1,
    "couple of": 2,
    "couple": 2,
    "half": 0.5,
    "half an": 0.5,
    "half a": 0.5,
    "quarter of an": 0.25,
}
_EN = rf"(?:\d{{1,5}}(?:\.\d+)?|{'|'.join(sorted(ENGLISH_NUMBERS, key=len, reverse=True))})"
_EN_HOUR = rf"(?:\d{{1,2}}|{_HOURS})"
_EN_UNIT = r"(?:seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|weeks?)"
_ZH_UNIT = r"(?:秒钟?|分钟|刻钟|小时|钟头|天|日|周|星期|min|h|m)"
AMOUNT = (
    rf"(?:{_EN}[ -]?)?{_EN_UNIT}(?: and a half)?(?![a-z])|\d{{1,5}}(?:\.\d+)? ?[smhd](?![a-z])"
    rf"|(?:\d{{1,4}}\.\d+|{_ZH}|半) ?个?半?{_ZH_UNIT}"
)
_SPAN = rf"(?:{AMOUNT})(?: ?(?=[\d{_DIGITS}])(?:{AMOUNT}))?"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_NTH = r"\d{1,2}(?:st|nd|rd|th)?"
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MERIDIEM = r" ?[ap]\.?m\b\.?"

# At each place the first kind that matches wins.
_KINDS = {
    "vague": r"recently|lately|earlier(?! (?:today|this))|the other (?:day|night)|a while(?: ago| back)?|tomorrow"
    r"|(?:a )?(?:few|several) (?:minutes|hours|days|weeks)|weekend|compared|前几天|前[两些]天|这几天|前段时间|前阵子"
    r"|(?:when|while) (?:i|we) (?:was|were|went|got|left|woke|came|had|did)|(?:around|since|until) when"
    r"|明天|后天|周末|几个?(?:小时|分钟|天)|[晚早午]高峰|相比|同比|环比|比(?=[昨前上])",
    "last": rf"(?:(?<=the )last|past|previous|preceding|last(?! week))[ ]{_SPAN}"
    rf"|(?:最近|过去|近|这|前|刚才|刚刚)的? ?{_SPAN}(?:以?内|以来)?|{_SPAN}(?:[以之]?内|以来)"
    # “For an hour” may be any hour, except in “has been … for an hour”: see `find_phrases`.
    rf"|(?:for (?:about |around |like |nearly |almost )?"
    r"|(?:extend|expand|widen|stretch)(?: it| that)? to |make (?:it|that) )"
    rf"(?=\d|an? |half|{_HOURS}){_SPAN}(?: now)?"
    rf"|(?:(?:拉长|拉|扩大|放大|延长|缩短|缩小)[到至成]|(?:已经|持续)了?) ?{_SPAN}了?",
    "same": r"(?:the |that )?same (?:time|window|period|slot|hours?)"
    r"|同一?(?:个)?(?:时间段?|时段|时候)|[这那]个?时[间段]段?",
    "now": r"(?:right|just) now|now|rn|atm|at present|currently|at the moment|a moment ago"
    r"|现在|目前|当前|此刻|刚才|刚刚|眼下|(?<=至)今(?![天日早晨晚])",
    "ago": rf"{_SPAN} ago|{_SPAN}[以之]?前",
    "date": rf"\d{{4}}[-/]\d{{1,2}}[-/]\d{{1,2}}(?:t(?=\d))?|(?:\d{{4}} ?年 ?)?{_ZH} ?月 ?{_ZH} ?[日号]?"
    rf"|{_ZH} ?[日号](?!机|线|节点)|{_MONTH}\.? {_NTH}(?![:\d]|{_MERIDIEM})(?:,? \d{{4}})?"
    rf"|{_NTH} (?:of )?{_MONTH}(?:,? \d{{4}})?|\d{{1,2}}(?:st|nd|rd|th)"
    # 3/1 has two readings, and 9/16 one.
    r"|(?<![/.])(?:(?:1[0-2]|0?[1-9])/(?:1[3-9]|2\d|3[01])|(?:1[3-9]|2\d|3[01])/(?:1[0-2]|0?[1-9]))(?![/.]\d)"
    r"|(?<![-.:])(?:1[0-2]|0?[1-9])-(?:1[3-9]|2\d|3[01])(?= \d\d?:\d\d)",
    "weekday": rf"(?:last |this )?(?:{'|'.join(WEEKDAYS)}|mon|tues?|wed|thur?s?|fri|(?:sat|sun)(?= \d))"
    r"|(?:上|本|这)?个?(?:周|星期|礼拜)[一二三四五六日天]",
    "period": r"(?:last|this) week|this hour|[上本这]个?(?:周|星期)|上一?个小时|这个小时",
    "day": r"(?:the )?day before yesterday|yesterday|yday|today|tdy|大前天|前[天日]|[昨今][天日儿]"
    r"|[昨今前](?=[晚夜早晨])",
    "part": r"(?:last|this) (?:night|morning|afternoon|evening)|this [ap]m"
    r"|early (?:this )?morning|tonight|overnight|morning"
    r"|afternoon|evening|night|凌晨|清晨|早上|早晨|上午|中午|下午|傍晚|晚上|晚间|夜里|夜间|半夜|深夜|(?<=[昨今前])[晚夜早晨]",
    "clock": rf"\d{{1,2}}:\d\d(?::\d\d(?:\.\d+)?)?(?:{_MERIDIEM}|z\b)?|{_EN_HOUR}(?:\.\d\d)?(?:{_MERIDIEM}| o'clock)"
    r"|(?:[01]\d|2[0-3])[0-5]\d(?= ?(?:-|~|to) ?(?:[01]\d|2[0-4])[0-5]\d\b)"
    r"|(?:(?<=\d{4}[-~])|(?<=\d{4} to )|(?<=\d{4} - ))(?:[01]\d|2[0-4])[0-5]\d"
    rf"|noon|midday|midnight|(?!(?<=了)一点){_ZH} ?[点时](?![间延长])钟?"
    rf"(?:半|整|多钟?(?=[到至])|[一三]刻| ?{_ZH}(?![\dx%.]) ?分?)?",
    "zone": r"(?:utc|gmt)(?: ?[+-]\d{1,2}(?::?\d\d)?)?(?: ?时间| time)?|北京时间|(?:beijing|china) time"
    r"|(?<=:\d\d) ?\+\d\d:?\d\d|(?:(?<=t\d\d:\d\d:\d\d)|(?<=t\d\d:\d\d))-\d\d:\d\d",
    "since": r"since|after|starting(?: from| at)?|自从|自|从",
    "onwards": r"onwards?|以来|[以之]后|开始|起(?!来|因)|后",
    "before": r"before|[以之]前|前",
    "link": r"up to|to|until|till|through|and|[-–—~]|到|至|和",
    "span": _SPAN,
    "number": _EN_HOUR,
    "lately": r"最近|近期|近来",
}
_PHRASE = re.compile(
    "|".join(
        rf"(?P<{kind}>(?:(?<![a-z0-9])|(?![a-z0-9])|(?<=\dt))(?:{pattern})(?:(?![a-z0-9])|(?<![a-z0-9])|(?<=\dt)))"
        for kind, pattern in _KINDS.items()
    )
)
_FILLERS = ("", "the", "about", "around", "like", "roughly", "approx", "maybe", "at", "大概", "大约", "差不多")
_GREETING = re.compile(
    r"^(?:good )?(?:morning|afternoon|evening)(?=[,.!]| (?:folks|all|team|guys|everyone)\b)"
    r"|[早上下中晚][上午]好(?![多像几])|大(?:半夜|晚上|清早)的?"
)
_ANCHORS = {"date", "weekday", "period", "day", "part", "clock", "ago", "count", "now", "zone"}


@dataclass(frozen=True)
class Phrase:
    kind: str
    text: str
    start: int
    end: int


def find_phrases(text: str) -> list[Phrase]:
    """`text` is folded and in lower case. Words such as “to” and bare numbers count only beside a time."""
    text = _GREETING.sub(lambda greeting: " " * len(greeting[0]), text)
    found = [Phrase(each.lastgroup or "", each[0].strip(), *each.span()) for each in _PHRASE.finditer(text)]
    is_ongoing = re.search(r"\b(?:been|is|are)\b|'s\b", text) and not re.search(r"\b(?:did|was|were)\b", text)
    found = [
        each
        for each in found
        if not _is_part_of_a_name(text, each) and (is_ongoing or not each.text.startswith("for "))
    ]

    def beside(index: int, step: int) -> str:
        if not 0 <= (other := index + step) < len(found):
            return ""
        first, second = found[min(index, other)], found[max(index, other)]
        return found[other].kind if text[first.end : second.start].strip() in _FILLERS else ""

    for index, each in enumerate(found):
        if each.kind == "number" and beside(index, 1) == "link" and beside(index + 1, 1) == "ago":
            if each.text.isdigit() and found[index + 2].text[0].isdigit():
                found[index] = Phrase("count", each.text, each.start, each.end)
        elif each.kind == "number" and (
            any(beside(index, step) == "link" and beside(index + step, step) == "clock" for step in (1, -1))
            or re.search(r"\b(?:at|since|between|from|around) $", text[: each.start])
        ):
            found[index] = Phrase("clock", each.text, each.start, each.end)

    times = [each for each in found if each.kind not in ("link", "number")]
    if [each.kind for each in times] == ["span"] and _stands_apart(text, times[0]):
        return [replace(times[0], kind="last")]

    def counts(index: int, kind: str) -> bool:
        before, after = beside(index, -1), beside(index, 1)
        return {
            "number": False,
            "span": False,
            "link": after in _ANCHORS and (before in _ANCHORS | {"onwards"} or found[index].text in ("until", "till")),
            "since": after in _ANCHORS,
            "onwards": before in _ANCHORS and not text[found[index].start :].startswith("后端"),
            "before": (after if found[index].text == "before" else before) in _ANCHORS
            and not text[found[index].start :].startswith(("前后", "前端")),
        }.get(kind, True)

    return [each for index, each in enumerate(found) if counts(index, each.kind)]


def _stands_apart(text: str, span: Phrase) -> bool:
    """A terse question ends with its window, as in “stalls vietnam 5min”. A threshold or an interval is none."""
    before = text[: span.start]
    is_measure = re.search(r"(?:\b(?:for|by|every|than|above|below|over|under|of|back|an?)|[<>=≥≤每过于到]) ?$", before)
    is_short = re.fullmatch(r"[\d.]+ ?(?:m|mins?|minutes?|h|hrs?|hours?|分钟|小时)", span.text)
    return bool(is_short and before.endswith(" ") and not is_measure and not text[span.end :].strip(" ?.。"))


def _is_part_of_a_name(text: str, phrase: Phrase) -> bool:
    """As the 10 in `edge-10`, or the 5 in `5.15` and `5%`."""
    if phrase.kind != "number":
        return False
    return bool(re.search(r"[a-z]-$|\d\.$", text[: phrase.start]) or re.match(r"\.\d| ?%|-[a-z]", text[phrase.end :]))


def number(written: str) -> float:
    """Raises ValueError."""
    if written in ENGLISH_NUMBERS:
        return ENGLISH_NUMBERS[written]
    if written.isascii():
        return float(written)
    if re.search("[一二两三四五六七八九]{2}", written) and not re.fullmatch("二[〇零]..", written):
        raise ValueError(f"{written} is “one or two”, not twelve")
    import cn2an  # type: ignore[import-untyped]  # Most questions have no Chinese numeral.

    return float(cn2an.cn2an(written.translate(str.maketrans("〇俩仨", "零两三")), "smart"))
