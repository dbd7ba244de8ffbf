"""Facts and verdicts that a person or a program gives: as JSON, or as examples in `<runbook>.test.yaml`."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from whyset.common.errors import InputError, NotFoundError, did_you_mean
from whyset.common.text import visible
from whyset.rules.plan import Plan
from whyset.rules.result import Status
from whyset.runbooks.files import MAX_FACTS_BYTES, YamlText, read_text, unwrapped
from whyset.runbooks.given import as_text, kind_of_json
from whyset.runbooks.model import Runbook

Causes = dict[str, list[str] | str]

_MAX_PASTED = 5_000_000
_MISTYPED = {
    "“”‘’'": 'JSON has only straight double quotes: ".',
    "，：｛｝［］【】、": "This mark is full-width. Type it with an English keyboard.",
    "/#": "JSON has no comments.",
}


class Example(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    facts: dict[str, dict[str, Any] | list[str] | None]
    """A tag that is left out is empty."""
    verdicts: Causes
    """All of them: a key or a cause that is left out fails the example."""
    possible: Causes | None = None
    status: Status | None = None
    params: dict[str, str] = {}
    kept: bool | None = None
    """It is a record of a run, so what it lacks was not looked at, and may be anything."""

    @property
    def is_kept(self) -> bool:
        """In 0.1.0's files, only the name says so."""
        return bool(re.search(r"\(run [0-9a-f]{12}\)$", self.name)) if self.kept is None else self.kept


class _Examples(BaseModel):
    model_config = ConfigDict(extra="forbid")

    tests: list[Example] = Field(min_length=1)


def examples_path(runbook: Runbook) -> Path:
    return Path(runbook.file).with_suffix(".test.yaml")


def read_examples(path: Path) -> list[Example]:
    if not path.exists():
        raise NotFoundError(f"There is no {path}. Write `tests:` there, each with `name`, `facts` and `verdicts`.")
    return parse_examples(read_text(path), str(path))


def parse_examples(text: str, file: str) -> list[Example]:
    return YamlText("\n".join(unwrapped(text)), file).validate(_Examples).tests


def read_json(path: Path) -> object:
    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        fields: dict[str, object] = {}
        for name, value in pairs:
            if fields.setdefault(name, value) != value:
                raise InputError(f"{path}: “{name}” stands twice in one object, with different values. Keep one.")
        return fields

    # Numbers stay as written, since keys and details are text.
    decoder = json.JSONDecoder(object_pairs_hook=without_repeats, parse_int=str, parse_float=str, parse_constant=str)
    text = visible(read_text(path, MAX_FACTS_BYTES))
    try:
        try:
            return decoder.decode(text)
        except json.JSONDecodeError:
            # What a program wrote stays exact. Only a file that was pasted has its odd spaces made plain.
            return decoder.decode("\n".join(unwrapped(text)) if len(text) <= _MAX_PASTED else text)
    except json.JSONDecodeError as error:
        cause = _fault(error) if text.strip() else "the file is empty."
        raise InputError(f"{path}:{error.lineno}:{error.colno}: this is not valid JSON: {cause}") from None
    except RecursionError:
        raise InputError(f"{path}: the JSON nests too deep.") from None


def _fault(error: json.JSONDecodeError) -> str:
    found = error.doc[error.pos : error.pos + 1]
    if "trailing comma" in error.msg or (found in ("}", "]") and error.doc[: error.pos].rstrip().endswith(",")):
        return "a comma stands before a closing bracket. Remove it."
    fix = next((fix for marks, fix in _MISTYPED.items() if found and found in marks), None)
    return f"it has {found} here. {fix}" if fix else f"{error.msg.removesuffix(' at')}."


def to_grouping(given: object, source: str = "answer") -> dict[str, list[str]]:
    """`{key: [cause]}`; one cause may stand without its list."""
    if not isinstance(given, Mapping):
        raise InputError(f'{source}: a grouping is an object, {{"key": ["cause"]}}, not {kind_of_json(given)}.')
    grouping = {}
    for key, causes in given.items():
        listed = [causes] if isinstance(causes, str) else causes
        if not isinstance(listed, list | tuple):
            raise InputError(f"{source}: the causes of {key} should be a list, not {kind_of_json(causes)}.")
        grouping[as_text(key, source)] = [as_text(cause, f"{source}: a cause of {key}") for cause in listed]
    return grouping


def require_known_names(given: Mapping[str, object], runbook: Runbook, plan: Plan, source: str) -> None:
    known = [*(tag.name for tag in runbook.tags), *runbook.aliases, *runbook.relations, *plan.dimensions]
    for name in given:
        if name not in known:
            raise InputError(f"{source}: {name} is not a tag. {did_you_mean(name, known)}")
