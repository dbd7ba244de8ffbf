"""A runbook, as read from its file with the catalogue resolved. Stored versions hold this model as JSON."""

import hashlib
import re
from collections.abc import Callable
from datetime import timedelta
from typing import Annotated, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from whyset.common.errors import InputError, did_you_mean
from whyset.common.times import parse_duration
from whyset.i18n import Language
from whyset.rules.layout import Passage, numbered
from whyset.rules.place import Place
from whyset.rules.problems import Problem
from whyset.runbooks.non_sql import WORDS_AS_LIST, query_of

MAX_CATALOGUES = 20
MAX_KEY_PARTS, MAX_PARAMS, MAX_RELATIONS, MAX_SIGNAL_QUERIES = 5, 100, 20, 20
MAX_WINDOW = timedelta(days=366)
NOT_JUDGED = "none"


class RunbookError(InputError):
    """A runbook has errors. `problems` holds them, and any warnings."""

    def __init__(self, file: str, problems: list[Problem] | tuple[Problem, ...]) -> None:
        super().__init__("\n".join(problem.describe(file) for problem in problems if problem.severity == "error"))
        self.file = file
        self.problems = tuple(problems)

    @classmethod
    def at(cls, file: str, place: Place, message: str, fix: str) -> Self:
        return cls(file, [Problem.error("format", place, message, fix)])


def known_zone(name: str) -> str:
    try:
        return ZoneInfo(name.strip()).key
    except (ValueError, KeyError, OSError):
        # The nearest name to UTC+8 is UTC, or Etc/GMT+8, which is eight hours west.
        is_offset = re.search(r"\d|[^\x00-\x7f]", name)
        hint = "Write a name such as Asia/Shanghai." if is_offset else did_you_mean(name, available_timezones())
        raise ValueError(f"“{name}” is not a time zone. {hint}") from None


def _duration(written: object) -> object:
    # Stored versions hold ISO 8601 durations, which pydantic reads itself.
    return parse_duration(written) if isinstance(written, str) and not written.startswith("P") else written


def _as_text(written: object) -> object:
    return query_of(written).text if isinstance(written, dict) else written


def _impact(written: object) -> object:
    if isinstance(written, dict) and ("promql" in written or "server" in written):
        return {
            "sql": {name: each for name, each in written.items() if name != "unit"},
            "unit": written.get("unit", ""),
        }
    return {"sql": written} if isinstance(written, str) else written


def _listed(written: object) -> object:
    return written if isinstance(written, list | tuple) else [written]


Duration = Annotated[timedelta, BeforeValidator(_duration), Field(le=MAX_WINDOW)]
Sql = Annotated[str, AfterValidator(lambda sql: sql.strip()), StringConstraints(min_length=1)]
Query = Annotated[Sql, BeforeValidator(_as_text)]
"""SQL, or the text of a query in another language."""
Freshness = Annotated[
    Sql, AfterValidator(lambda sql: NOT_JUDGED if sql.lower() in (NOT_JUDGED, "off", "false", "无") else sql)
]
Name = Annotated[str, StringConstraints(pattern=r"^\w+$")]
Identifier = Annotated[str, StringConstraints(pattern=r"^[^\W\d]\w*$", max_length=100)]
Columns = Annotated[tuple[str, ...], WORDS_AS_LIST]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class TagOptions(_Strict):
    by: Columns = ()
    """The dimensions that the first columns hold, for a tag coarser than the key."""
    freshness: Freshness | None = None
    params: Annotated[dict[Identifier, str], Field(max_length=MAX_PARAMS)] = {}
    """Defaults, for a runbook that gives none of its own."""


class Tag(TagOptions):
    name: str
    description: str = ""
    sql: Sql | None = None
    """Or the text of a query in another language."""
    line: int = 0
    catalogue: str | None = None
    """The catalogue file that `line` is in, for a shared tag."""
    sql_by: str | None = None
    """The model that wrote or repaired the SQL."""
    replaces: str | None = None
    """The SQL that a person wrote, where a model's stands in for it."""

    def with_sql(self, sql: str, model: str) -> Self:
        replaces = self.replaces if self.sql_by else self.sql
        return self.model_copy(update={"sql": sql, "sql_by": model, "replaces": replaces})


class Cause(_Strict):
    owner: str | None = None
    action: str | None = None
    culprit: Annotated[tuple[str, ...], BeforeValidator(_listed), Field(max_length=10)] = ()


class Impact(_Strict):
    sql: Query
    unit: str = ""


