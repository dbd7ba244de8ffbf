"""The numbers in a runbook's text that a person may want to move, and where each stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from whyset.common.files import front_matter_of
from whyset.common.text import fold
from whyset.runbooks.compiler import CompiledRunbook

MOST_THRESHOLDS = 40

_AMOUNT = r"(?P<number>-?\d+(?:\.\d+)?)(?P<unit>%|[smhd])?(?![\w.])"
_COMPARED = re.compile(rf"(?P<sign>(?<![-<=])[<>]=?|[≥≤＞＜])\s*{_AMOUNT}")
_YAML_COMMENT = re.compile(r"(?<!\S)#.*")
_PROSE = re.compile(r"""'(?:\\.|[^'\\])*+'|"[^"]*"|“[^“”]*”|--\s.*|/\*.*?\*/|(?<!\S)#.*""")
_NAME_CHARACTERS = 40


@dataclass(frozen=True)
class Threshold:
    """To move it, put `before`, the new number and `after` in place of the characters from `start` to `end`."""

    name: str
    value: float
    unit: str
    start: int
    end: int
    line: int | None = None
    """None for a parameter."""
    before: str = ""
    after: str = ""


def thresholds_in(text: str, compiled: CompiledRunbook) -> list[Threshold]:
    """The parameters, and then the numbers that rules in notation and tags' queries compare with."""
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    header = front_matter_of([fold(line).strip() for line in lines])
    bounds = (starts[header.start], starts[header.stop]) if header else None
    params = _of_params(_blanked(_YAML_COMMENT, text), bounds, compiled)
    rules = set() if compiled.runbook.translation else {each.place.line for each in compiled.plan.statements}
    written, is_code = [], False
    for index in range(header.stop if header else 0, len(lines)):
        is_code ^= lines[index].lstrip().startswith("```")
        said_up_to = 0
        for found in _COMPARED.finditer(_blanked(_PROSE, lines[index])) if is_code or index + 1 in rules else ():
            if value := float(found["number"]):
                start, end = (starts[index] + place for place in found.span("number"))
                name = _last_words(lines[index][said_up_to : found.end("sign")])
                written.append(Threshold(name, value, found["unit"] or "", start, end, index + 1))
            said_up_to = found.end()
    return [*params, *written][:MOST_THRESHOLDS]


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """The rest keeps its place."""
    return pattern.sub(lambda found: " " * len(found[0]), text)


def _last_words(text: str) -> str:
    words = re.split(r"(?i)\b(?:and|or|if|where|having)\s|,\s", text)[-1].strip()
    return words if len(words) <= _NAME_CHARACTERS else f"…{words[-_NAME_CHARACTERS:]}"


def _of_params(text: str, header: tuple[int, int] | None, compiled: CompiledRunbook) -> Iterator[Threshold]:
    runbook = compiled.runbook
    opening = re.compile(r"(?m)^params\s*[:：](?:\s*(?P<flow>\{)|\s*\n(?P<margin>[ \t]+))").search(
        text, *header or (0, 0)
    )
    for name, given in (runbook.params | runbook.overrides).items():
        if not (amount := re.fullmatch(_AMOUNT, given.strip())) or compiled.plan.params[name].kind == "text":
            continue
        value, unit = float(amount["number"]), amount["unit"] or ""
        own = re.compile(rf"(?<![\w.])[\"']?{name}[\"']?\s*[:：]\s*[\"']?{_AMOUNT}")
        if header and opening and (found := own.search(text, opening.end(), header[1])):
            yield Threshold(name, value, unit, *found.span("number"))
            continue
        # It is a catalogue's default, or the runbook's under a variant.
        if opening:
            place, before, after = opening.end(), "", ", " if opening["flow"] else f"\n{opening['margin']}"
        elif header:
            place, before, after = header[0], "params: {", "}\n"
        else:
            place, before, after = 0, "---\nparams: {", "}\n---\n"
        yield Threshold(name, value, unit, place, place, None, f"{before}{name}: ", unit + after)
