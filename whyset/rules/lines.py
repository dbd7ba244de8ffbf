"""Lines of rules, apart from their indentation and bullets, and the labels that begin steps, in any spelling."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from whyset.common.text import fold
from whyset.rules.free_text import reads_as_condition
from whyset.rules.place import Place
from whyset.rules.plan import assigned_name
from whyset.rules.scanner import set_names, step_name

# A true minus sign is no bullet, nor is a hyphen glued to a name: either could mean "without this set".
# Word's own bullets paste as private characters, or as the letters o, l and Ø before a tab.
_BULLET = re.compile(
    r"(?:[-–—－](?![->－＞—]|(?!if\b)[A-Za-z])|[*+>＊＋](?=\s)|[olnuvØ§](?=\t| {2,}[∩若])"
    r"|[•·∙●○◦▪▫■□◆◇★☆▶►▸➢➤✓✔✅☑‣⁃・\uf06c\uf06e\uf075\uf076\uf0a7\uf0b7\uf0d8\uf0fc]\ufe0f?)\s*(?:\[[ xX]\]\s+)?"
)

_CHINESE = "一二三四五六七八九十"
_ID = r"[A-Z]\d{0,2}(?:\.\d{1,2})?"
_COUNT = rf"(?:\d{{1,3}}(?:\.\d{{1,2}})?|[零{_CHINESE}]{{1,3}})"
_STEP = rf"(?:(?i:step)|步骤) ?(?:{_COUNT}|{_ID})(?![A-Za-z0-9_])|第 ?{_COUNT} ?步"
_NAMED = re.compile(
    rf"(?P<name>{_STEP})\**(?:\s*[.、,:)]|\s*-+(?=\s)|(?=[\s(])|$)"
    rf"|[\[【](?P<boxed>{_ID}|{_STEP})[\]】]:?"
    rf"|(?P<id>{_ID})\**(?:\s*:(?!=)|(?=\s*\([^()]*\)[\s*]*:)|$)"
)
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<value>{_COUNT}|{_ID}|[a-z])(?:(?(open)\)|(?:[)、]|\.(?!\d|\s*keys\s*\()))|(?<=\.\d)(?=\s))"
    r"|(?P<circled>[①-⒛])"
)
_HEADING = re.compile(rf"#{{2,6}}\s*(?:\**(?P<id>{_ID}|{_COUNT})(?=\s+[^\s:]|\s*$))?")
_TITLE = re.compile(r"[\s*]*(?:\((?P<aside>[\w -]{1,40})\)|(?P<words>\w[\w -]{0,40}))[\s*]*(?P<end>:(?!=)\**|$)")
_FIRST_MATCH = re.compile(r"(?i)first[\s-]+match|首个命中|首次命中|命中即停")
_SCOPE = re.compile(r"(?i)(?:(?:in|within|for|among)[\s(]|[在对]|针对)[^→>]*?(?::|[中内里]$)")
_DOES_SOMETHING = re.compile(r"(?i)→|->|=>|\b(stop|then|otherwise)\b|停止|结束|终止|(如果|若|否).*则")
_MENTION = re.compile(r"(?:assigned_|参与 ?|take part in )((?i:step )?\w+(?:\.\d+)?)")


@dataclass(frozen=True)
class Line:
    """`place` is the text without indentation and bullet."""

    place: Place
    indent: int = 0
    bullet: str = ""
    """The same for every item of a list: a numbered one has its first number here."""
    title: str = ""
    """For a line that is a step's label, the words that describe the step."""

    @property
    def bulleted(self) -> bool:
        return bool(self.bullet)

    def after(self, length: int, bullet: str = "") -> "Line":
        """What follows the first characters."""
        text = self.place.text[length:].lstrip()
        column = self.place.column + len(self.place.text) - len(text)
        return Line(Place(self.place.line, column, text), self.indent, bullet)


def read_line(number: int, text: str) -> Line:
    start = len(text) - len(fold(text).lstrip())
    line = Line(Place(number, start + 1, text[start:].rstrip()), len(text[:start].expandtabs(4)))
    # A list that is pasted into a list has two.
    for _ in range(2):
        if bullet := _BULLET.match(line.place.text):
            line = line.after(bullet.end(), line.bullet + bullet[0][0])
    return line


@dataclass
class _List:
    """Numbered lines that count on from one another."""

    style: str
    indent: int
    last: float
    items: list[int] = field(default_factory=list)


