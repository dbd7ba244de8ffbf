"""Reads files of cases, one JSON object a line."""

import json
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from whyset.common.errors import InputError, did_you_mean
from whyset.evaluation.case import Case
from whyset.evaluation.question_cases import QuestionCase
from whyset.evaluation.rule_cases import RulesCase
from whyset.runbooks.files import read_text

SHIPPED = Path(__file__).parent / "cases"
MAX_FILE_BYTES = 20_000_000

KINDS: dict[str, type[Case]] = {"rules": RulesCase, "question": QuestionCase}


def load_cases(files: Sequence[Path] = ()) -> list[Case]:
    """With no files, the cases that ship with whyset."""
    cases: list[Case] = []
    seen: dict[str, str] = {}
    for path in files or sorted(SHIPPED.glob("*.jsonl")):
        for number, line in enumerate(read_text(path, MAX_FILE_BYTES).split("\n"), 1):
            if line.strip():
                where = f"{path}:{number}"
                cases.append(case := _case(line, where))
                if case.id in seen:
                    raise InputError(f"{where}: {seen[case.id]} has the id {case.id} too. Rename one.")
                seen[case.id] = where
    if not cases:
        raise InputError(f"There are no cases in {', '.join(map(str, files))}. Write one JSON object a line.")
    return cases


def select(cases: Sequence[Case], **wanted: Sequence[str] | None) -> list[Case]:
    """The cases whose fields each have one of the wanted values."""
    chosen = list(cases)
    for field, values in wanted.items():
        known = {getattr(case, field) for case in cases}
        for value in values or ():
            if value not in known:
                raise InputError(f"No case has the {field} “{value}”. {did_you_mean(value, known)}")
        chosen = [case for case in chosen if not values or getattr(case, field) in values]
    if not chosen:
        raise InputError("No case passes all these filters.")
    return chosen


def _case(line: str, where: str) -> Case:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where}: this is not JSON ({getattr(error, 'msg', 'too large')}).") from None
    if not isinstance(fields, dict):
        raise InputError(f"{where}: a case is a JSON object.")
    kind = str(fields.get("kind", ""))
    if kind not in KINDS:
        raise InputError(f"{where}: “{kind}” is not a kind of case. {did_you_mean(kind, KINDS)}")
    try:
        return KINDS[kind].model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"]))
        raise InputError(f"{where}: {field}{': ' * bool(field)}{fault['msg'].removeprefix('Value error, ')}") from None
