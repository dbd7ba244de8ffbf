"""Turns one line of rules into a parse tree.

lark's own lexers can't split `在维护中中` (in the set 维护中), because where a Chinese name ends depends on which
names are declared. So tokens are chosen here, from the grammar's terminals, and fed to lark's parser.
"""

import re
from collections.abc import Collection, Iterable
from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput

from whyset.common.text import _FOLD, fold
from whyset.rules.plan import Place
from whyset.rules.problems import NotationError

MAX_NESTING = 20

_FREE_TEXT = ("QUOTED", "SET_NAME", "LABEL", "WORD", "CAUSE", "MESSAGE", "STEPS", "NAME")
_IGNORED = ("SPACE", "ALWAYS_DONE")
_HINTS = {
    "_CLOSE": "Close the parenthesis.",
    "_CLOSE_KEYS": "Close the list of keys with }.",
    "CAUSE": "Name a cause after the arrow.",
    "_AND_STOP": 'A rule ends in `→ cause`; a stop ends in `, report "…" and stop`.',
    "_ARROW": "A rule is written `∩ Tag → cause` or `if condition → cause`, on one line.",
}
_GENERAL_HINT = 'Write it in the notation, such as `name = TagA - TagB` or `if POP ∉ {"x"} and POP ∈ Tag → cause`.'

_FOLD |= dict.fromkeys(map(ord, "−–—‐‑﹣"), ord("-"))
_FOLD |= dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff\ufe0e\ufe0f"), ord(" "))
# Word turns a typed arrow into a private character of its Wingdings font.
_FOLD |= dict.fromkeys(map(ord, "⇒⟶➔➜➡➞➝⇨⟹⮕\uf0e0\uf0e8"), ord("→"))


@cache
def _grammar() -> tuple[Lark, dict[str, re.Pattern[str]]]:
    parser = Lark.open_from_package(__package__, "notation.lark", parser="lalr", propagate_positions=True)
    return parser, {terminal.name: re.compile(terminal.pattern.to_regexp()) for terminal in parser.terminals}


def set_names(text: str) -> list[str]:
    """The sets that a line defines, found before any line is parsed so that steps can come in any order."""
    unquoted = _grammar()[1]["QUOTED"].sub("", fold(text))
    starts = (found.end() for found in re.finditer(r"(^|[:;。,)])[\s`*]*", unquoted))
    return [found[0] for start in starts if (found := _grammar()[1]["SET_NAME"].match(unquoted, start))]


def step_name(text: str) -> str | None:
    """The step that a line opens, if it opens one."""
    folded = fold(text).lstrip("`* ")
    label = _grammar()[1]["LABEL"].match(folded)
    is_phrase = any(_grammar()[1][name].match(folded) for name in ("UNASSIGNED", "FIRST_MATCH"))
    return label[0].rstrip(":`* \t") if label and not is_phrase else None


