"""Finds the lines that are rules in an operator's prompt, and the text around them that is not."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from whyset.common.text import as_typed, fold, split_lines
from whyset.rules.lines import Line, read_line, with_labels
from whyset.rules.place import Place
from whyset.rules.problems import Problem, say

MAX_LINES = 2_000
MAX_LINE_CHARACTERS = 20_000
MAX_CHARACTERS = 200_000

_HEADING = re.compile(
    r"[-\s#*•【\[<]{0,120}(?:[一二三四五\d][、.]\s*)?(?:"
    r"(?P<rules>(?:根因|归类|归因|分类|判断|判定|诊断|分析|处理){0,2}(?:规则|逻辑)(?:如下)?|步骤(?:如下)?"
    r"|(?:(?:classification|decision|diagnosis)\s)?rules?|steps)"
    r"|(?P<input>输入(?:数据|集合|说明)?|inputs?(?:\s(?:data|sets))?)"
    r"|(?P<output>输出(?:要求|格式|结果|说明)?|(?:expected\s)?outputs?(?:\s(?:format|requirements))?)"
    r"|(?P<notes>(?<=# )(?:说明|备注|notes)(?=$))"
    r")[\s*]*(?:[】\]>][\s:]*|:[\s*]*|$)",
    re.IGNORECASE,
)
_DECORATION = re.compile(r"(`{3,}|~{3,})\s*[A-Za-z]*|[-=_*─━]{3,}|\"{3}|</\w+>")
_CONDITIONAL = re.compile(
    r"→|->|=>|⇒|禁止参与|take part"
    r"|除非|除外|除了|除.{1,20}外|例外|排除|如果|若(?!干)|否则|但|仅|只有|只对|不包括|忽略|跳过|优先|不算|视为"
    r"|\b(if|unless|except\w*|exclud\w+|only|but|otherwise|ignor\w+|skip|when|treat|priority|precedence)\b",
    re.IGNORECASE,
)
_DECLARED_INPUT = re.compile(r"(?:\d+[.、)]\s*)?[`*]*(\w+)[`*]*\s*:")
_NOTATION = re.compile(r"→|->|=>|停止|\bstop\b|=\s*\(?[\w.()]+\s*[-∩∪&|]|:$")


@dataclass(frozen=True)
class Passage:
    """Text that stands with the rules and is not enforced."""

    section: str
    line: int
    text: str


@dataclass
class Layout:
    rules: list[Line] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    too_large: Problem | None = None
    """If this is set, nothing else is."""

    @property
    def inputs(self) -> dict[str, int]:
        """The tags that the prompt's input section declares, with their lines."""
        items = (each for each in self.passages if each.section == "input")
        return {found[1]: item.line for item in items if (found := _declaration(item.text))}


def numbered(text: str) -> list[tuple[int, str]]:
    """The lines of a prompt, as they were before it was pasted."""
    return list(enumerate(as_typed(split_lines(text)), 1))


def lay_out(lines: Iterable[tuple[int, str]], tags: Collection[str] = ()) -> Layout:
    """`tags` are names that can't be the number of a step."""
    written = [(number, text) for number, text in lines if _has_content(text)]
    if too_large := _check_size(written):
        return Layout(too_large=too_large)
    headings = [_HEADING.match(fold(text)) for _, text in written]
    has_rules_heading = any(heading and heading["rules"] for heading in headings)
    section = "preamble" if has_rules_heading or _opens_with_input(written, headings) else "rules"
    rules: list[Line] = []
    passages = []
    for (number, text), heading in zip(written, headings, strict=True):
        if heading:
            section = str(heading.lastgroup)
            if section == "rules" and rules:
                rules.append(Line(Place(number, 1, f"Part{number}:")))
            text = " " * heading.end() + text[heading.end() :]
        elif section == "input" and not has_rules_heading and (_is_notation(text) or not _declaration(text)):
            section = "rules"
        if not text.strip():
            continue
        if section == "rules":
            rules.append(read_line(number, text))
        else:
            passages.append(Passage(section, number, text.strip()))
    return Layout(with_labels(rules, tags), passages)


def passage_warnings(passages: Iterable[Passage]) -> list[Problem]:
    return [
        Problem.warning(
            "not-enforced",
            Place(passage.line),
            say(
                "This seems to state an exception or a condition (“{words}”), but only the rules are enforced.",
                words=found[0],
            ),
            say("Move it into the rules."),
        )
        for passage in passages
        if (found := _CONDITIONAL.search(passage.text))
    ]


def _check_size(written: Sequence[tuple[int, str]]) -> Problem | None:
    if len(written) > MAX_LINES:
        message = say("The rules have more than {limit:,} lines.", limit=MAX_LINES)
        return Problem.error("limit", Place(written[MAX_LINES][0]), message, say("Split the runbook."))
    total = 0
    for number, text in written:
        if len(text) > MAX_LINE_CHARACTERS:
            message = say("This line has more than {limit:,} characters.", limit=MAX_LINE_CHARACTERS)
            return Problem.error("limit", Place(number), message, say("Make a long list of keys a tag."))
        if (total := total + len(text)) > MAX_CHARACTERS:
            message = say("The rules have more than {limit:,} characters.", limit=MAX_CHARACTERS)
            return Problem.error(
                "limit", Place(number), message, say("Make long lists of keys tags, or split the runbook.")
            )
    return None


def _opens_with_input(written: Sequence[tuple[int, str]], headings: Sequence[re.Match[str] | None]) -> bool:
    """With no heading of their own, the rules start where the list of inputs ends."""
    for (_, text), heading in zip(written, headings, strict=True):
        if heading or re.search(r"→|->|=>", fold(text)):
            return bool(heading and heading["input"])
    return False


def _declaration(text: str) -> re.Match[str] | None:
    return _DECLARED_INPUT.match(fold(read_line(0, text).place.text))


def _is_notation(text: str) -> bool:
    return bool(_NOTATION.search(fold(text).rstrip()))


def _has_content(text: str) -> bool:
    stripped = fold(text).strip()
    return bool(stripped) and not _DECORATION.fullmatch(stripped)
