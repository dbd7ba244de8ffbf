"""Lists for review every line that a model wrote or changed."""

from collections.abc import Iterable, Mapping, Sequence

from whyset.planner.prose.amending import Amendments
from whyset.planner.prose.assembling import Written
from whyset.planner.prose.reading import Reading
from whyset.rules.layout import lay_out
from whyset.runbooks.model import Sentence


def marked_sentences(
    readings: Sequence[Reading], lines: Sequence[Written], amendments: Amendments, source: Mapping[int, str]
) -> tuple[Sentence, ...]:
    """Each sentence of prose, and each line of the operator's notation that one of them changed."""

    def changed(line: Written) -> list[str]:
        return _naming_lines(
            "Changed by",
            (
                reading.place.line
                for reading, indexes in amendments.changed_by.items()
                if reading is not line.reading and any(amendments.line_of(index) is line for index in indexes)
            ),
        )

    sentences = []
    for reading in readings:
        if own := next((line for line in lines if line.reading is reading), None):
            notation, notes = _bare(own), changed(own)
        else:
            indexes = amendments.changed_by.get(reading, [])
            notation = "; ".join(map(amendments.notation, indexes))
            notes = _naming_lines("Changes", (amendments.line_of(i).number for i in indexes)) or ["Changes no rule."]
        note = " ".join(reading.notes + notes)
        sentences.append(Sentence(line=reading.place.line, text=reading.text, notation=notation, note=note))
    for line in lines:
        if line.reading is None and (notes := changed(line)):
            text = source[line.number].strip()
            sentences.append(Sentence(line=line.number, text=text, notation=_bare(line), note=notes[0]))
    return tuple(sorted(sentences, key=lambda sentence: sentence.line))


def _naming_lines(verb: str, numbers: Iterable[int]) -> list[str]:
    listed = [str(number) for number in sorted(set(numbers))]
    return [f"{verb} line{'s' * (len(listed) > 1)} {', '.join(listed)}."] if listed else []


def _bare(line: Written) -> str:
    return lay_out([(line.number, line.text)]).rules[0].place.text