class Metric(_Strict):
    """What to drill into for the keys that no rule explains. The other fields name columns of `sql`."""

    sql: Sql
    name: str = ""
    actual: str | None = None
    expected: str | None = None
    numerator: str | None = None
    denominator: str | None = None
    time: str | None = None

    @model_validator(mode="after")
    def _names_its_columns(self) -> Self:
        if not ((self.actual and (self.expected or self.time)) or (self.numerator and self.denominator)):
            raise ValueError("Name its columns: actual, with expected or time; or numerator and denominator.")
        return self


class Sentence(_Strict):
    """A piece of prose among the rules, and what a model made of it."""

    line: int
    text: str
    notation: str
    note: str = ""
    """How it was read, where that is not plain from the notation."""


class Translation(_Strict):
    model: str
    prompts: dict[str, str] = {}
    """The version of each prompt used."""
    sentences: tuple[Sentence, ...]
    lines: tuple[tuple[int, str], ...]
    """All the rules as notation, each under the number of the line that it comes from. Numbers may repeat."""
    tags: tuple[Tag, ...] = ()
    """Proposed, for conditions that no tag of the runbook tells."""
    remarks: tuple[str, ...] = ()
    """What the operator has said of earlier readings."""


class FrontMatter(_Strict):
    name: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60, pattern=r"^[^@/\x00-\x1f]+$")
    ]
    description: str = ""
    key: Name = "key"
    parts: Annotated[tuple[Name, ...], Field(max_length=MAX_KEY_PARTS)] = ()
    """Where `key` was written as a list. It is then those names, joined by underscores."""
    main: str | None = None
    window: Annotated[Duration, Field(gt=timedelta(0))] = timedelta(minutes=15)
    delay: Annotated[Duration, Field(ge=timedelta(0))] = timedelta(0)
    timezone: Annotated[str, AfterValidator(known_zone)] = "UTC"
    language: Language | None = None
    dimensions: Query | None = None
    freshness: Freshness | dict[str, Freshness] | None = None
    """For every tag, or by table."""
    catalogue: Annotated[tuple[str, ...], BeforeValidator(_listed), Field(max_length=MAX_CATALOGUES)] = ()
    aliases: dict[str, str] = {}
    keywords: dict[str, str] = {}
    value_aliases: dict[str, Annotated[tuple[str, ...], BeforeValidator(_listed)]] = {}
    """What people call one or several values of the dimensions."""
    alerts: Annotated[tuple[dict[str, str], ...], BeforeValidator(_listed)] = ()
    causes: dict[str, Cause] = {}
    impact: Annotated[Impact | None, BeforeValidator(_impact)] = None
    metric: Metric | None = None
    relations: Annotated[dict[Identifier, Query], Field(max_length=MAX_RELATIONS)] = {}
    params: Annotated[dict[Identifier, str], Field(max_length=MAX_PARAMS)] = {}
    signals: Annotated[tuple[Query, ...], BeforeValidator(_listed), Field(max_length=MAX_SIGNAL_QUERIES)] = ()
    history: Annotated[Duration, Field(gt=timedelta(0))] = timedelta(hours=6)
    investigate: bool = False
    """A model goes on from the leads unasked."""

    @model_validator(mode="before")
    @classmethod
    def _splits_its_key(cls, given: object) -> object:
        if not (isinstance(given, dict) and isinstance(names := given.get("key"), list)):
            return given
        parts = list(dict.fromkeys(map(str, names)))
        return given | {"key": "_".join(parts), "parts": parts if parts[1:] else []}

    @property
    def key_columns(self) -> tuple[str, ...]:
        return self.parts or (self.key,)

    @property
    def has_dimensions(self) -> bool:
        return bool(self.dimensions or self.parts)


