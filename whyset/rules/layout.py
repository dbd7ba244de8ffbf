"""Finds the lines that are rules in an operator's prompt, and the text around them that is not."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from whyset.rules.plan import Place
from whyset.rules.problems import Problem
from whyset.rules.scanner import fold

_HEADING = re.compile(
    r"[\s#*【\[]*(?:[一二三四五\d][、.]\s*)?"
    r"(?:(?P<rules>规则|rules?)|(?P<input>输入|inputs?)|(?P<output>输出(?:要求|格式)?|outputs?(?:\s+format)?))"
    r"[\s*]*(?:[】\]][\s:]*|:[\s*]*|$)",
    re.IGNORECASE,
)
# A true minus sign is no bullet, nor is a hyphen glued to a name: either could mean "without this set".
_BULLET = re.compile(r"(?:[-–—－](?![->]|(?!if\b)[A-Za-z])|[*+>](?=\s)|[•·●○◦▪■‣・①-⑳]|[(（]?\d+[.)）、．](?!\d))\s*")
_SUBHEADING = re.compile(r"#{3,6}\s+(?=\S+(\s\d+)?\s*[:：])")
_DECORATION = re.compile(r"(`{3,}|~{3,})\s*[A-Za-z]*|[-=_*]{3,}")
_CONDITIONAL = re.compile(
    r"→|->|=>|⇒|禁止参与|take part"
    r"|除非|除外|除了|除.{1,20}外|例外|排除|如果|若(?!干)|否则|但|仅|只有|只对|不包括|忽略|跳过|优先|不算|视为"
    r"|\b(if|unless|except\w*|exclud\w+|only|but|otherwise|ignor\w+|skip|when|treat|priority|precedence)\b",
    re.IGNORECASE,
)
_DECLARED_INPUT = re.compile(r"(\w+)\s*:")


@dataclass(frozen=True)
class Line:
    """A line of rules. `place` is its text without indentation and bullet."""

    place: Place
    indent: int = 0
    bulleted: bool = False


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

    @property
    def inputs(self) -> dict[str, int]:
        """The tags that the prompt's input section declares, with their lines."""
        items = ((_line(each.line, each.text), each.line) for each in self.passages if each.section == "input")
        return {found[1]: number for item, number in items if (found := _DECLARED_INPUT.match(fold(item.place.text)))}


def numbered(text: str, first_line: int = 1) -> list[tuple[int, str]]:
    return list(enumerate(re.split(r"\r\n|\r|\n", text), first_line))


def lay_out(lines: Iterable[tuple[int, str]]) -> Layout:
    """Without a 规则/Rules heading of its own, the whole text is rules."""
    written = [(number, text) for number, text in lines if _has_content(text)]
    headings = [_HEADING.match(fold(text)) for _, text in written]
    has_rules_heading = any(heading and heading["rules"] for heading in headings)
    section = "preamble" if has_rules_heading else "rules"
    layout = Layout()
    for (number, text), heading in zip(written, headings, strict=True):
        if heading and has_rules_heading:
            section = str(heading.lastgroup)
            text = " " * heading.end() + text[heading.end() :]
        if not text.strip():
            continue
        if section == "rules":
            layout.rules.append(_line(number, text))
        else:
            layout.passages.append(Passage(section, number, text.strip()))
    return layout


def passage_warnings(passages: Iterable[Passage]) -> list[Problem]:
    return [
        Problem.warning(
            "not-enforced",
            Place(passage.line),
            f"This seems to state an exception or a condition (“{found[0]}”), but only the rules are enforced.",
            "Move it into the rules.",
        )
        for passage in passages
        if (found := _CONDITIONAL.search(passage.text))
    ]


def _has_content(text: str) -> bool:
    stripped = fold(text).strip()
    return bool(stripped) and not _DECORATION.fullmatch(stripped)


def _line(number: int, text: str) -> Line:
    indent = start = len(text) - len(fold(text).lstrip())
    if marker := (bullet := _BULLET.match(text, indent)) or _SUBHEADING.match(text, indent):
        start = marker.end()
    return Line(Place(number, start + 1, text[start:].rstrip()), indent, bulleted=bool(bullet))
