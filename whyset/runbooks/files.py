"""Reads the files that operators write, however they were pasted or typed, and says where one is wrong."""

import re
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from whyset.common.errors import did_you_mean
from whyset.common.files import NotText, read_bounded
from whyset.common.text import as_seen, split_lines, without_quote_marks
from whyset.rules.place import Place
from whyset.runbooks.model import RunbookError

MAX_RUNBOOK_BYTES = 1_000_000
MAX_FACTS_BYTES = 100_000_000

Model = TypeVar("Model", bound=BaseModel)

_FENCE = re.compile(r"\s*(`{3,}|~{3,})[ \w]*")
_LITERAL = re.compile(r"(?<!\\)'(?:\\.|[^'\\])*+'")
# In a list, `- 丢包：运营商` is one item.
_FIELD = r" {0,80}(?:- [a-z_]+|[\w-]+)"
_ONE_LINE = re.compile(r"( {0,80}(?:- )?(?:[^\s'\"{(:#-][^'\"{(:]{0,200}: +|(?<=- )))([{\[【].*[}\]】])( +#.*)?")
_FLOW_PIECE = re.compile(r"""(?<![^\s,:{\[])(?:"(?:\\.|[^"\\])*"|'[^']*')|“[^“”]*”|.""")
_NAME_AHEAD = re.compile(r" ?[^\s,，:：{}\[\]]{1,200}[:：]")


def read_text(path: Path, max_bytes: int = MAX_RUNBOOK_BYTES) -> str:
    """A wrong encoding is a problem at a line, like any other."""
    try:
        return read_bounded(path, max_bytes)
    except NotText:
        raise RunbookError.at(str(path), Place(1), f"This {NotText.fault}", NotText.fix) from None


class YamlText:
    """YAML in which every scalar but null is text, so that a key such as `010` or `NO` stays as written."""

    def __init__(self, text: str, file: str, first_line: int = 1) -> None:
        self._file, self._first_line = file, first_line
        try:
            self._root = yaml.compose(plain_yaml(text), yaml.BaseLoader)
            self._values_left = MAX_RUNBOOK_BYTES // 2
            self.value = self._read(self._root) if self._root else {}
        except yaml.MarkedYAMLError as error:
            fix = "Check the indentation, and quote text that holds a colon or starts with a bracket."
            raise RunbookError.at(
                file, self._place(error.problem_mark), f"Broken YAML: {error.problem}.", fix
            ) from None
        except (ValueError, OverflowError):
            message = "A backslash between double quotes stands for no character."
            raise RunbookError.at(file, Place(first_line), message, "Use single quotes.") from None
        except (yaml.YAMLError, RecursionError):
            message = "This YAML nests too deep, or holds control characters."
            raise RunbookError.at(file, Place(first_line), message, "Write it as plain text.") from None

    def field_lines(self) -> dict[str, int]:
        pairs = self._root.value if isinstance(self._root, yaml.MappingNode) else []
        return {key.value: self._place(key.start_mark).line for key, _ in pairs}

    def validate(self, model: type[Model]) -> Model:
        """A field left blank is a field left out."""
        if not isinstance(self.value, dict):
            raise self.error((), "This should be fields, one a line.", "Write `field: value`, with a space.")
        try:
            return model.model_validate({name: value for name, value in self.value.items() if value is not None})
        except ValidationError as error:
            fault = min(error.errors(), key=lambda fault: fault["type"] == "missing")
        path, name = fault["loc"], ".".join(map(str, fault["loc"]))
        if fault["type"] == "missing":
            raise self.error(path, f"`{name}` is missing.", f"Add `{path[-1]}: …`.")
        if fault["type"] == "extra_forbidden":
            fix = did_you_mean(name, model.model_fields) if len(path) == 1 else "Check its spelling."
            if not fix.startswith("Did"):
                fix += " If it belongs to the field above it, indent it."
            raise self.error(path, f"`{name}` is not a known field.", fix)
        # pydantic adds the name of the first of several allowed types to the path.
        if choice := re.search(r"\.(dict|list)\[.*", name):
            fix = "Write a list as `[a, b]`, and names with their values as `{a: x, b: y}`."
            raise self.error(path, f"`{name[: choice.start()]}` is wrong.", fix)
        fix = fault["msg"].removeprefix("Value error, ")
        raise self.error(path, f"`{name}` is wrong.", fix if fix.endswith((".", "?")) else fix + ".")

    def error(self, path: Sequence[int | str], message: str, fix: str) -> RunbookError:
        node, mark = self._root, None
        for part in path:
            if isinstance(node, yaml.MappingNode):
                mark, node = next(
                    ((key.start_mark, each) for key, each in node.value if key.value == part), (mark, None)
                )
            elif isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
                node = node.value[part]
                mark = node.start_mark
        return RunbookError.at(self._file, self._place(mark), message, fix)

    def _place(self, mark: yaml.Mark | None) -> Place:
        return Place(self._first_line + mark.line, mark.column + 1) if mark else Place(self._first_line)

    def _read(self, node: yaml.Node) -> object:
        self._values_left -= 1
        if self._values_left < 0:
            raise yaml.MarkedYAMLError(problem="its aliases repeat too much", problem_mark=node.start_mark)
        if isinstance(node, yaml.ScalarNode):
            return None if node.style is None and node.value in ("", "~", "null") else _text(node)
        if isinstance(node, yaml.SequenceNode):
            return [self._read(each) for each in node.value]
        fields: dict[str, object] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode) or _text(key) in fields:
                problem = f"`{key.value}` stands twice" if isinstance(key, yaml.ScalarNode) else "a name is not text"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            fields[_text(key)] = self._read(value)
        return fields


