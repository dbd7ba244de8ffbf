"""Reads the values in a parsed line: text, numbers, parameters, fields, and arithmetic on them."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

from lark import Token, Tree

from whyset.common.errors import near_miss
from whyset.common.times import parse_duration
from whyset.rules.names import Names
from whyset.rules.place import Place, at
from whyset.rules.problems import NotationError, nearest_of, say
from whyset.rules.terms import (
    Aggregate,
    Arithmetic,
    Constant,
    Field,
    Param,
    RowCount,
    Term,
    parts_of,
    plain_number,
    tags_of_rows,
)

MAX_OPERATIONS = 50

_SIGNS: dict[str, Literal["+", "-", "*", "/"]] = {"PLUS": "+", "MINUS": "-", "TIMES": "*", "DIVIDED": "/"}
_FUNCTIONS: dict[str, Literal["max", "min", "sum", "avg"]] = {"MAX": "max", "MIN": "min", "SUM": "sum", "AVG": "avg"}
_TRUTHS = {"true": 1, "false": 0}


def tokens(tree: Tree[Token], *types: str) -> list[Token]:
    return [child for child in tree.children if isinstance(child, Token) and (not types or child.type in types)]


def subtrees(tree: Tree[Token]) -> list[Tree[Token]]:
    return [child for child in tree.children if isinstance(child, Tree)]


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if escape[1][0] == "u" else escape[1].replace("n", "\n")


class Values:
    def __init__(self, names: Names) -> None:
        self._names = names
        self.line = Place()

    def place(self, node: Tree[Token] | Token) -> Place:
        span = node if isinstance(node, Token) else node.meta
        return at(self.line, span.start_pos or 0, span.end_pos)

    def text(self, token: Token) -> str:
        """The user's own characters, without the quotation marks."""
        written = self.place(token).text
        if token.type != "QUOTED":
            return " ".join(written.strip("`* ").split())
        if written[0] != '"':
            return written[1:-1]
        return re.sub(r'\\(["\\n]|u(?![dD][89a-fA-F])[0-9a-fA-F]{4})', _unescaped, written[1:-1])

    def term(self, tree: Tree[Token], *, may_be_text: bool = False) -> Term:
        """With `may_be_text`, a bare word that is no parameter is text."""
        if sum(token.type in _SIGNS for token in tree.scan_values(lambda _: True)) > MAX_OPERATIONS:
            message = say("This has more than {limit} operations.", limit=MAX_OPERATIONS)
            raise NotationError("limit", self.place(tree), message, say("Work it out in the tag's SQL."))
        match tree.data:
            case "text":
                return Constant(self.text(tokens(tree)[0]))
            case "bound":
                return self._bound(tree, may_be_text=may_be_text)
            case "field":
                return self._field(tokens(tree)[0])
            case "rows":
                (name,) = tokens(tree, "NAME")
                return RowCount(self._names.tag(str(name), self.place(name)))
            case "aggregate":
                return self._aggregate(tree)
        whole, *others = map(self.term, subtrees(tree))
        for sign, other in zip(tokens(tree), others, strict=True):
            if sign.type == "DIVIDED" and isinstance(other, Constant) and other.value == 0:
                raise NotationError("type", self.place(sign), say("This divides by zero."), say("Correct the divisor."))
            whole = Arithmetic(_SIGNS[sign.type], whole, other)
        return whole

    def _bound(self, tree: Tree[Token], *, may_be_text: bool) -> Term:
        (token,), params = tokens(tree), self._names.vocabulary.params
        if token.type == "NUMERAL":
            return Constant("一二三四五六七八九十".index(token.replace("两", "二")) + 1)
        if token.type == "DURATION":
            return Constant(plain_number(parse_duration(token).total_seconds()), "s")
        if token.type == "NUMBER":
            number = Decimal(token.rstrip("% ")).scaleb(-2 * token.endswith("%"))
            if not math.isfinite(number):
                raise NotationError("limit", self.place(token), say("This number is too large."), say("Correct it."))
            return Constant(plain_number(number), "%" if token.endswith("%") else "")
        if token in params:
            return Param(str(token))
        if token.lower() in _TRUTHS:
            return Constant(_TRUTHS[token.lower()])
        if may_be_text and token not in self._names.sets and token.lower() != "null" and not near_miss(token, params):
            return Constant(self._names.vocabulary.keywords.get(token, self.text(token)))
        fix = say("Declare it in `params`, or quote it if it is text. A field is written Tag.field.")
        fix = nearest_of(token, params) if near_miss(token, params, cutoff=0.55) else fix
        raise NotationError("undefined-name", self.place(token), say("{name} is not a parameter.", name=token), fix)

    def _field(self, token: Token) -> Field:
        written, _, name = token.rpartition(".")
        tag, whole = self._names.tag(written, self.place(token)), self.place(token)
        field = Field(tag, name, whole)
        if (known := self._names.vocabulary.fields.get(tag)) is not None and name not in known:
            raise unknown_field(field, known)
        return field

    def _aggregate(self, tree: Tree[Token]) -> Term:
        (function,) = tokens(tree, *_FUNCTIONS)
        of = self.term(subtrees(tree)[0]) if subtrees(tree) else self._field(tokens(tree, "FIELD")[0])
        if len(tags_of_rows(of)) != 1 or any(isinstance(each, Aggregate | RowCount) for each in parts_of(of)):
            message = say("{function} goes over the fields of one tag.", function=function)
            raise NotationError(
                "type", self.place(tree), message, say("The nearest form is `{form}`.", form=f"{function}(Tag.field)")
            )
        return Aggregate(_FUNCTIONS[function.type], of)


def unknown_field(field: Field, known: Sequence[str]) -> NotationError:
    place = at(field.place, len(field.place.text) - len(field.name))
    named = [name for name in known if name.isidentifier()]
    fix = nearest_of(field.name, named) if named else say("Give the column a name in the SQL, with AS.")
    # With no spaces, as in `usual的3倍`, what follows a field is taken for a part of its name.
    if not field.name.isascii() and any(name.isascii() and field.name.startswith(name) for name in named):
        fix = say("The nearest form is `{form}`.", form="Tag.field > 3 * Tag.field")
    return NotationError(
        "undefined-name", place, say("{tag} has no field {name}.", tag=field.tag, name=field.name), fix
    )