class Runbook(FrontMatter):
    tags: tuple[Tag, ...] = ()
    rules: tuple[tuple[int, str], ...] = ()
    """The lines under `## Rules`, with their numbers."""
    translation: Translation | None = None
    """Where the rules hold prose, this is what compiles."""
    notes: tuple[Passage, ...] = ()
    field_lines: dict[str, int] = {}
    """The line of each field of the front matter."""
    variant: str = ""
    """Set where an operator's own prompt replaces the rules, so that approving it leaves the runbook as it is."""
    overrides: dict[str, str] = {}
    """A variant's own values of `params`."""
    own_aliases: dict[str, str] = {}
    """Those of `aliases` that a variant declares."""
    shares_rules: bool = False
    """A variant that has no rules of its own, and so follows the runbook's rules."""
    text: str = Field(default="", exclude=True)
    """As it was written: the file, or a variant's prompt."""
    file: str = Field(default="runbook", exclude=True)
    rules_file: str | None = Field(default=None, exclude=True)
    """Set where the rules were swapped in from another file."""
    stored_as: tuple[str, str] | None = Field(default=None, exclude=True)
    """For a stored version, its hash by today's code and the one that it was stored under."""

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def full_name(self) -> str:
        return f"{self.name}@{self.variant}" if self.variant else self.name

    @property
    def main_tag(self) -> str:
        return self.aliases.get(self.main, self.main) if self.main else self.tags[0].name

    @property
    def culprits(self) -> dict[str, tuple[str, ...]]:
        """By cause, with tags under their own names."""

        def resolved(name: str) -> str:
            tag, dot, field = name.strip().partition(".")
            return f"{self.aliases.get(tag, tag)}.{field}" if dot else tag

        return {cause: tuple(map(resolved, each.culprit)) for cause, each in self.causes.items() if each.culprit}

    @property
    def version(self) -> str:
        """Defaults are left out, so that a field added later leaves every file's hash as it is."""
        digest = hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:16]
        return self.stored_as[1] if self.stored_as and self.stored_as[0] == digest else digest

    @property
    def has_model_work(self) -> bool:
        return bool(self.translation) or any(tag.sql_by for tag in self.tags)

    def stored_under(self, version: str) -> Self:
        """It keeps this name, however hashes are made by now, until it is changed."""
        return self if self.version == version else self.model_copy(update={"stored_as": (self.version, version)})

    def tag(self, name: str) -> Tag:
        return next(tag for tag in self.tags if tag.name == name)

    def first_columns(self, tag: Tag) -> tuple[str, ...]:
        return tag.by or self.key_columns

    def is_about_a_part(self, tag: Tag) -> bool:
        """Its rows go to the keys that have those parts, with no need of the dimensions."""
        return bool(tag.by) and set(tag.by) <= set(self.parts) and tag.name != self.main_tag

    def place_of(self, field: str) -> Place:
        return Place(self.field_lines.get(field, 1))

    def with_rules(self, text: str, file: str = "rules", variant: str = "one-off") -> Self:
        """The same tags under an operator's own prompt."""
        swapped = {"rules": written_lines(numbered(text)), "rules_file": file, "variant": variant, "text": text}
        return self.as_written().model_copy(update={**swapped, "shares_rules": False})

    def with_sql(self, name: str, sql: str, model: str) -> Self:
        """The same runbook with SQL that a model wrote for one tag."""

        def changed(tags: tuple[Tag, ...]) -> dict[str, object]:
            return {"tags": tuple(tag.with_sql(sql, model) if tag.name == name else tag for tag in tags)}

        translation = self.translation and self.translation.model_copy(update=changed(self.translation.tags))
        return self.model_copy(update={**changed(self.tags), "translation": translation})

    def with_queries(self, change: Callable[[str], str]) -> Self:
        """With every query changed, wherever it stands."""

        def changed(value: object) -> object:
            if isinstance(value, Tag):
                own = {"sql": changed(value.sql), "freshness": changed(value.freshness)}
                return value.model_copy(update=own)
            if isinstance(value, Impact | Metric):
                return value.model_copy(update={"sql": change(value.sql)})
            if isinstance(value, dict):
                return {name: changed(each) for name, each in value.items()}
            if isinstance(value, tuple):
                return tuple(map(changed, value))
            return change(value) if isinstance(value, str) else value

        fields = ("dimensions", "freshness", "impact", "metric", "relations", "signals", "tags")
        return self.model_copy(update={name: changed(getattr(self, name)) for name in fields})

    def with_proposed_tags(self) -> Self:
        """Where a person has since written a tag of that name, theirs stands."""
        own = {tag.name for tag in self.tags}
        proposed = [tag for tag in self.translation.tags if tag.name not in own] if self.translation else []
        return self.model_copy(update={"tags": (*self.tags, *proposed)}) if proposed else self

    def as_written(self) -> Self:
        """Without its translation, and the tags that came with that."""
        proposed = self.translation.tags if self.translation else ()
        tags = tuple(tag for tag in self.tags if tag not in proposed)
        return self.model_copy(update={"tags": tags, "translation": None})


def written_lines(lines: list[tuple[int, str]]) -> tuple[tuple[int, str], ...]:
    return tuple((number, text.rstrip()) for number, text in lines if text.strip())