class Scanner:
    def __init__(self, names: Iterable[str]) -> None:
        self._parser, self._patterns = _grammar()
        self._words = [name for name in self._patterns if name not in _FREE_TEXT + _IGNORED]
        longest_first = sorted({fold(name) for name in names}, key=len, reverse=True)
        self._declared = re.compile(f"(?:{'|'.join(map(re.escape, longest_first))})(?<![A-Za-z0-9_](?=[A-Za-z0-9_]))")

    def parse(self, line: Place) -> Tree[Token]:
        """Token positions index `line.text`. Raises NotationError for any text that the grammar doesn't take."""
        text = fold(line.text)
        parsing = self._parser.parse_interactive()
        position = first = self._skip(text, 0)
        nesting = 0
        expected: Collection[str] = ()
        try:
            while position < len(text):
                expected = parsing.choices()
                token = self._token(text, position, expected, opens_line=position == first)
                if token is None:
                    raise _not_understood(line, position, expected)
                nesting += {"_OPEN": 1, "_CLOSE": -1}.get(token.type, 0)
                if nesting > MAX_NESTING:
                    message = f"Parentheses nest more than {MAX_NESTING} deep."
                    raise NotationError("limit", at(line, position), message, "Give inner sets names of their own.")
                parsing.feed_token(token)
                position = self._skip(text, position + len(token))
            expected = parsing.choices()
            tree: Tree[Token] = parsing.feed_eof()
        except UnexpectedInput:
            raise _not_understood(line, position, expected) from None
        return tree

    def _skip(self, text: str, position: int) -> int:
        while length := max(self._length(name, text, position) for name in _IGNORED):
            position += length
        return position

    def _token(self, text: str, position: int, expected: Collection[str], *, opens_line: bool) -> Token | None:
        # Among equally long candidates the earlier one wins.
        candidates = [("NAME", self._declared_length(text, position))] if "NAME" in expected else []
        words = sorted((name for name in self._words if name in expected), key=lambda name: name in ("AND", "OR"))
        candidates += [(name, self._word_length(name, text, position)) for name in words]
        free = [name for name in _FREE_TEXT if name in expected and name != "NAME"]
        if not (opens_line and step_name(text[position:])):
            free = [name for name in free if name != "LABEL"]
        kind, length = max(candidates, key=lambda candidate: candidate[1], default=("NAME", 0))
        for name in free:
            if found := self._length(name, text, position):
                kind, length = name, found
                break
        else:
            if "NAME" in expected and (kind == "NAME" or not length):
                kind, length = "NAME", self._name_end(text, position + length) - position
        if not length:
            return None
        end = position + length
        return Token(kind, text[position:end], position, 1, position + 1, 1, end + 1, end)

    def _length(self, terminal: str, text: str, position: int) -> int:
        found = self._patterns[terminal].match(text, position)
        return len(found[0]) if found else 0

    def _word_length(self, terminal: str, text: str, position: int) -> int:
        length = self._length(terminal, text, position)
        # In `contains x and not Loss`, Loss is the tag.
        if length and terminal == "WORD_BUT" and self._declared_length(text, self._skip(text, position + length)):
            return 0
        return length

    def _declared_length(self, text: str, position: int) -> int:
        found = self._declared.match(text, position)
        return len(found[0]) if found else 0

    def _name_end(self, text: str, position: int) -> int:
        """A name runs on to the next word of the notation, so 丢包严重 is never read as the tag 丢包."""
        end = position + self._length("NAME", text, position)
        while position < end and (
            text[position].isascii()
            or not any(self._length(name, text, position) for name in (*self._words, *_IGNORED))
        ):
            position += 1
        return position


def at(line: Place, start: int, end: int | None = None) -> Place:
    """The place of a part of a line."""
    return Place(line.line, line.column + start, line.text[start:end].strip())


def _not_understood(line: Place, position: int, expected: Collection[str]) -> NotationError:
    # In `A (except lab):`, the brackets have been read as a set, and only the colon is left.
    if (aside := re.search(r"\([^()]*\)\s*$", fold(line.text[:position]))) and step_name(line.text[: position + 1]):
        position = aside.start()
    rest = at(line, position)
    shown = rest.text if len(rest.text) <= 60 else rest.text[:60] + "…"
    message = f"Not understood: “{shown}”." if rest.text else f"The line ends too early: “{line.text[-60:]}”."
    if fold(rest.text)[:1] in ("(", "[", "【") and ("_BREAK" in expected or aside):
        fix = "Write an exception as part of the rule's condition. If the brackets belong to a cause, quote the cause."
    elif rest.text[:1] in tuple('"“「'):
        fix = "Close the quotation, or move it to where a cause or a word belongs."
    elif re.match(r'[^"“]*”', rest.text):
        fix = "Open and close each quotation with the same kind of mark."
    elif rest.text.startswith(("<!--", "-->", "~~", "#", "//")):
        fix = "Rules hold no comments or struck-out text. Remove it, or move it to the notes."
    elif line.text.startswith("|"):
        fix = "Rules can't be a table. Write each row as a line: `∩ Tag → cause`."
    elif fold(rest.text).startswith("=") and "INTERSECT" in expected:
        fix = 'Among sets, a dimension test needs parentheses: `Tag ∩ (isp = "…")`.'
    elif rest.text:
        fix = _GENERAL_HINT
    else:
        fix = next((hint for name, hint in reversed(_HINTS.items()) if name in expected), _GENERAL_HINT)
    if rest.text:
        is_prose = bool(re.match(r"[。.;；,，]|.*[^\W\d_]", shown))
    else:
        is_unclosed = line.text.count("(") > line.text.count(")")
        is_prose = not is_unclosed and fix not in (_HINTS["_CLOSE"], _HINTS["_CLOSE_KEYS"], _HINTS["CAUSE"])
    return NotationError("not-understood", rest, message, fix, "prose" if is_prose else "slip")
