"""Turns the parse tree of a set or a condition into an expression, refusing what could be read two ways."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Literal

from lark import Token, Tree

from whyset.common.text import fold
from whyset.rules.names import Names
from whyset.rules.plan import (
    AllOf,
    AnyOf,
    Compare,
    Contains,
    DimensionIn,
    Expr,
    InTag,
    IsEmpty,
    KeyIn,
    Minus,
    Not,
    Operator,
    Portion,
    Quorum,
    Related,
    Within,
    all_of,
)
from whyset.rules.problems import NotationError, Problem, nearest_of, say
from whyset.rules.scanner import MAX_NESTING
from whyset.rules.terms import Constant, Term
from whyset.rules.values import Values, subtrees, tokens

_JOINS: dict[str, type[AllOf | AnyOf | Minus]] = {
    "AND": AllOf,
    "INTERSECT": AllOf,
    "WORD_AND": AllOf,
    "WORD_BUT": AllOf,
    "OR": AnyOf,
    "UNION": AnyOf,
    "WORD_OR": AnyOf,
    "MINUS": Minus,
}
_OPERATORS: dict[str, Operator] = {
    "GT": ">",
    "GE": ">=",
    "LT": "<",
    "LE": "<=",
    "EQ": "=",
    "NE": "!=",
    "BEFORE": "<",
    "AFTER": ">",
}
_QUORUMS: dict[str, Literal[">=", "<=", "="]] = {"AT_LEAST": ">=", "AT_MOST": "<=", "EXACTLY": "="}
_SIDES: dict[str, Literal["before", "after", "of"]] = {"BEFORE": "before", "AFTER": "after", "AROUND": "of"}
_NO_SETS = ("bound", "dimensions", "some_hop", "every_hop")
_SEVERAL_WORDS = re.compile(r".[与和及/].|[或但]|包含|不含|属于|[A-Za-z0-9_][时的者]")
_IN_MARKS = re.compile(r"[«《〈【<‹‘’'~].*[»》〉】>›‘’'~]")
_WORDS_FOR_THE_DETAIL = ("detail", "details", "it", "详情", "其")


def _exceptions(tree: Tree[Token]) -> list[Token]:
    """Each `and not` of a `contains a and not b` that stands in the tree without parentheses."""
    return [token for part in subtrees(tree) for token in tokens(part, "WORD_BUT")]


class Expressions(Values):
    """Reads the expressions of a step in order, since `contains` may leave out the tag named just before."""

    def __init__(self, names: Names, warnings: list[Problem]) -> None:
        super().__init__(names)
        self._warnings = warnings
        self.start_step()

    def start_step(self) -> None:
        self._subject, self._subject_line = self._names.vocabulary.main, 0

    def read(self, tree: Tree[Token], depth: int = 0) -> Expr:
        if depth > 3 * MAX_NESTING:
            raise NotationError("limit", self.place(tree), say("This nests too deep."), say("Give inner sets names."))
        if tree.data == "contains":
            return self._contains(tree)
        if tree.data in ("compare", "one_of", "none_of", "within", "within_of"):
            return self._row_test(tree)
        parts = tuple(self.read(part, depth + 1) for part in subtrees(tree) if part.data not in _NO_SETS)
        match tree.data:
            case "condition" | "set":
                join = self._join([*tokens(tree), *_exceptions(tree)])
                return all_of(parts) if join is AllOf else join(parts)
            case "quorum":
                return self._quorum(tree, parts)
            case "portion":
                return self._portion(tree, parts[0])
            case "related" | "unrelated":
                return self._related(tree, parts[0] if parts else KeyIn((self._value(tokens(tree)[0]),)))
            case "name":
                return self._names.resolve(str(tokens(tree)[0]), self.place(tokens(tree)[0]))
            case "keys":
                return KeyIn(tuple(self._literal(token) for token in tokens(tree)))
            case "negation":
                if _exceptions(tree):
                    fix = say("Put parentheses round what it denies.")
                    raise NotationError(
                        "ambiguous", self.place(tree), say("“not” may deny one word, or the whole."), fix
                    )
                return Not(parts[0])
            case "member" | "non_member" | "equal" | "unequal":
                test = self._member(tokens(tree, "NAME"), parts[0] if parts else KeyIn((self._value(tokens(tree)[1]),)))
                return test if tree.data in ("member", "equal") else Not(test)
            case "empty":
                return IsEmpty(parts[0])
            case "non_empty":
                return Not(IsEmpty(parts[0]))
        return parts[0]

    def _row_test(self, tree: Tree[Token]) -> Expr:
        place, (first, *others) = self.place(tree), subtrees(tree)
        left = self.term(first)
        if tree.data in ("one_of", "none_of"):
            values = [self.term(each, may_be_text=True) for each in subtrees(others[0])]
            tests = tuple(Compare("=" if tree.data == "one_of" else "!=", left, each, place) for each in values)
            return tests[0] if len(tests) == 1 else AnyOf(tests) if tree.data == "one_of" else all_of(tests)
        (word,) = tokens(tree)
        if tree.data != "compare":
            span, right = map(self.term, others if tree.data == "within" else reversed(others))
            return Within(left, span, _SIDES[word.type], right, place)
        right = self.term(others[0], may_be_text=word.type in ("EQ", "NE", "CONTAINS", "LACKS"))
        return Compare(
            _OPERATORS.get(word.type) or ("contains" if word.type == "CONTAINS" else "lacks"), left, right, place
        )

    def _bound_of(self, tree: Tree[Token]) -> Term:
        return self.term(next(each for each in subtrees(tree) if each.data == "bound"))

    def _quorum(self, tree: Tree[Token], parts: tuple[Expr, ...]) -> Expr:
        bound = self._bound_of(tree)
        if isinstance(bound, Constant) and (bound.unit or bound.value not in range(len(parts) + 1)):
            message = say("The list has {count} tests, so this number can't be met.", count=len(parts))
            raise NotationError(
                "type", self.place(tree), message, say("Give a whole number from 0 to {count}.", count=len(parts))
            )
        return Quorum(_QUORUMS[tokens(tree)[0].type], bound, parts, self.place(tree))

    def _portion(self, tree: Tree[Token], of: Expr) -> Expr:
        by = tokens(next(each for each in subtrees(tree) if each.data == "dimensions"))
        for name in by:
            self._names.require_dimension(str(name), self.place(name))
        measure, operator = tokens(tree)
        names, bound = tuple(dict.fromkeys(map(str, by))), self._bound_of(tree)
        return Portion(
            "share" if measure.type == "SHARE" else "count",
            of,
            names,
            _OPERATORS[operator.type],
            bound,
            self.place(tree),
        )

    def _related(self, tree: Tree[Token], of: Expr) -> Expr:
        hop = subtrees(tree)[0]
        (name,) = tokens(hop, "RELATION")
        if name not in (known := self._names.vocabulary.relations):
            raise NotationError(
                "undefined-name", self.place(name), say("{name} is not a relation.", name=name), nearest_of(name, known)
            )
        is_every, is_denied = hop.data == "every_hop", tree.data == "unrelated"
        # `parent ∉ S` denies the whole test, and `some parent ∉ S` only the set.
        denies_set = is_denied and (is_every or bool(tokens(hop, "SOME")))
        test = Related(str(name), Not(of) if denies_set else of, is_every, bool(tokens(hop, "PLUS", "ANY_LEVEL")))
        return Not(test) if is_denied and not denies_set else test

    def refuse_mixing(self, operators: Sequence[Token]) -> None:
        for operator in operators:
            if _JOINS[operator.type] is not _JOINS[operators[0].type]:
                first, second = (each.strip(", ") for each in (operators[0], operator))
                message = say(
                    "“{first}” and “{second}” are mixed without parentheses, which can be read two ways.",
                    first=first,
                    second=second,
                )
                fix = say(
                    "Add parentheses: `(a {first} b) {second} c` or `a {first} (b {second} c)`.",
                    first=first,
                    second=second,
                )
                raise NotationError("ambiguous", self.place(operator), message, fix)

    def _join(self, operators: Sequence[Token]) -> type[AllOf | AnyOf | Minus]:
        self.refuse_mixing(operators)
        return _JOINS[operators[0].type]

    def _member(self, subject: Sequence[Token], of: Expr) -> Expr:
        for word in subject:
            if isinstance(of, KeyIn) and (word in self._names.vocabulary.parts or not self._names.is_key(word)):
                self._names.require_dimension(word, self.place(word))
                return DimensionIn(str(word), of.keys)
            self._names.require_key(word, self.place(word))
        return of

    def _value(self, token: Token) -> str:
        if token.type != "QUOTED" and _SEVERAL_WORDS.search(token):
            fix = say('Quote it, or list several: `∈ {{"a", "b"}}`.')
            raise NotationError(
                "ambiguous", self.place(token), say("“{token}” may not be one value.", token=token), fix
            )
        return self._literal(token)

    def _literal(self, token: Token) -> str:
        """Text that data must match exactly, so a mark that came with typing or pasting would lose every match."""
        word = self.text(token)
        if token.type != "QUOTED" and word in self._names.vocabulary.params:
            message = say("The parameter {word} can only be held against a field.", word=word)
            raise NotationError(
                "type",
                self.place(token),
                message,
                say('Write `Tag.field = {word}`, or "{word}" for the word itself.', word=word),
            )
        if token.type != "QUOTED" and (fold(word) != word or _IN_MARKS.fullmatch(word)):
            message = say("“{word}” holds full-width characters or marks, which the data may not.", word=word)
            fix = say(
                'Write "{words}", or "{word}" if the data holds just that.',
                words=fold(word).strip("«《〈【<‹»》〉】>›‘’~"),
                word=word,
            )
            raise NotationError("ambiguous", self.place(token), message, fix)
        return word

    def _contains(self, tree: Tree[Token]) -> Expr:
        (verb,) = tokens(tree, "CONTAINS", "LACKS")
        tag = self._tag_searched(tree)
        wants_all = bool(re.search("同时|both|all", verb, re.IGNORECASE))
        joins = tokens(tree, "WORD_AND", "WORD_OR")
        written = tokens(tree, "QUOTED", "WORD")
        words = [
            word
            for index, token in enumerate(written[: len(joins) + 1])
            for word in self._words(token, follows_another=index > 0, may_split=wants_all and not joins)
        ]
        if len(words) == 1:
            test: Expr = Contains(tag, words[0])
        elif verb.type == "LACKS" and not wants_all:
            fix = say("Repeat the verb for each word: `not contains a and not contains b`.")
            raise NotationError("ambiguous", self.place(tree), say("This may mean neither word, or not both."), fix)
        else:
            join = self._join(joins) if joins else AllOf
            if join is not (AllOf if wants_all else AnyOf if re.search("either|any", verb, re.IGNORECASE) else join):
                fix = say("Write `contains both a and b`, or `contains a or b`.")
                raise NotationError("ambiguous", self.place(tree), say("This may mean all the words, or any."), fix)
            test = join(tuple(Contains(tag, word) for word in words))
        if unwanted := written[len(joins) + 1 :]:
            self._check_exceptions(tree, is_plain=verb.type == "CONTAINS" and not isinstance(test, AnyOf))
            lacking = (self._words(token, follows_another=True, may_split=False)[0] for token in unwanted)
            return AllOf((test, *(Not(Contains(tag, word)) for word in lacking)))
        return Not(test) if verb.type == "LACKS" else test

    def _check_exceptions(self, tree: Tree[Token], *, is_plain: bool) -> None:
        joins = [token.type == "WORD_BUT" for token in tokens(tree, "WORD_AND", "WORD_OR", "WORD_BUT")]
        if not is_plain or joins != sorted(joins):
            fix = say("Repeat the verb for each word, and add parentheses: `(contains a or b) and not contains c`.")
            raise NotationError("ambiguous", self.place(tree), say("It is not clear which words “not” denies."), fix)
        first, *others = tokens(tree, "QUOTED", "WORD")
        for token in others[joins.index(True) :]:
            if first.type == "QUOTED" and token.type == "WORD" and token not in self._names.vocabulary.keywords:
                self._names.resolve(str(token), self.place(token))

    def _tag_searched(self, tree: Tree[Token]) -> str:
        main = self._names.vocabulary.main
        for subject in subtrees(tree):
            name, *index = tokens(subject)
            for word in index:
                self._names.require_key(word, self.place(word))
            implies_main = name not in self._names.sets and name.casefold() in _WORDS_FOR_THE_DETAIL
            named = InTag(main) if implies_main else self._names.resolve(str(name), self.place(name))
            if not isinstance(named, InTag):
                message = say("{name} is a set, and only tags have details.", name=name)
                raise NotationError(
                    "not-understood", self.place(name), message, say("Name a tag, such as {main}.", main=main)
                )
            self._subject, self._subject_line = named.tag, self.line.line
        if self._subject != main and self._subject_line != self.line.line:
            message = say(
                "No tag is named here, so this searches {tag}, as line {line} does.",
                tag=self._subject,
                line=self._subject_line,
            )
            fix = say("Name the tag: `{tag}[{key}] contains …`.", tag=self._subject, key=self._names.vocabulary.key)
            self._warnings.append(Problem.warning("implied", self.place(tree), message, fix))
        return self._subject

    def _words(self, token: Token, *, follows_another: bool, may_split: bool) -> list[str]:
        word = self.text(token)
        keywords = self._names.vocabulary.keywords
        if token.type == "QUOTED":
            return [word]
        if word in keywords or fold(word) in keywords:
            return [keywords[word if word in keywords else fold(word)]]
        self._literal(token)
        pieces = re.split(r"(?<=.)[与和及](?=.)", word)
        if may_split and len(pieces) == 2:
            return [keywords.get(piece, piece) for piece in pieces]
        if _SEVERAL_WORDS.search(word) or (follows_another and get_close_matches(word, self._names.sets, cutoff=0.75)):
            fix = say(
                'Quote each word ("{word}"), or test a set with `{key} ∈ …`.', word=word, key=self._names.vocabulary.key
            )
            raise NotationError(
                "ambiguous", self.place(token), say("“{word}” may not be one word to search for.", word=word), fix
            )
        return [word]
