"""What a question can say of one runbook: its topic, its dimensions' values and its scenarios."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from whyset.assistant.offline import wording
from whyset.assistant.offline.pieces import (
    HAN,
    Piece,
    chatty,
    everyday,
    everyday_pieces,
    lower,
    spaced,
    stems,
    terms_of,
    tidy,
)
from whyset.assistant.offline.translations import translated
from whyset.planner.dimensions import Dimensions
from whyset.runbooks.compiler import CompiledRunbook

Name = tuple[str, str]
_SELECTING = re.compile(r"(?:\b(?:in|for|at|except|excluding|without|only)(?: the)?|除了|不看|排除|只看) ?$")
# What follows a number that counts, and so names nothing.
_COUNTED = r"[个台家次倍成%]|of\b|(?:pop|node|site|server|time)s\b"


class Subject:
    def __init__(self, compiled: CompiledRunbook, dimensions: Dimensions | None = None, fault: str = "") -> None:
        """`fault` says why the dimensions could not be read."""
        self.compiled, self.runbook, self.dimensions, self.fault = compiled, compiled.runbook, dimensions, fault
        runbook = self.runbook
        main = runbook.tag(runbook.main_tag)
        alerts = [labels.get("alertname", "") for labels in runbook.alerts]
        self.terms = terms_of(" , ".join([runbook.name, runbook.description, main.name, *alerts]))
        self.detail_terms = terms_of(main.description) - self.terms
        """From the main tag's description, which also speaks of things that a question could filter by."""
        self.has_topic = any(term[0] != "=" for term in self.terms - wording.DIRECTIONS)

    @cached_property
    def values(self) -> dict[str, list[str]]:
        if not self.dimensions:
            return {}
        listed = {name: set(self.dimensions.values(name).values()) for name in self.dimensions.names}
        return {name: sorted({v for each in found for v in each.split("\n") if v}) for name, found in listed.items()}

    @cached_property
    def spellings(self) -> dict[str, list[Name]]:
        """A value's own spelling hides another's variant. A translation that two values share is of neither."""
        foreign: defaultdict[str | None, list[Name]] = defaultdict(list)
        exact: defaultdict[str, list[Name]] = defaultdict(list)
        variants: defaultdict[str, list[Name]] = defaultdict(list)
        for dimension, values in self.values.items():
            for value in values:
                exact[written := lower(tidy(value))].append((dimension, value))
                for variant in {re.sub("[-_]", " ", written), written.replace(" ", "-"), _bare(written)} - {written}:
                    variants[variant].append((dimension, value))
                if value.isdecimal():
                    for between in ("", "-", "#"):
                        variants[f"{lower(dimension)}{between}{value}"].append((dimension, value))
                    for called in (
                        lower(dimension),
                        f" {lower(dimension)}",
                        *["节点"] * (dimension == self.runbook.key),
                    ):
                        variants[f"{value}号{called}"].append((dimension, value))
                foreign[translated(_bare(written))].append((dimension, value))
        sure = {word: names for word, names in foreign.items() if word and len({value for _, value in names}) == 1}
        declared = {
            lower(tidy(alias)): names
            for alias, meant in self.runbook.value_aliases.items()
            if (names := [name for value in meant for name in exact.get(lower(tidy(value)), ())])
        }
        return sure | variants | declared | exact

    @cached_property
    def scenarios(self) -> dict[Name, list[str]]:
        """Each with what it is called. Tags come first: they say what holds, whatever cause follows."""
        plan, aliases = self.compiled.plan, self.runbook.aliases
        tags = [tag.name for tag in self.runbook.tags if tag.name != plan.main]
        found = {("tag", tag): [tag, *(alias for alias in aliases if aliases[alias] == tag)] for tag in tags}
        found |= {("cause", cause): [cause] for cause in plan.causes}
        return found | {("set", name): [name] for name in plan.definitions if not everyday(spaced(name))}

    @cached_property
    def longest_name(self) -> int:
        return max(map(len, [self.runbook.name, *self.spellings, *self._scenario_names, *self._dimension_names])) + 2

    @cached_property
    def _dimension_names(self) -> dict[str, str]:
        return {spelling: name for name in (*self.values, self.runbook.key) for spelling in (lower(name), spaced(name))}

    @cached_property
    def _scenario_names(self) -> dict[str, Name]:
        # Where a tag and a cause share a name, the cause is what the checker passed.
        ordered = sorted(self.scenarios.items(), key=lambda item: item[0][0] == "cause")
        return {
            spelling: name
            for name, called in ordered
            for each in called
            if not (terms := terms_of(each)) or not terms <= self.terms
            for spelling in (lower(tidy(each)), spaced(each))
        }

    def scenarios_like(self, words: str) -> list[Name]:
        """Those whose names hold all of the words, or their synonyms."""
        if len(words) > 1 and HAN.match(words):
            holding = [name for name, called in self.scenarios.items() if any(words in each for each in called)]
            if holding:
                return holding
        wanted = {term for term in terms_of(words) if not term.startswith("=")}
        if not wanted - wording.DIRECTIONS:
            return []
        named = {name: frozenset().union(*map(terms_of, called)) for name, called in self.scenarios.items()}
        return [name for name, terms in named.items() if wanted <= terms]

    def piece(self, text: str, word: str, start: int, end: int) -> Piece | None:
        """What `word`, which stands in `text` from `start` to `end`, is to this runbook."""
        common = everyday(word)
        own = next((stem for stem in stems(word) if stem in self.terms), None)
        names = self.spellings.get(word) or self.spellings.get(_bare(word))
        if names and not _is_part_of_a_name(text, start, end):
            exact = [name for name in names if tidy(name[1]) == text[start:end]]
            is_common = common is not None and (common.role != "topic" or bool(common.terms & self.terms))
            is_ordinary = bool(own or is_common or re.fullmatch(r"\d{1,2}", word))
            is_capitals = exact and text[start:end].isupper() and not text.isupper() and end - start > 1
            if not is_ordinary or is_capitals or self._is_selected(text, word, start, end, names):
                return Piece("value", names=tuple(exact or names))
        if word == lower(self.runbook.name) and not word.isalpha():
            return Piece("runbook")
        scenario = next((self._scenario_names[stem] for stem in stems(word) if stem in self._scenario_names), None)
        if scenario and not (common and common.role != "topic"):
            return Piece("scenario", names=(scenario,))
        dimension = next((self._dimension_names[stem] for stem in stems(word) if stem in self._dimension_names), None)
        if dimension and not own:
            return Piece("thing" if dimension == self.runbook.key else "dimension", names=((dimension, ""),))
        if common and common.role == "plain" and not own and _is_written_as_a_name(text, start, end):
            return None
        if common and not (own and common.role != "topic"):
            return replace(common, names=tuple(names or ())) if common.role == "topic" else common
        term = own or next((stem for stem in stems(word) if stem in self.detail_terms), None)
        if term:
            return Piece("topic", terms=frozenset([term]), names=tuple(names or ()))
        if self._is_in_a_scenario_name(word):
            return Piece("unknown")
        chatter = chatty(word)
        return (
            chatter if chatter and not (_is_written_as_a_name(text, start, end) or self.scenarios_like(word)) else None
        )

    def _is_in_a_scenario_name(self, word: str) -> bool:
        """Keeps 变更 whole, though 变 is an everyday word."""
        if len(word) != 2 or not HAN.match(word) or not any(word in name for name in self._scenario_names):
            return False
        return sorted(each.role for each in everyday_pieces(word)) == ["plain", "unknown"]

    def _is_selected(self, text: str, word: str, start: int, end: int, names: list[Name]) -> bool:
        """An everyday word is a value only where the question uses it as one."""
        before, after = lower(text[:start]), lower(text[end:])
        for dimension, _ in names:
            called = re.escape(spaced(dimension))
            listed = r"(?:\d+ ?(?:,|、|and|or|和|与|或) ?)*"
            if re.search(rf"{called}s? ?(?:=|:|is|为|是)? ?{listed}$", before) or re.match(rf" ?{called}(?!s)", after):
                return True
            if (
                word.isdecimal()
                and dimension == self.runbook.key
                and not re.match(rf" ?(?:{called}|{_COUNTED})", after)
            ):
                return True
        return bool(_SELECTING.search(before)) and word not in ("the", "a", "all", "any", "our", "this", "it", "me")


def _bare(word: str) -> str:
    for affix in (*wording.PREFIXES, *wording.SUFFIXES):
        short = word.removeprefix(affix) if affix in wording.PREFIXES else word.removesuffix(affix)
        if short != word and len(short) > 1:
            return short
    return word


def _is_written_as_a_name(text: str, start: int, end: int) -> bool:
    """“in the US” and “in May” hold everyday words, and mean none of them."""
    word = text[start:end]
    if not re.search(r"(?i)\b(?:in|on|at|from|for|and|or)(?: the)? $", text[:start]) or lower(word) in ("cdn", "i"):
        return False
    is_shouted = text.isupper() or text.istitle()
    return (word[0].isupper() and not is_shouted) or bool(re.search(r"(?:the us|in us|in may)$", lower(text[:end])))


def _is_part_of_a_name(text: str, start: int, end: int) -> bool:
    """As `west` in `us-west`, or `5.1` in `5.1.2`."""
    before = lower(text[max(0, start - 4) : start])
    joined = re.search(r"[a-z0-9][-._]$", before) and before != "non-" and text[start].isascii()
    return bool(joined or (text[end - 1].isascii() and re.match(r"[-._][A-Za-z0-9]", text[end : end + 2])))
