"""Finds in a sentence everything that code can be sure of: tags, sets, keys, quoted words and known wording."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import sqlglot
from sqlglot.errors import SqlglotError

from whyset.common.text import fold
from whyset.planner.prose import wording
from whyset.rules.names import Names
from whyset.rules.plan import Contains, DimensionIn, Expr, InTag, KeyIn
from whyset.runbooks.model import Runbook

Kind = Literal["word", "mention", "quoted", "link", "glue", "soft", "negation", "mark", "cause", "hidden"]

QUOTED = re.compile(
    r"""\"[^"]*"|[“”＂][^“”＂"]*[“”＂"]|(?<![A-Za-z])[‘'][^‘’']*[’'](?![A-Za-z])|「[^」]*」|『[^』]*』"""
)
_WORD = re.compile(r"[A-Za-z0-9_]+(?:[-./:'][A-Za-z0-9_]{2,}|[-.:]\d)*%?|[^\W_]|[<>≤≥%]")
# fj-cm-01, edge7.example.net, 10.0.0.1, bj01. Not 5xx or 10-20.
_KEY = re.compile(r"(?=.*\d)[A-Za-z]\w*([-._]\w+)+|\d+(\.\d+){3}|[a-z]{2,}\d{2,}", re.ASCII)
_BETWEEN_KEYS = re.compile(r"[\s,、]*(and|or|nor|和|与|及|以及|或者?)?\s*", re.IGNORECASE)
_BEFORE_VALUE = re.compile(r"\s*(is\s+not|isn't|is|=|不是|不为|为|是)\s*", re.IGNORECASE)
_VALUE = re.compile(r"[A-Za-z0-9][\w.-]*(?<!\.)(\s[A-Z]\w*)*|(?:(?![的且或并时则就但])[\u4e00-\u9fff])+", re.ASCII)
_OWN_DETAIL = re.compile(
    r"(\[\w+\]|['’]s|\s|的|details?|text|详情|文本|[中里]|同时|不|未|没有?|does(\s+not|n't))*", re.IGNORECASE
)


@dataclass(frozen=True)
class Token:
    start: int
    end: int
    kind: Kind
    means: Expr | None = None
    """What a mention says of a key."""


class Lexicon:
    """What one runbook gives a name to."""

    def __init__(self, runbook: Runbook, names: Names) -> None:
        self.runbook = runbook
        self.main = InTag(runbook.main_tag)
        self._exact = names.sets
        self._sets = [(re.compile(_spellings(name)), means) for name, means in names.sets.items()]
        self._key = re.compile(rf"{re.escape(runbook.key)}s?(?![A-Za-z0-9_])", re.IGNORECASE)
        self._dimensions = [name for name in _columns(runbook.dimensions) if name != runbook.key]

    def read(self, text: str) -> list[Token]:
        folded = fold(text)
        tokens: list[Token] = []
        position = 0
        while position < len(folded):
            if folded[position].isspace() or folded[position] in "`*":
                position += 1
                continue
            tokens += self._dimension_test(text, position) or [self._token(folded, position)]
            position = tokens[-1].end
        for index, (token, following) in enumerate(pairwise(tokens)):
            if (token.kind, following.kind) == ("negation", "word") and self._describes(
                text[token.start : following.end]
            ):
                tokens[index] = replace(token, kind="word")
        return _join_keys(folded, self._searched_words(text, tokens))

    def _describes(self, words: str) -> bool:
        """In "the origin does not answer", the negation is a part of what a tag means."""
        return any(words.casefold() in tag.description.casefold() for tag in self.runbook.tags)

    def _token(self, text: str, start: int) -> Token:
        if quoted := QUOTED.match(text, start):
            inner = quoted[0][1:-1]
            means = self._exact.get(inner) or (KeyIn((inner,)) if _KEY.fullmatch(inner) else None)
            return Token(start, quoted.end(), "mention" if means else "quoted", means)
        word = _WORD.match(text, start)
        found = [
            Token(start, hit.end(), "mention", means) for name, means in self._sets if (hit := name.match(text, start))
        ]
        if start == 0 and re.match(r"A [a-zP]", text) and not wording.LINK.match(text, 2) and self._is_noun(text, 2):
            found = []
        found.sort(key=lambda token: self._exact.get(text[start : token.end]) != token.means)
        if word and _KEY.fullmatch(word[0]):
            found.append(Token(start, word.end(), "mention", KeyIn((word[0],))))
        known: list[tuple[re.Pattern[str], Kind]] = [
            (wording.NEGATION, "negation"),
            (wording.LINK, "link"),
            (wording.GLUE, "glue"),
            (wording.CONTAINING, "glue"),
            (wording.SOFT, "soft"),
            (self._key, "soft"),
        ]
        found += [Token(start, hit.end(), kind) for pattern, kind in known if (hit := pattern.match(text, start))]
        plain = Token(start, word.end(), "word") if word else Token(start, start + 1, "mark")
        return max(found, key=lambda token: token.end, default=plain)

    def _is_noun(self, text: str, start: int) -> bool:
        return bool(wording.SOFT.match(text, start) or self._key.match(text, start))

    def _dimension_test(self, text: str, start: int) -> list[Token]:
        """`isp is Unicom`. A bare value is never taken for one, since only the database knows the values."""
        folded = fold(text)
        for name in self._dimensions:
            if folded[start : start + len(name)].casefold() != name.casefold():
                continue
            verb = _BEFORE_VALUE.match(folded, start + len(name))
            if verb and (value := QUOTED.match(folded, verb.end()) or _VALUE.match(folded, verb.end())):
                written = text[value.start() : value.end()]
                test = DimensionIn(name, (written[1:-1] if value.re is QUOTED else written,))
                kind: Kind = "negation" if wording.NEGATION.search(verb[0]) else "glue"
                return [Token(start, verb.end(1), kind), Token(value.start(), value.end(), "mention", test)]
        return []

    def _searched_words(self, text: str, tokens: list[Token]) -> list[Token]:
        """Quoted words and declared keywords after "contains", each tied to the tag whose detail it is sought in."""
        keywords = self.runbook.keywords
        subject: str | None = None
        for index, token in enumerate(tokens):
            written = text[token.start : token.end]
            if wording.CONTAINING.fullmatch(written):
                tag = next((each for each in reversed(tokens[:index]) if each.kind == "mention"), None)
                if tag is None or tag.means == self.main or isinstance(tag.means, Contains):
                    subject = tag.means.tag if tag and isinstance(tag.means, Contains) else self.main.tag
                elif isinstance(tag.means, InTag) and _OWN_DETAIL.fullmatch(fold(text), tag.end, token.start):
                    subject = tag.means.tag
                    tokens[tokens.index(tag)] = replace(tag, kind="glue", means=None)
            elif token.kind in ("link", "mention"):
                subject = None
            elif subject and (token.kind == "quoted" or written in keywords):
                word = written[1:-1] if token.kind == "quoted" else keywords[written]
                tokens[index] = replace(token, kind="mention", means=Contains(subject, word))
        return tokens


