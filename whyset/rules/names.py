"""The names that rules may use, and what each stands for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from whyset.common.text import fold
from whyset.rules.layout import Passage
from whyset.rules.lines import Line, count_of
from whyset.rules.plan import Assigned, Expr, InSet, InTag, Place, assigned_name
from whyset.rules.problems import Kind, NotationError
from whyset.rules.scanner import set_names, step_name

_WORDS_FOR_A_KEY = frozenset({"key", "pop", "node", "host", "site", "server", "element", "item", "节点", "键", "元素"})
_STEP_WORD = re.compile(r"^(steps?|步骤)\s*", re.IGNORECASE)
# Chinese has no spaces, so the grammar takes a whole clause for one name. Particles or length give it away.
_PARTICLE = re.compile("[的了是有没都就也又还但且或和与在]")


@dataclass(frozen=True)
class Vocabulary:
    """What a runbook declares for its rules."""

    main: str
    tags: Sequence[str]
    key: str = "key"
    aliases: Mapping[str, str] = field(default_factory=dict)
    keywords: Mapping[str, str] = field(default_factory=dict)
    dimensions: frozenset[str] | None = frozenset()
    """Names that may be dimensions. None where only the database can tell, as with `SELECT *`."""
    causes: frozenset[str] = frozenset()
    """Those that are declared, and so are names whatever they hold."""

    @property
    def tag_names(self) -> set[str]:
        return {fold(name) for name in (*self.tags, *self.aliases)}


class Names:
    def __init__(self, vocabulary: Vocabulary, lines: Sequence[Line], passages: Sequence[Passage] = ()) -> None:
        self.vocabulary = vocabulary
        texts = [line.place.text for line in lines]
        self._text = fold("\n".join(texts))
        self.steps = [name for text in texts if (name := step_name(text))]
        self.sets: dict[str, Expr] = {name: InSet(name) for text in texts for name in set_names(text)}
        for step in self.steps:
            spellings = (assigned_name(step), f"assigned_{step}", "assigned_" + re.sub(r"\W", "_", step))
            self.sets |= dict.fromkeys(spellings, Assigned(step))
            for short in (_STEP_WORD.sub("", step) or step, count_of(step)):
                self.sets.setdefault(assigned_name(short), Assigned(step))
        self.sets |= {fold(alias): InTag(tag) for alias, tag in vocabulary.aliases.items()}
        self.sets |= {fold(tag): InTag(tag) for tag in vocabulary.tags}
        indexes = re.findall(r"\w[\[【]\s*(\w+)\s*[\]】]", self._text)
        indexes += [word for each in passages for word in re.findall(r"\bkey\s*=\s*(\w+)", fold(each.text))]
        self.key_words = {vocabulary.key, *_WORDS_FOR_A_KEY, *(word for word in indexes if word not in self.sets)}

    def resolve(self, name: str, place: Place) -> Expr:
        if name in self.sets:
            return self.sets[name]
        nearest = self.nearest(name)
        fix = f"Did you mean {nearest}?" if nearest else f"Add a tag `### {name}`, or define it: `{name} = …`."
        if nearest and isinstance(self.sets[nearest], InTag):
            fix += f" If so, write that, or add `aliases: {{{name}: {nearest}}}` to the front matter."
        raise NotationError("undefined-name", place, f"{name} is not a tag or a set.", fix, _kind_of_unknown(name))

    def nearest(self, name: str) -> str | None:
        """The most alike name. Among equals, the main tag, then a tag that no rule mentions."""

        def likeness(known: str) -> float:
            return SequenceMatcher(None, name[:100].casefold(), known[:100].casefold()).ratio()

        scores = {known: likeness(known) for known in self.sets}
        best = max(scores.values())
        equals = [known for known, score in scores.items() if score == best >= 0.5]
        return max(equals, key=lambda known: (known == self.vocabulary.main, known not in self._text), default=None)

    def is_key(self, word: str) -> bool:
        return bool({word.casefold(), word.casefold().removesuffix("s")} & {each.casefold() for each in self.key_words})

    def require_key(self, word: str, place: Place) -> None:
        """Another word here, such as `mobile` or 福建节点, could be a condition or a mistyped set."""
        has_other_meaning = word in self.sets or word in (self.vocabulary.dimensions or ())
        is_acronym = word.isascii() and word.isupper() and self.vocabulary.key == "key"
        if not self.is_key(word) and (has_other_meaning or not is_acronym):
            key = self.vocabulary.key
            fix = f"Write `{key}` here, or set `key: {word}` in the front matter."
            raise NotationError("not-understood", place, f"“{word}” is not the name of the key.", fix, "prose")

    def require_dimension(self, name: str, place: Place) -> None:
        known = self.vocabulary.dimensions
        if name in self.sets:
            fix = f'To test a tag\'s detail, write `{name}[{self.vocabulary.key}] contains "…"`.'
            raise NotationError("not-understood", place, f"{name} is a set, not a dimension.", fix)
        if known is not None and name not in known:
            fix = "Make it a column of the `dimensions` query in the front matter."
            raise NotationError("undefined-name", place, f"{name} is not a dimension.", fix, _kind_of_unknown(name))

    def step(self, name: str, place: Place) -> str:
        for spelling in (name, _STEP_WORD.sub("", name), count_of(name)):
            if isinstance(keys := self.sets.get(assigned_name(spelling)), Assigned):
                return keys.step
        fix = f"The steps are: {', '.join(self.steps) or 'none'}."
        raise NotationError("undefined-name", place, f"“{name}” is not a step.", fix)


def _kind_of_unknown(name: str) -> Kind:
    is_clause = re.search(r"[\u4e00-\u9fff]", name) and (len(name) > 8 or _PARTICLE.search(name))
    return "prose" if is_clause else "slip"