def with_labels(lines: Sequence[Line], tags: Collection[str]) -> list[Line]:
    return _Labeller(lines, tags).lines()


def count_of(step: str) -> str:
    """`步骤一`, `第一步` and `Step 1` are all step 1."""
    bare = re.sub(r"(?i)^(steps?|步骤|第)\s*|\s*步$", "", step) or step
    return str(_CHINESE.index(bare) + 1) if len(bare) == 1 and bare in _CHINESE else bare


class _Labeller:
    def __init__(self, lines: Sequence[Line], tags: Collection[str]) -> None:
        self._written = lines
        self._tags = tags
        self._text = fold("\n".join(line.place.text for line in lines))
        self._sets = {*tags, *(name for line in lines for name in set_names(line.place.text))}
        self._numbers = {index: found for index, line in enumerate(lines) if (found := self._number(line))}
        self._bodies = [self._body(index) for index in range(len(lines))]
        texts = [fold(body.place.text) for body in self._bodies]
        self._acts = [bool(_DOES_SOMETHING.search(text)) for text in texts]
        self._defines = [bool(set_names(text)) for text in texts]
        self._opens = [
            bool(step_name(text) or _SCOPE.match(text) or _FIRST_MATCH.search(text) or text.endswith(":"))
            for text in texts
        ]
        self._mentioned = {assigned_name(count_of(name)) for name in _MENTION.findall(self._text)}
        self._labelled = {index: self._named(index) for index in range(len(lines))}
        self._taken: set[str] = set()

    def lines(self) -> list[Line]:
        for numbered in self._lists():
            if self._numbers_steps(numbered):
                for index in numbered.items:
                    self._labelled[index] = self._labelled[index] or self._numbered_step(index)
        lines = (line for index, body in enumerate(self._bodies) for line in self._labelled[index] or [body])
        return [line for line in lines if line.place.text]

    def _number(self, line: Line) -> re.Match[str] | None:
        text = fold(line.place.text)
        found = _NUMBER.match(text, _start(text))
        # With a tag named A, `(A) ∩ B` and `A、B` are about that tag.
        if not found or found["value"] not in self._sets:
            return found
        is_field = re.match(r"\w+\s*([<>≤≥≠*/+]|!?=|with?in |contains )", text[found.end() :])
        return found if found[0].endswith(".") and not is_field else None

    def _body(self, index: int) -> Line:
        line = self._written[index]
        return line.after(found.end(), _style(found)) if (found := self._numbers.get(index)) else line

    def _named(self, index: int) -> list[Line]:
        """The line as a label and the rest, if it opens a step wherever it stands."""
        line = self._written[index]
        text = fold(line.place.text)
        if heading := _HEADING.match(text):
            if number := self._numbers.get(index):
                return self._split(index, _name(number), line.after(number.end()), is_heading=True)
            if heading["id"]:
                return self._split(index, heading["id"], line.after(heading.end()), is_heading=True)
        line = line.after(heading.end()) if heading else self._bodies[index]
        text = fold(line.place.text)
        found = _NAMED.match(text, _start(text))
        if found and (name := found["name"] or found["boxed"] or found["id"]) not in self._sets:
            return self._split(index, name, line.after(found.end()), is_heading=bool(heading))
        if not (heading or re.fullmatch(r"\*\*[^*]+\*\*", text)):
            return []
        if step_name(text) or not step_name(text + ":"):
            return [line]
        return [replace(line, place=replace(line.place, text=line.place.text + ":"))]

    def _numbered_step(self, index: int) -> list[Line]:
        body, name = self._bodies[index], _name(self._numbers[index])
        own = step_name(body.place.text)
        if own and self._text.count(own) > 1 and not self._is_mentioned(name):
            return [body]
        # Markdown counts on by itself, so every item may be written `1.`
        if name in self._taken:
            name = f"{name}_{body.place.line}"
        self._taken.add(name)
        return self._split(index, name, replace(body, bullet=""))

    def _split(self, index: int, name: str, rest: Line, *, is_heading: bool = False) -> list[Line]:
        written, title = self._written[index], ""
        if found := _TITLE.match(text := fold(rest.place.text)):
            words, following = (found["aside"] or found["words"]).strip(), text[found.end() :].strip()
            if found["end"]:
                stands_alone = not following or _is_header(following) or bool(_DOES_SOMETHING.search(following))
            else:
                # With no colon it could be a rule in prose, unless the step's own work starts on the next line.
                stands_alone = is_heading or bool(found["aside"]) or self._next_is_header(index)
            if stands_alone and not (_FIRST_MATCH.search(words) or reads_as_condition(words, self._tags)):
                title, rest = words, rest.after(found.end())
        label = Line(replace(written.place, text=f"{name}:"), written.indent, title=title)
        if not title and re.match(rf"{re.escape(name)}\s*(\([^()]*\))?\s*:", fold(self._bodies[index].place.text)):
            return [self._bodies[index]]
        return [label, rest] if rest.place.text.strip("* ") else [label]

    def _next_is_header(self, index: int) -> bool:
        texts = [fold(body.place.text) for body in self._bodies[index + 1 : index + 2]]
        return any(_is_header(text) and not step_name(text) for text in texts)

    def _lists(self) -> list[_List]:
        lists: list[_List] = []
        unfinished: list[_List] = []
        for index, line in enumerate(self._written):
            if not (found := self._numbers.get(index)):
                if self._is_label(index):
                    unfinished = [each for each in unfinished if each.indent < line.indent]
                continue
            value, style = _value(found), _style(found)
            is_rule = self._is_rule(index)
            fitting = [
                each
                for each in unfinished
                if each.style == style
                and (each.last < value or (is_rule and each.items[-1] == index - 1 and self._is_rule(index - 1)))
            ]
            if fitting:
                # Where indentation is lost, a rule goes on the inner list, and anything else on the outer one.
                nearest = reversed(fitting) if is_rule else fitting
                own = max(nearest, key=lambda each: (each.indent == line.indent, 0 < value - each.last <= 1))
                del unfinished[unfinished.index(own) + 1 :]
            else:
                own = _List(style, line.indent, value)
                lists.append(own)
                unfinished.append(own)
            own.last = value
            own.items.append(index)
        return lists

    def _numbers_steps(self, numbered: _List) -> bool:
        if self._is_inside_a_step(numbered.items[0]):
            return False
        if numbered.style in ("A", "A.1", "一"):
            return True
        for index in numbered.items:
            text = fold(self._bodies[index].place.text)
            has_rules = index + 1 not in numbered.items or self._acts[index]
            heads = _is_header(text) or self._is_label(index) or not text
            heads |= self._next_is_header(index) and not self._is_rule(index)
            if (heads and has_rules) or self._is_mentioned(_name(self._numbers[index])):
                return True
        return False

    def _is_inside_a_step(self, index: int) -> bool:
        """Whether it is indented under a label or a scope, or else the first thing that follows one."""
        has_rules = False
        for above in reversed(range(index)):
            has_rules |= self._acts[above]
            if self._labelled[above] or self._opens[above]:
                return not has_rules or self._written[index].indent > self._written[above].indent
            if self._defines[above] and not has_rules:
                return True
        return False

    def _is_rule(self, index: int) -> bool:
        return self._acts[index] and not (self._opens[index] or self._defines[index] or self._labelled[index])

    def _is_label(self, index: int) -> bool:
        return bool(self._labelled[index] or step_name(self._bodies[index].place.text))

    def _is_mentioned(self, name: str) -> bool:
        return bool({assigned_name(name), assigned_name(count_of(name))} & self._mentioned)


def _start(text: str) -> int:
    """Past the marks of a heading, or of bold type."""
    return len(text) - len(text.lstrip("#* ")) if text.startswith(("##", "**")) else 0


def _is_header(text: str) -> bool:
    return bool(_SCOPE.match(text) or set_names(text) or _FIRST_MATCH.search(text))


def _name(number: re.Match[str]) -> str:
    return number["value"] or str(int(unicodedata.numeric(number["circled"])))


def _value(number: re.Match[str]) -> float:
    name = count_of(_name(number))
    if name[0].isdecimal():
        return float(name)
    if name.isascii():
        return ord(name[0]) + float("0." + (re.sub(r"\D", "", name) or "0"))
    return 10 + sum(_CHINESE.find(digit) + 1 for digit in name) / 100


def _style(number: re.Match[str]) -> str:
    if not (value := number["value"]):
        return "①"
    if "." in value:
        return "1.1" if value[0].isdecimal() else "A.1"
    if value[0].isdecimal():
        return "(1)" if number["open"] else "1)" if number[0].endswith(")") else "1."
    return "一" if not value.isascii() else "A" if value.isupper() else "a"
