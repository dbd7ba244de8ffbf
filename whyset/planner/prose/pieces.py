"""Splits the rules into what the grammar understands and sentences of prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from whyset.common.text import fold
from whyset.planner.prose import wording
from whyset.planner.prose.reading import Reading
from whyset.planner.prose.tokens import QUOTED, Lexicon, runs
from whyset.rules.lines import Line
from whyset.rules.names import Names
from whyset.rules.place import Place, at
from whyset.rules.scanner import step_name
from whyset.rules.statements import Statements
from whyset.runbooks.compiler import needs_model

_SENTENCE_END = re.compile(
    r"[;。!?]+|(?<!e\.g)(?<!i\.e)\.+(?=\s|$)"
    r"|,(?=\s*((and|or)\s+)?(otherwise|else|否则|不然|其余|(every|any)thing else|the rest))",
    re.IGNORECASE,
)
# Any other word before a colon may be the cause, as in "Overload: POPs in HighCpu".
_LABEL = re.compile(r"((?:step|rule|步骤|规则)\s*[\w.]{1,4}|[A-Za-z][\d.]*)\s*(\(first match\))?\s*:\s*", re.IGNORECASE)


@dataclass
class Source:
    """A line of the rules. Its pieces are notation as written, or readings of prose."""

    line: Line
    lead: str
    """The indentation and bullet."""
    label: str = ""
    pieces: list[Place | Reading] = field(default_factory=list)

    @property
    def readings(self) -> list[Reading]:
        return [piece for piece in self.pieces if isinstance(piece, Reading)]


def split(line: Line, written: str, names: Names, lexicon: Lexicon) -> Source:
    place = line.place
    source = Source(line, written[: place.column - 1] if line.bulleted else " " * line.indent)
    if not _is_prose(place, names):
        source.pieces.append(place)
        return source
    label = _LABEL.match(fold(place.text))
    if label and label[1] not in names.sets:
        source.label = re.sub(r"(?i)^(rule|规则)\s+", r"\1", place.text[: label.end()].strip())
        place = at(place, label.end())
    for sentence in _sentences(place):
        if _is_prose(sentence, names):
            source.pieces += _rules_in(sentence, lexicon)
        else:
            source.pieces.append(sentence)
    return source


def _is_prose(place: Place, names: Names) -> bool:
    statements = Statements(names)
    statements.read(Line(place))
    is_broken_definition = re.match(r"(\S+:\s*)?\w+\s*=[^>]*[-∩∪][^>→]*$", fold(place.text))
    # The grammar would take 不在维护中的节点： for a step's name, and so lose the condition.
    heading = step_name(place.text) or ""
    hides_a_scope = "的" in heading and any(name in heading for name in names.sets)
    return hides_a_scope or (needs_model(statements.problems) and not is_broken_definition)


def _sentences(place: Place) -> Iterator[Place]:
    text = QUOTED.sub(lambda found: "□" * len(found[0]), fold(place.text))
    text = re.sub(r"(除非[^;。]*?),(?=\s*(否则|不然))", r"\1□", text)  # One rule: unless this, then that.
    start = 0
    for end, following in [*(found.span() for found in _SENTENCE_END.finditer(text)), (len(text), len(text))]:
        if text[start:end].strip():
            yield _trimmed(place, start, end)
        start = following


def _rules_in(place: Place, lexicon: Lexicon) -> list[Reading]:
    """ "A means X, and B means Y" is two rules: each side of the comma has a name, and ends in words of its own."""
    whole = Reading(place, lexicon.read(place.text))
    for comma in re.finditer(r",\s*(and\s|while\s|whereas\s|而)?", whole.frame):
        sides = (_trimmed(place, 0, comma.start()), _trimmed(place, comma.end(), len(place.text)))
        first, rest = (Reading(side, lexicon.read(side.text)) for side in sides)
        qualifies = wording.NEGATION.match(rest.frame) or re.match(r"(?i)but\b|但|不过", rest.frame)
        if _is_whole_rule(first) and _is_whole_rule(rest) and not qualifies:
            return [first, *_rules_in(rest.place, lexicon)]
    return [whole]


def _is_whole_rule(reading: Reading) -> bool:
    if not reading.mentions or not (words := list(runs(reading.tokens))):
        return False
    start, cause = reading.mentions[0].end, words[-1][0].start
    return any(token.kind == "link" and start <= token.start < cause for token in reading.tokens)


def _trimmed(place: Place, start: int, end: int) -> Place:
    text = place.text[start:end]
    return at(place, start + len(text) - len(text.lstrip()), end)