def runs(tokens: Sequence[Token], within: Iterable[Kind] = ("soft",)) -> Iterator[list[Token]]:
    """Each stretch of words that nothing accounts for. Tokens of the kinds `within` don't end a stretch."""
    run: list[Token] = []
    for token in (*tokens, Token(0, 0, "cause")):
        if token.kind in ("word", "quoted") or (run and token.kind in within):
            run.append(token)
        elif run:
            while run[-1].kind not in ("word", "quoted"):
                run.pop()
            yield run
            run = []


def merged(tokens: Sequence[Token], whole: Token) -> list[Token]:
    """The tokens, with `whole` in place of those that it overlaps."""
    before = [token for token in tokens if token.end <= whole.start]
    return [*before, whole, *(token for token in tokens if token.start >= whole.end)]


def name_parts(name: str) -> list[str]:
    return re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\dA-Za-z_]+", name)


def _spellings(name: str) -> str:
    """HighCpu may be written highcpu or high CPU. Short names, such as A, must be exact."""
    loose = "(?i:" + "[ _-]?".join(map(re.escape, name_parts(name))) + ")"
    edge = r"(?![A-Za-z0-9_]|-\w+\d)" if name[-1].isascii() else ""
    return f"(?:{re.escape(name)}{'|' + loose if len(name) > 3 else ''}){edge}"


def _columns(sql: str | None) -> list[str]:
    try:
        query = sqlglot.parse_one(sql, dialect="clickhouse") if sql else None
    except SqlglotError:
        return []
    return [name for name in query.named_selects if name != "*"] if isinstance(query, sqlglot.exp.Query) else []


def _join_keys(text: str, tokens: list[Token]) -> list[Token]:
    """A list of keys is one mention, whichever conjunction it uses."""
    last: Token | None = None
    for token in [each for each in tokens if isinstance(each.means, KeyIn)]:
        if last and _BETWEEN_KEYS.fullmatch(text, last.end, token.start):
            keys = [key for each in (last, token) if isinstance(each.means, KeyIn) for key in each.means.keys]
            last = Token(last.start, token.end, "mention", KeyIn(tuple(keys)))
            tokens = merged(tokens, last)
        else:
            last = token
    return tokens
