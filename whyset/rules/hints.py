"""What to tell the author of a line that the grammar doesn't take."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher

from whyset.common.text import fold
from whyset.i18n import phrase
from whyset.rules.place import Place, at
from whyset.rules.problems import NotationError, say

_HINTS = {
    "_CLOSE": phrase("Close the parenthesis."),
    "_CLOSE_KEYS": phrase("Close the list of keys with }}."),
    "CAUSE": phrase("Name a cause after the arrow."),
    "_AND_STOP": phrase('A rule ends in `→ cause`; a stop ends in `, report "…" and stop`.'),
    "_ARROW": phrase("A rule is written `∩ Tag → cause` or `if condition → cause`, on one line."),
}
_GENERAL_HINT = phrase(
    'Write it in the notation, such as `name = TagA - TagB` or `if POP ∉ {{"x"}} and POP ∈ Tag → cause`.'
)
# Each form, with the tokens that show a line to be a try at it.
_FORMS = {
    phrase("if share of Tag by isp > 30% then cause"): {"SHARE", "_BY"},
    phrase("if count of Tag by (isp, province) >= 3 then cause"): {"COUNT", "_BY"},
    phrase("if at least 2 of (TagA, TagB, TagC) then cause"): {"AT_LEAST", "AT_MOST", "EXACTLY"},
    phrase("if parent ∈ Tag then cause; if every parent ∈ Tag then cause"): {"RELATION"},
    phrase("if max(Tag.field) > 5 then cause"): {"MAX", "MIN", "SUM", "AVG"},
    phrase("if count(Tag) >= 2 then cause"): {"ROWS"},
    phrase("if TagA.time within 15m before TagB.time then cause"): {"FIELD"},
    phrase("if Tag.field > 5 then cause"): {"FIELD", "PARAM"},
}


def not_understood(
    line: Place, position: int, expected: Collection[str], seen: Collection[str], label: bool
) -> NotationError:
    """`seen` are the types of the clause's tokens so far. With `label`, the line is a step's label up to here."""
    # In `A (except lab):`, the brackets have been read as a set, and only the colon is left.
    if (aside := re.search(r"\([^()]*\)\s*$", fold(line.text[:position]))) and label:
        position = aside.start()
    rest = at(line, position)
    lacking = next((name for name in reversed(_HINTS) if name in expected), None)
    shown = rest.text if len(rest.text) <= 60 else rest.text[:60] + "…"
    message = (
        say("Not understood: “{shown}”.", shown=shown)
        if rest.text
        else say("The line ends too early: “{words}”.", words=line.text[-60:])
    )
    if fold(rest.text)[:1] in ("(", "[", "【") and ("_BREAK" in expected or aside):
        fix = say(
            "Write an exception as part of the rule's condition. If the brackets belong to a cause, quote the cause."
        )
    elif rest.text[:1] in tuple('"“「'):
        fix = say("Close the quotation, or move it to where a cause or a word belongs.")
    elif re.match(r'[^"“]*”', rest.text):
        fix = say("Open and close each quotation with the same kind of mark.")
    elif rest.text.startswith(("<!--", "-->", "~~", "#", "//")):
        fix = say("Rules hold no comments or struck-out text. Remove it, or move it to the notes.")
    elif line.text.startswith("|"):
        fix = say("Rules can't be a table. Write each row as a line: `∩ Tag → cause`.")
    elif fold(rest.text).startswith("=") and "INTERSECT" in expected:
        fix = say('Among sets, a dimension test needs parentheses: `Tag ∩ (isp = "…")`.')
    elif form := _nearest_form(fold(line.text), fold(rest.text), seen):
        fix = say("The nearest form is `{form}`.", form=say(form))
    else:
        fix = say(_HINTS[lacking] if lacking and not rest.text else _GENERAL_HINT)
    if rest.text:
        is_prose = bool(re.match(r"[。.;；,，]|.*[^\W\d_]", shown))
    else:
        is_unclosed = line.text.count("(") > line.text.count(")")
        is_prose = not is_unclosed and lacking not in ("_CLOSE", "_CLOSE_KEYS", "CAUSE")
    return NotationError("not-understood", rest, message, fix, "prose" if is_prose else "slip")


def _nearest_form(line: str, rest: str, seen: Collection[str]) -> str | None:
    def likeness(form: str) -> float:
        return SequenceMatcher(None, line[:300], say(form)).ratio()

    tried = [form for form, tokens in _FORMS.items() if not tokens.isdisjoint(seen)]
    if rest.startswith(("<", ">", "≤", "≥")) and not tried:
        return list(_FORMS)[-1]
    nearest = max(tried or _FORMS, key=likeness)
    return nearest if tried or likeness(nearest) > 0.6 else None
