"""Queries found in another tool's file, as a catalogue. Only a tag that lint accepts gets in."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count

from whyset.common.errors import InputError
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.model import RunbookError
from whyset.runbooks.non_sql import as_markdown
from whyset.runbooks.reader import MAX_TAGS, parse_runbook


class UnfitError(Exception):
    """Why a query can't be a tag."""


@dataclass
class ImportedTag:
    name: str
    origin: str
    """The panel or the rule that it comes from."""
    description: str
    query: str
    params: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """How it differs from its origin."""

    @property
    def limit_name(self) -> str:
        """Of the parameter that holds its threshold."""
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", self.name).lower() + "_limit"

    @property
    def markdown(self) -> str:
        params = [f"params: {json.dumps(self.params, ensure_ascii=False)}"] if self.params else []
        return "\n".join([f"### {self.name}", self.description, *params, as_markdown(self.query)])


@dataclass(frozen=True)
class LeftOut:
    origin: str
    reason: str


@dataclass
class Catalogue:
    key: str
    tags: list[ImportedTag] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    @property
    def markdown(self) -> str:
        return "\n\n".join([f"# Tags by {self.key}", *(tag.markdown for tag in self.tags)]) + "\n"

    def new_name(self, title: str, variant: str = "") -> str:
        """`variant` tells it from an earlier one of the same title."""
        stem, taken = _camel(title)[:60], {tag.name.casefold() for tag in self.tags} | {self.key.casefold()}
        stem = stem if stem[:1].isalpha() else f"Tag{stem}"
        names = (
            stem if number == 0 else f"{stem}{number if number > 1 else _camel(variant)[:20]}" for number in count()
        )
        return next(name for name in names if name.casefold() not in taken)

    def add(self, tag: ImportedTag) -> None:
        """Raises UnfitError."""
        if len(self.tags) >= MAX_TAGS:
            raise UnfitError(f"A catalogue holds at most {MAX_TAGS} tags.")
        # One line that opens with a word, so that nothing in it reads as Markdown or as an option.
        words = re.sub(r"^\W+", "", " ".join(tag.description.split()))
        tag.description = re.sub(r"^(\w+)\s*[:：]", r"\1 -", words)[:500]
        trial = (
            f"---\nname: trial\nlanguage: en\nkey: {self.key}\ncatalogue: tags\n---\n## Tags\n### Whyset\n## Rules\n"
        )
        try:
            compile_runbook(parse_runbook(f"{trial}A: if {tag.name} → Found", "trial", lambda _: tag.markdown))
        except RunbookError as error:
            fault = next(each for each in error.problems if each.severity == "error")
            raise UnfitError(f"{fault.message.replace(tag.name, 'It', 1)} {fault.fix}") from None
        self.tags.append(tag)

    def leave_out(self, origin: str, reason: object) -> None:
        self.left_out.append(LeftOut(origin, str(reason)))


def chosen_key(given: str | None, groupings: Iterable[Iterable[str]]) -> str:
    """By default, what the most queries are grouped by."""
    counts = Counter(name for names in groupings for name in dict.fromkeys(names))
    if not (key := given or max(counts, key=counts.__getitem__, default="")):
        raise InputError("Its queries don't show what a verdict should be about. Name a column or a label with --key.")
    if not re.fullmatch(r"\w+", key):
        raise InputError(f"--key: “{key}” is not the name of one column or label. Other columns stay as fields.")
    return key


def _camel(text: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", re.sub(r"\$\{?\w+", "", text)))
