"""A person's own notation, in place of what a model made of a prompt."""

from collections.abc import Sequence
from itertools import zip_longest

from whyset.common.errors import InputError
from whyset.rules.layout import numbered
from whyset.runbooks.model import Runbook, Sentence, Translation, written_lines

_Line = tuple[int, str]


def with_notation(runbook: Runbook, notation: str, author: str) -> Runbook:
    """The prompt stays as it is written, and a person's own notation becomes its reading."""
    line, lines = runbook.rules[0][0] if runbook.rules else 1, [text for _, text in written_lines(numbered(notation))]
    prompt = "\n".join(text for _, text in runbook.rules)
    proposed = runbook.translation.tags if runbook.translation else ()
    translation = Translation(
        model=author,
        sentences=(Sentence(line=line, text=prompt, notation="\n".join(lines), note=f"{author} wrote this reading."),),
        lines=tuple((line, text) for text in lines),
        tags=tuple(tag for tag in proposed if tag.name in notation),
        remarks=(f"The right reading is: {'; '.join(lines)}",),
    )
    return runbook.as_written().model_copy(update={"translation": translation})


def with_sentence_read_as(runbook: Runbook, index: int, notation: str, author: str) -> Runbook:
    """The other sentences keep their reading, and the lines keep their order."""
    if not ((reading := runbook.translation) and 0 <= index < len(reading.sentences)):
        raise InputError("The text has changed, so that sentence is not there any more.")
    sentence = reading.sentences[index]
    old = [_bare(text) for text in sentence.notation.splitlines()]
    new = [_bare(text) for _, text in written_lines(numbered(notation))]
    # A rule that several sentences bear on stands beside each of them.
    swaps = dict(zip_longest(old, new[: len(old)], fillvalue=""))
    sentences = [
        each.model_copy(update={"notation": _swapped(each.notation.splitlines(), swaps)}) for each in reading.sentences
    ]
    own = {"notation": "\n".join(new), "note": f"{author} wrote this reading."}
    sentences[index] = sentence.model_copy(update=own)
    changes = {
        "model": author,
        "sentences": tuple(sentences),
        "lines": tuple(_with_lines(reading.lines, swaps, [(sentence.line, text) for text in new[len(old) :]])),
        "remarks": (*reading.remarks, f"The right reading of “{sentence.text}” is: {'; '.join(new) or 'no rule'}"),
    }
    return runbook.model_copy(update={"translation": reading.model_copy(update=changes)})


def _with_lines(lines: Sequence[_Line], swaps: dict[str, str], added: Sequence[_Line]) -> list[_Line]:
    """New lines follow the sentence's last. With none, they go before the rule that takes what is left."""
    own = [place for place, (_, text) in enumerate(lines, 1) if _bare(text) in swaps]
    rules = [place for place, (_, text) in enumerate(lines, 1) if "→" in text and "- otherwise" not in text]
    place = max(own or rules, default=len(lines))
    changed = [(number, swaps.get(_bare(text), text)) for number, text in lines]
    kept = [(number, _marked(text)) for number, text in (*changed[:place], *added, *changed[place:]) if text]
    # A step that has lost its only rule goes too.
    following = [*(text for _, text in kept[1:]), ":"]
    return [line for line, then in zip(kept, following, strict=True) if line[1][-1] + then[-1] != "::"]


def _swapped(lines: Sequence[str], swaps: dict[str, str]) -> str:
    return "\n".join(filter(None, (swaps.get(_bare(text), text) for text in lines)))


def _bare(text: str) -> str:
    return text.strip().removeprefix("- ")


def _marked(text: str) -> str:
    return f"- {_bare(text)}" if text.lstrip("- ").startswith(("if ", "otherwise")) and "→" in text else text
