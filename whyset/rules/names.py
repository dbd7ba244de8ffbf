"""The names that rules may use, and what each stands for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from whyset.common.errors import near_miss
from whyset.common.text import fold
from whyset.rules.layout import Passage
from whyset.rules.lines import Line, count_of
from whyset.rules.place import Place
from whyset.rules.plan import Assigned, Expr, InSet, InTag, assigned_name
from whyset.rules.problems import Kind, NotationError, say
from whyset.rules.scanner import Scanner, set_names, step_name
from whyset.rules.terms import Constant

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
    parts: tuple[str, ...] = ()
    """The columns of a key that has several."""
    fields: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By tag, where its SQL tells them."""
    relations: frozenset[str] = frozenset()
    params: Mapping[str, Constant] = field(default_factory=dict)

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
        self.key_words = {
            vocabulary.key,
            *vocabulary.parts,
            *_WORDS_FOR_A_KEY,
            *(word for word in indexes if word not in self.sets),
        }

    def scanner(self) -> Scanner:
        vocabulary = self.vocabulary
        dimensions = (name for name in vocabulary.dimensions or () if not name.isascii())
        fields = (name for each in vocabulary.fields.values() for name in each)
        kinds = dict.fromkeys(vocabulary.params, "PARAM") | dict.fromkeys(vocabulary.relations, "RELATION")
        kinds = {name: kind for name, kind in kinds.items() if name not in self.sets}
        return Scanner([*self.sets, *self.key_words, *dimensions], fields, kinds)

    def tag(self, name: str, place: Place) -> str:
        if isinstance(found := self.resolve(name, place), InTag):
            return found.tag
        message = say("{name} is a set, and only tags have rows.", name=name)
        raise NotationError(
            "not-understood", place, message, say("Name a tag, such as {main}.", main=self.vocabulary.main)
        )

    def misspelt_relation(self, word: str, place: Place) -> NotationError | None:
        if (
            word in self.vocabulary.relations
            or word in self.sets
            or not (near := near_miss(word, self.vocabulary.relations))
        ):
            return None
        message = say("{name} is not a relation.", name=word)
        return NotationError("undefined-name", place, message, say("Did you mean {nearest}?", nearest=near))

    def resolve(self, name: str, place: Place) -> Expr:
        if name in self.sets:
            return self.sets[name]
        nearest = self.nearest(name)
        fix = (
            say("Did you mean {nearest}?", nearest=nearest)
            if nearest
            else say("Add a tag `### {name}`, or define it: `{name} = …`.", name=name)
        )
        if nearest and isinstance(self.sets[nearest], InTag):
            advice = say(
                "If so, write that, or add `aliases: {{{name}: {nearest}}}` to the front matter.",
                name=name,
                nearest=nearest,
            )
            fix = " ".join([fix, advice])
        raise NotationError(
            "undefined-name", place, say("{name} is not a tag or a set.", name=name), fix, _kind_of_unknown(name)
        )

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
            if misspelt := self.misspelt_relation(word, place):
                raise misspelt
            key = self.vocabulary.key
            fix = say(
                "Write `{key}` here, or set `key: {word}` in the front matter. "
                "For other keys, declare it in `relations`.",
                key=key,
                word=word,
            )
            raise NotationError(
                "not-understood", place, say("“{word}” is not the name of the key.", word=word), fix, "prose"
            )

    def require_dimension(self, name: str, place: Place) -> None:
        known = self.vocabulary.dimensions
        if name in self.sets:
            fix = say(
                'To test a tag\'s detail, write `{name}[{key}] contains "…"`.', name=name, key=self.vocabulary.key
            )
            raise NotationError("not-understood", place, say("{name} is a set, not a dimension.", name=name), fix)
        if known is not None and name not in {*known, *self.vocabulary.parts, *self.vocabulary.relations}:
            if owners := [tag for tag, fields in self.vocabulary.fields.items() if name in fields]:
                fix = say("Did you mean {nearest}?", nearest=f"{owners[0]}.{name}")
                raise NotationError("undefined-name", place, say("{name} is not a dimension.", name=name), fix)
            fix = say("Make it a column of the `dimensions` query in the front matter.")
            raise NotationError(
                "undefined-name", place, say("{name} is not a dimension.", name=name), fix, _kind_of_unknown(name)
            )

    def step(self, name: str, place: Place) -> str:
        for spelling in (name, _STEP_WORD.sub("", name), count_of(name)):
            if isinstance(keys := self.sets.get(assigned_name(spelling)), Assigned):
                return keys.step
        fix = say("The steps are: {words}.", words=", ".join(self.steps) or "none")
        raise NotationError("undefined-name", place, say("“{name}” is not a step.", name=name), fix)


def _kind_of_unknown(name: str) -> Kind:
    is_clause = re.search(r"[\u4e00-\u9fff]", name) and (len(name) > 8 or _PARTICLE.search(name))
    return "prose" if is_clause else "slip"
