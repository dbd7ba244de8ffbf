"""Turns the parse tree of a set or a condition into an expression, refusing what could be read two ways."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from lark import Token, Tree

from whyset.common.text import fold
from whyset.rules.names import Names
from whyset.rules.plan import AllOf, AnyOf, Contains, DimensionIn, Expr, InTag, IsEmpty, KeyIn, Minus, Not, Place
from whyset.rules.problems import NotationError, Problem
from whyset.rules.scanner import MAX_NESTING, at

Node = Tree[Token] | Token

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
_SEVERAL_WORDS = re.compile(r".[与和及/].|[或但]|包含|不含|属于|[A-Za-z0-9_][时的者]")
_IN_MARKS = re.compile(r"[«《〈【<‹‘’'~].*[»》〉】>›‘’'~]")
_WORDS_FOR_THE_DETAIL = ("detail", "details", "it", "详情", "其")


def tokens(tree: Tree[Token], *types: str) -> list[Token]:
    return [child for child in tree.children if isinstance(child, Token) and (not types or child.type in types)]


def subtrees(tree: Tree[Token]) -> list[Tree[Token]]:
    return [child for child in tree.children if isinstance(child, Tree)]


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if escape[1][0] == "u" else escape[1].replace("n", "\n")


def _exceptions(tree: Tree[Token]) -> list[Token]:
    """Each `and not` of a `contains a and not b` that stands in the tree without parentheses."""
    return [token for part in subtrees(tree) for token in tokens(part, "WORD_BUT")]


class Expressions:
    """Reads the expressions of a step in order, since `contains` may leave out the tag named just before."""

    def __init__(self, names: Names, warnings: list[Problem]) -> None:
        self._names = names
        self._warnings = warnings
        self.line = Place()
        self.start_step()

    def start_step(self) -> None:
        self._subject, self._subject_line = self._names.vocabulary.main, 0

    def place(self, node: Node) -> Place:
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

    def read(self, tree: Tree[Token], depth: int = 0) -> Expr:
        if depth > 3 * MAX_NESTING:
            raise NotationError("limit", self.place(tree), "This nests too deep.", "Give inner sets names.")
        if tree.data == "contains":
            return self._contains(tree)
        parts = tuple(self.read(part, depth + 1) for part in subtrees(tree))
        match tree.data:
            case "condition" | "set":
                return self._join([*tokens(tree), *_exceptions(tree)])(parts)
            case "name":
                return self._names.resolve(str(tokens(tree)[0]), self.place(tokens(tree)[0]))
            case "keys":
                return KeyIn(tuple(self._literal(token) for token in tokens(tree)))
            case "negation":
                if _exceptions(tree):
                    fix = "Put parentheses round what it denies."
                    raise NotationError("ambiguous", self.place(tree), "“not” may deny one word, or the whole.", fix)
                return Not(parts[0])
            case "member" | "non_member" | "equal" | "unequal":
                test = self._member(tokens(tree, "NAME"), parts[0] if parts else KeyIn((self._value(tokens(tree)[1]),)))
                return test if tree.data in ("member", "equal") else Not(test)
            case "empty":
                return IsEmpty(parts[0])
            case "non_empty":
                return Not(IsEmpty(parts[0]))
        return parts[0]

    def refuse_mixing(self, operators: Sequence[Token]) -> None:
        for operator in operators:
            if _JOINS[operator.type] is not _JOINS[operators[0].type]:
                first, second = (each.strip(", ") for each in (operators[0], operator))
                message = f"“{first}” and “{second}” are mixed without parentheses, which can be read two ways."
                fix = f"Add parentheses: `(a {first} b) {second} c` or `a {first} (b {second} c)`."
                raise NotationError("ambiguous", self.place(operator), message, fix)

    def _join(self, operators: Sequence[Token]) -> type[AllOf | AnyOf | Minus]:
        self.refuse_mixing(operators)
        return _JOINS[operators[0].type]

    def _member(self, subject: Sequence[Token], of: Expr) -> Expr:
        for word in subject:
            if isinstance(of, KeyIn) and not self._names.is_key(word):
                self._names.require_dimension(word, self.place(word))
                return DimensionIn(str(word), of.keys)
            self._names.require_key(word, self.place(word))
        return of

    def _value(self, token: Token) -> str:
        if token.type != "QUOTED" and _SEVERAL_WORDS.search(token):
            fix = 'Quote it, or list several: `∈ {"a", "b"}`.'
            raise NotationError("ambiguous", self.place(token), f"“{token}” may not be one value.", fix)
        return self._literal(token)

    def _literal(self, token: Token) -> str:
        """Text that data must match exactly, so a mark that came with typing or pasting would lose every match."""
        word = self.text(token)
        if token.type != "QUOTED" and (fold(word) != word or _IN_MARKS.fullmatch(word)):
            message = f"“{word}” holds full-width characters or marks, which the data may not."
            fix = f'Write "{fold(word).strip("«《〈【<‹»》〉】>›‘’~")}", or "{word}" if the data holds just that.'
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
            fix = "Repeat the verb for each word: `not contains a and not contains b`."
            raise NotationError("ambiguous", self.place(tree), "This may mean neither word, or not both.", fix)
        else:
            join = self._join(joins) if joins else AllOf
            if join is not (AllOf if wants_all else AnyOf if re.search("either|any", verb, re.IGNORECASE) else join):
                fix = "Write `contains both a and b`, or `contains a or b`."
                raise NotationError("ambiguous", self.place(tree), "This may mean all the words, or any.", fix)
            test = join(tuple(Contains(tag, word) for word in words))
        if unwanted := written[len(joins) + 1 :]:
            self._check_exceptions(tree, is_plain=verb.type == "CONTAINS" and not isinstance(test, AnyOf))
            lacking = (self._words(token, follows_another=True, may_split=False)[0] for token in unwanted)
            return AllOf((test, *(Not(Contains(tag, word)) for word in lacking)))
        return Not(test) if verb.type == "LACKS" else test

    def _check_exceptions(self, tree: Tree[Token], *, is_plain: bool) -> None:
        joins = [token.type == "WORD_BUT" for token in tokens(tree, "WORD_AND", "WORD_OR", "WORD_BUT")]
        if not is_plain or joins != sorted(joins):
            fix = "Repeat the verb for each word, and add parentheses: `(contains a or b) and not contains c`."
            raise NotationError("ambiguous", self.place(tree), "It is not clear which words “not” denies.", fix)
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
                message = f"{name} is a set, and only tags have details."
                raise NotationError("not-understood", self.place(name), message, f"Name a tag, such as {main}.")
            self._subject, self._subject_line = named.tag, self.line.line
        if self._subject != main and self._subject_line != self.line.line:
            message = f"No tag is named here, so this searches {self._subject}, as line {self._subject_line} does."
            fix = f"Name the tag: `{self._subject}[{self._names.vocabulary.key}] contains …`."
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
            fix = f'Quote each word ("{word}"), or test a set with `{self._names.vocabulary.key} ∈ …`.'
            raise NotationError("ambiguous", self.place(token), f"“{word}” may not be one word to search for.", fix)
        return [word]