def _text(node: yaml.ScalarNode) -> str:
    """Word turns the quotation marks that YAML knows into ones that it takes for text."""
    if re.search("[\0\ud800-\udfff]", node.value):
        raise yaml.MarkedYAMLError(problem="an escape stands for no character", problem_mark=node.start_mark)
    quoted = node.style is None and re.fullmatch("“[^“”]*”|‘[^‘’]*’", node.value)
    return str(node.value[1:-1] if quoted else node.value)


def unwrapped(text: str) -> list[str]:
    """Lines are blanked, never removed, so that their numbers hold."""
    lines = without_quote_marks([_outside_literals(line).rstrip() for line in split_lines(text.rstrip("\x1a"))])
    lines = textwrap.dedent("\n".join(lines)).split("\n")
    written = [index for index, line in enumerate(lines) if line]
    if len(written) > 1 and _FENCE.fullmatch(lines[written[0]]) and _FENCE.fullmatch(lines[written[-1]]):
        lines[written[0]] = lines[written[-1]] = ""
    return lines


def plain_yaml(text: str) -> str:
    lines = text.split("\n")
    plain = list(map(_plain_line, lines))
    if plain != lines:
        # Text that runs over several lines, in quotes or after `|`, stays as it is.
        with suppress(yaml.YAMLError):
            for token in yaml.scan(text, yaml.BaseLoader):
                if isinstance(token, yaml.ScalarToken) and token.style:
                    inside = slice(token.start_mark.line + 1, token.end_mark.line + (token.style in "'\""))
                    plain[inside] = lines[inside]
    return "\n".join(plain)


def _outside_literals(line: str) -> str:
    """SQL may mean the odd space in `'　'`, unless the rest of its line was given them too."""
    seen = as_seen(line)
    if seen == line or as_seen(code := _LITERAL.sub("", line)) == code:
        return line
    return seen


def _plain_line(line: str) -> str:
    line = re.sub(r"^[ \t]+", lambda indent: indent[0].replace("\t", "  "), line)
    line = re.sub(r"(?<!\s)[ \t]+#", lambda gap: gap[0].replace("\t", " "), line)
    if not line.endswith(":"):
        line = re.sub(rf"^({_FIELD})(?:：(?![^\s{{\[]*: )|:\t)[ \t]*|^([a-z]+):(?=[^\s:])", r"\1\2: ", line)
    found = _ONE_LINE.fullmatch(line)
    return found[1] + _plain_flow(found[2]) if found else line


def _plain_flow(text: str) -> str:
    """In a map, a full-width comma or colon is text unless a name goes with it: `{action: 先切流，再扩容}`."""
    if text[0] + text[-1] == "【】":
        text = f"[{text[1:-1]}]"
    brackets: list[str] = []
    plain, in_name = [], False
    for found in _FLOW_PIECE.finditer(text):
        piece, in_list = found[0], brackets[-1:] == ["["]
        if piece in ("，", "、") and (in_list or _NAME_AHEAD.match(text, found.end())):
            piece = ","
        if piece in ("{", "["):
            brackets.append(piece)
        elif piece in ("}", "]"):
            del brackets[-1:]
        if piece in ("{", "[", ","):
            in_name = brackets[-1:] == ["{"]
        # The colon of `{host:80: down}` is part of the name.
        elif piece in (":", "：") and in_name and not re.match(r"[^\s,，{}\[\]]*: ", text[found.end() :][:200]):
            piece, in_name = ": ", False
        plain.append(piece)
    return "".join(plain)
