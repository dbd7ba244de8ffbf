"""Facts and verdicts that a person or a program gives: as JSON, or as examples in `<runbook>.test.yaml`."""

import json
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from whyset.common.errors import InputError, NotFoundError, did_you_mean
from whyset.common.text import visible
from whyset.rules.facts import Fact
from whyset.rules.plan import Plan
from whyset.rules.result import Status
from whyset.runbooks.files import MAX_FACTS_BYTES, YamlText, read_text, unwrapped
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
    facts: dict[str, dict[str, str | None] | list[str] | None]
    """A tag that is left out is empty."""
    verdicts: Causes
    """All of them: a key or a cause that is left out fails the example."""
    possible: Causes | None = None
    status: Status | None = None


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


def to_facts(given: object, runbook: Runbook, plan: Plan, source: str = "facts") -> dict[str, Fact]:
    """`{tag: {key: detail}}`, where a list of keys will do for a tag and None is an unknown one.

    A dimension is given like a tag, with each key's value as its detail.
    """
    if not isinstance(given, Mapping):
        raise InputError(f'{source}: facts are an object, {{"Tag": {{"key": "detail"}}}}, not {_kind(given)}.')
    by_name: dict[str, object] = {}
    for name, rows in given.items():
        if by_name.setdefault(runbook.aliases.get(name) or name, rows) != rows:
            raise InputError(f"{source}: {name} is given twice, under a name and its alias, with different keys.")
    needed = (*plan.tags, *plan.dimensions)
    if missing := [name for name in needed if name not in by_name]:
        spare = by_name.keys() - {*needed, *(tag.name for tag in runbook.tags)}
        hint = f" Names that no rule uses: {', '.join(sorted(map(str, spare))[:8])}." if spare else ""
        listed = ", ".join(missing[:20]) + (f" and {len(missing) - 20} more" if len(missing) > 20 else "")
        raise InputError(f"{source}: no facts for {listed}. Give {{}} if empty, or null if unknown.{hint}")
    facts = {}
    for name in needed:
        if by_name[name] is None:
            facts[name] = Fact.unknown("given as unknown")
        elif name in plan.dimensions:
            rows = _rows(by_name[name], f"{source}: {name}")
            facts[name] = Fact("fetched", rows, frozenset(rows), "no value is given for the key")
        else:
            facts[name] = Fact("fetched", _rows(by_name[name], f"{source}: {name}"))
    return facts


def to_grouping(given: object, source: str = "answer") -> dict[str, list[str]]:
    """`{key: [cause]}`; one cause may stand without its list."""
    if not isinstance(given, Mapping):
        raise InputError(f'{source}: a grouping is an object, {{"key": ["cause"]}}, not {_kind(given)}.')
    grouping = {}
    for key, causes in given.items():
        listed = [causes] if isinstance(causes, str) else causes
        if not isinstance(listed, list | tuple):
            raise InputError(f"{source}: the causes of {key} should be a list, not {_kind(causes)}.")
        grouping[_text(key, source)] = [_text(cause, f"{source}: a cause of {key}") for cause in listed]
    return grouping


def require_known_names(given: Mapping[str, object], runbook: Runbook, plan: Plan, source: str) -> None:
    known = [*(tag.name for tag in runbook.tags), *runbook.aliases, *plan.dimensions]
    for name in given:
        if name not in known:
            raise InputError(f"{source}: {name} is not a tag. {did_you_mean(name, known)}")


def _rows(given: object, where: str) -> dict[str, str]:
    if isinstance(given, list | tuple | set | frozenset):
        return {_text(key, f"{where}: a key"): "" for key in given}
    if not isinstance(given, Mapping):
        raise InputError(f'{where} should be {{"key": "detail"}} or null, not {_kind(given)}.')
    return {
        _text(key, f"{where}: a key"): _detail(detail, f"{where}: the detail of {key}") for key, detail in given.items()
    }


def _detail(given: object, where: str) -> str:
    if isinstance(given, list | tuple):
        return "\n".join(sorted({_text(each, where) for each in given}))
    return "" if given is None else _text(given, where)


def _text(given: object, where: str) -> str:
    if isinstance(given, bool) or not isinstance(given, str | int | float):
        raise InputError(f"{where} should be text, not {_kind(given)}.")
    try:
        return str(given).encode().decode()
    except UnicodeEncodeError:
        raise InputError(f"{where.encode(errors='replace').decode()} holds half of a surrogate pair.") from None


def _kind(value: object) -> str:
    kinds = {dict: "an object", list: "a list", str: "text or a number", bool: "true or false", type(None): "null"}
    return kinds.get(type(value), type(value).__name__)
