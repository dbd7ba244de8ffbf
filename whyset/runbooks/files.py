"""Reads the files that operators write, and says where one is wrong."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from whyset.errors import did_you_mean
from whyset.rules.plan import Place
from whyset.runbooks.model import RunbookError
from whyset.runbooks.pasted import plain_yaml
from whyset.text_files import NotText, read_bounded

MAX_RUNBOOK_BYTES = 1_000_000
MAX_FACTS_BYTES = 100_000_000

_NOT_TEXT = ("This is not UTF-8 text.", "Save the file as plain text in UTF-8, not as UTF-16, GBK or ANSI.")

Model = TypeVar("Model", bound=BaseModel)


def read_text(path: Path, max_bytes: int = MAX_RUNBOOK_BYTES) -> str:
    """A wrong encoding is a problem at a line, like any other."""
    try:
        return read_bounded(path, max_bytes)
    except NotText as error:
        raise RunbookError.at(str(path), Place(error.line), *_NOT_TEXT) from None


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
