"""Turns one line of rules into a parse tree.

lark's own lexers can't split `在维护中中` (in the set 维护中), because where a Chinese name ends depends on which
names are declared. So tokens are chosen here, from the grammar's terminals, and fed to lark's parser.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import accumulate

from lark import Lark, Token, Tree, UnexpectedInput
from lark.parsers.lalr_analysis import Shift
from lark.parsers.lalr_interactive_parser import InteractiveParser

from whyset.common.text import fold
from whyset.rules.hints import not_understood
from whyset.rules.place import Place, at
from whyset.rules.problems import NotationError, say

MAX_NESTING = 20

_FREE_TEXT = ("QUOTED", "SET_NAME", "LABEL", "WORD", "CAUSE", "MESSAGE", "STEPS", "NAME")
_IGNORED = ("SPACE", "ALWAYS_DONE")
_NAMES = ("NAME", "FIELD", "PARAM", "RELATION")
_DOT = re.compile(r"\.(?!\s*keys\s*\()\w")
_BEFORE_A_CAUSE = ("_ARROW", "_THEN", "_IF")


@cache
def _grammar() -> tuple[Lark, dict[str, re.Pattern[str]]]:
    parser = Lark.open_from_package(__package__, "notation.lark", parser="lalr", propagate_positions=True)
    return parser, {terminal.name: re.compile(terminal.pattern.to_regexp()) for terminal in parser.terminals}


def set_names(text: str) -> list[str]:
    """The sets that a line defines, found before any line is parsed so that steps can come in any order."""
    unquoted = _grammar()[1]["QUOTED"].sub("", fold(text))
    # A comma inside parentheses parts the tests of a list.
    depths = list(accumulate((mark == "(") - (mark == ")") for mark in unquoted))
    marks = re.finditer(r"(^|[:;。,)])[\s`*]*", unquoted)
    starts = (found.end() for found in marks if found[1] != "," or depths[found.start()] <= 0)
    return [found[0] for start in starts if (found := _grammar()[1]["SET_NAME"].match(unquoted, start))]


def step_name(text: str) -> str | None:
    """The step that a line opens, if it opens one."""
    folded = fold(text).lstrip("`* ")
    label = _grammar()[1]["LABEL"].match(folded)
    is_phrase = any(_grammar()[1][name].match(folded) for name in ("UNASSIGNED", "FIRST_MATCH"))
    return label[0].rstrip(":`* \t") if label and not is_phrase else None


def _any_of(names: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted({fold(name) for name in names}, key=len, reverse=True)
    return re.compile(f"(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})(?<![A-Za-z0-9_](?=[A-Za-z0-9_]))")


class _Expected(Collection[str]):
    """The terminals that can come next. LALR's own table lists more: those that can follow in any other context."""

    def __init__(self, parsing: InteractiveParser) -> None:
        state = parsing.parser_state
        self._listed, self._stack, self._table = parsing.choices(), list(state.state_stack), state.parse_conf.states

    def __contains__(self, terminal: object) -> bool:
        stack = list(self._stack) if terminal in self._listed else []
        while stack and (step := self._table[stack[-1]].get(str(terminal))):
            action, rule = step
            if action is Shift:
                return True
            del stack[len(stack) - len(rule.expansion) :]
            stack.append(self._table[stack[-1]][rule.origin.name][1])
        return False

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._listed if name != "$END" and name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Scanner:
    def __init__(
        self, names: Iterable[str], fields: Iterable[str] = (), kinds: Mapping[str, str] | None = None
    ) -> None:
        """`kinds` holds the names that are a PARAM or a RELATION."""
        self._parser, self._patterns = _grammar()
        words = (name for name in self._patterns if name not in _FREE_TEXT + _IGNORED)
        self._words = sorted(words, key=lambda name: name in ("AND", "OR"))
        self._kinds = kinds or {}
        self._declared, self._fields = _any_of([*names, *self._kinds]), _any_of(fields)

    def parse(self, line: Place) -> Tree[Token]:
        """Token positions index `line.text`. Raises NotationError for any text that the grammar doesn't take."""
        text = fold(line.text)
        parsing = self._parser.parse_interactive()
        position = first = self._skip(text, 0)
        nesting = 0
        expected: Collection[str] = ()
        seen: list[str] = []
        with suppress(UnexpectedInput):
            while position < len(text):
                expected = _Expected(parsing)
                if (token := self._token(text, position, expected, opens_line=position == first)) is None:
                    break
                nesting += {"_OPEN": 1, "_CLOSE": -1}.get(token.type, 0)
                if nesting > MAX_NESTING:
                    message = say("Parentheses nest more than {limit} deep.", limit=MAX_NESTING)
                    raise NotationError(
                        "limit", at(line, position), message, say("Give inner sets names of their own.")
                    )
                parsing.feed_token(token)
                seen = [] if token.type in ("_BREAK", "AND", "OR") else seen
                seen.append(token.type)
                position = self._skip(text, position + len(token))
            else:
                expected = set(_Expected(parsing))
                tree: Tree[Token] = parsing.feed_eof()
                return tree
        raise not_understood(line, position, expected, seen, bool(step_name(line.text[: position + 1])))

    def _skip(self, text: str, position: int) -> int:
        while length := max(self._length(name, text, position) for name in _IGNORED):
            position += length
        return position

    def _token(self, text: str, position: int, expected: Collection[str], *, opens_line: bool) -> Token | None:
        # Among equally long candidates the earlier one wins.
        takes_a_name = any(name in expected for name in _NAMES)
        candidates = [("NAME", self._declared_length(text, position))] if takes_a_name else []
        matches = ((name, self._word_length(name, text, position)) for name in self._words)
        candidates += [(name, length) for name, length in matches if length and name in expected]
        free = [name for name in _FREE_TEXT if name in expected and name != "NAME"]
        if not (opens_line and step_name(text[position:])):
            free = [name for name in free if name != "LABEL"]
        kind, length = max(candidates, key=lambda candidate: candidate[1], default=("NAME", 0))
        if length and kind in _BEFORE_A_CAUSE and "CAUSE" in free:
            free = []
        elif "_ARROW" in expected and self._length("_AND_STOP", text, position):
            free = [name for name in free if name != "CAUSE"]
        for name in free:
            if found := self._length(name, text, position):
                kind, length = name, found
                break
        else:
            if takes_a_name and (kind == "NAME" or not length):
                kind, length = self._name(text, position, self._name_end(text, position + length), expected)
        if not length:
            return None
        end = position + length
        return Token(kind, text[position:end], position, 1, position + 1, 1, end + 1, end)

    def _name(self, text: str, start: int, end: int, expected: Collection[str]) -> tuple[str, int]:
        """Where only a value can stand, an unknown name is taken for a parameter, so that the error can say so."""
        if end > start and "FIELD" in expected and _DOT.match(text, end):
            known = self._fields.match(text, end + 1)
            return "FIELD", self._name_end(text, known.end() if known else end + 2) - start
        kinds = (self._kinds.get(text[start:end], "NAME"), "NAME", "PARAM", "RELATION")
        return next(((kind, end - start) for kind in kinds if kind in expected), ("NAME", 0))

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
