"""Reads a runbook's Markdown: front matter, tags and rules."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise, takewhile
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from pydantic import BaseModel

from whyset.common.errors import InputError, did_you_mean
from whyset.common.files import front_matter_of
from whyset.common.text import as_typed, fold
from whyset.rules.layout import Passage, lay_out, numbered
from whyset.rules.place import Place
from whyset.runbooks.files import MAX_RUNBOOK_BYTES, YamlText, read_text, unwrapped
from whyset.runbooks.model import (
    FrontMatter,
    Runbook,
    RunbookError,
    Tag,
    TagOptions,
    written_lines,
)
from whyset.runbooks.non_sql import query_of
from whyset.runbooks.params import checked_overrides, with_tags_params

MAX_TAGS = 500
MAX_TAG_NAME = 100
MAX_FILE_LINES = 20_000

CatalogueReader = Callable[[str], str]
"""Gives the text of the catalogue that a runbook names."""

_SECTION = re.compile(
    r"(?:(?:\d+|[一二三四五])[.、)] ?)?(?:(?P<tags>(?:tags|标签(?:定义|列表)?)[ /(]*(?:tags|标签)?)"
    r"|(?P<rules>(?:rules|规则)[ /(]*(?:rules|规则)?))\)?(?: ?\{#[\w-]+\})?"
)
_NOTES = ("notes", "备注", "说明")
_OPTION = r"(?i)\s*(?:[-*+]\s+)?[`*]*({})[`*]*\s*[:：]\**(.*)"
_OF_ANY_TAG = re.compile(_OPTION.format(r"by|freshness|params(?=[`*]*\s*[:：]\**\s*(?:\{|$))"))
_OF_PROMQL = re.compile(_OPTION.format("labels|value|for"))
_CONTINUATION = re.compile(r"\s+\S|- |(SELECT|FROM|WHERE|AND|OR|WITH|JOIN|GROUP|UNION)\b")
_TAG_HEADING = re.compile(r"(?:\d+[.、)）] ?(?=\D))?(.*?)(?:(?:[(（:：]| [-–—]{1,2} |——)(.*?)[)）]?)?")
_QUERY = re.compile(r"(?i)(\s|--.*\n|/\*[^*]*\*/)*+(select|with)\b")
_MARKDOWN = MarkdownIt("commonmark").disable(["lheading", "html_block", "inline"])


def read_runbook(path: Path) -> Runbook:
    return parse_runbook(read_text(path), str(path), lambda name: read_text(path.parent / name))


def parse_runbook(text: str, file: str = "runbook", read_catalogue: CatalogueReader | None = None) -> Runbook:
    if len(text.encode(errors="replace")) > MAX_RUNBOOK_BYTES:
        raise InputError(f"{file} is larger than the limit of {MAX_RUNBOOK_BYTES:,} bytes.")
    lines = tidy_lines(text, file)
    header = _take_front_matter(lines, file)
    front = header.validate(FrontMatter)
    document = _Document(lines, file)
    section = dict(document.section("rules"))
    rules = written_lines(list(zip(section, as_typed(list(section.values())), strict=True)))
    if "rules" not in document.headings.values():
        raise RunbookError.at(file, Place(len(lines)), "There is no rules section.", "Add `## Rules` or `## 规则`.")

    # A pasted prompt may be all there is: its input section declares tags, though with no SQL.
    tags = document.tags() or {name: Tag(name=name, line=line) for name, line in lay_out(rules).inputs.items()}
    for name in front.catalogue:
        if read_catalogue is None:
            raise header.error(["catalogue"], "No catalogue can be read here.", "Define the tags in the runbook.")
        try:
            shared = _Document(tidy_lines(read_catalogue(name), name), name).tags(catalogue=name)
        except RunbookError as error:
            raise RunbookError(file, [replace(each, file=name) for each in error.problems]) from None
        except InputError as error:
            raise header.error(["catalogue"], str(error), "Its path is relative to the runbook.") from None
        tags |= {each.name: each for each in shared.values() if not (each.name in tags and tags[each.name].sql)}
        if len(tags) > MAX_TAGS:
            break
    if len(tags) > MAX_TAGS:
        raise _too_many_tags(file, Place(1))
    if not tags:
        raise RunbookError.at(file, Place(1), "There are no tags.", "Each is a `### Name` under `## Tags`.")
    return Runbook(
        **dict(front),
        tags=tuple(tags.values()),
        rules=rules,
        notes=tuple(Passage("notes", number, text.strip()) for number, text in written_lines(document.notes())),
        field_lines=header.field_lines(),
        file=file,
        text=text,
    )


def with_tag_written(lines: list[str], tag: str, file: str) -> list[str]:
    """A runbook's lines with one more tag, given as Markdown, after its own."""
    body = list(lines)
    _take_front_matter(body, file)
    headings = _Document(body, file).headings
    starts = [*headings, len(lines)]
    ends = [end for start, end in pairwise(starts) if headings[start] == "tags"]
    at = ends[-1] if ends else next(start for start in headings if headings[start] == "rules")
    gap = [""] if lines[at - 1].strip() else []
    return [*lines[:at], *gap, *([] if ends else ["## Tags", ""]), *tag.splitlines(), "", *lines[at:]]


def _too_many_tags(file: str, place: Place) -> RunbookError:
    message = f"There are more than {MAX_TAGS} tags, counting those of the catalogues."
    return RunbookError.at(file, place, message, "Split the runbook, or the catalogue.")


def tidy_lines(text: str, file: str) -> list[str]:
    lines = unwrapped(text)
    if len(lines) > MAX_FILE_LINES + 1:
        message = f"There are more than {MAX_FILE_LINES:,} lines."
        raise RunbookError.at(file, Place(MAX_FILE_LINES + 1), message, "Split the file.")
    return [re.sub(r"^ {0,3}([#＃]{2,3})(?![#＃])\s*", lambda found: fold(found[1]) + " ", line) for line in lines]


def _take_front_matter(lines: list[str], file: str) -> YamlText:
    if (span := front_matter_of([fold(line).strip() for line in lines])) is None:
        first = next((number for number, line in enumerate(lines, 1) if line), 1)
        fix = "Start the file with three lines: `---`, `name: my-runbook` and `---`."
        raise RunbookError.at(file, Place(first), "The front matter is missing, or not closed.", fix)
    header = YamlText("\n".join(lines[span]), file, span.start + 1)
    lines[: span.stop + 1] = [""] * (span.stop + 1)
    return header


class _Document:
    def __init__(self, lines: list[str], file: str) -> None:
        self._lines, self._file = lines, file
        self._blocks = [block for block in _MARKDOWN.parse("\n".join(lines)) if block.map]
        self.headings: dict[int, str] = {}
        """The section that starts at each line index."""
        in_rules = False
        for block in self._blocks:
            if block.type == "heading_open" and block.tag in ("h1", "h2"):
                title = fold(lines[_span(block).start]).strip("#*: ").casefold()
                section = str(found.lastgroup) if (found := _SECTION.fullmatch(title)) else "notes"
                # Other headings under the rules are the prompt's own.
                if (not in_rules or section == "tags" or title in _NOTES) and (block.tag == "h2" or section != "notes"):
                    self.headings[_span(block).start] = section
                    in_rules = section == "rules"
            elif block.type == "fence" and not in_rules and re.search(r"(?m)^(#{2,3} |```\w)", block.content):
                place = Place(_span(block).start + 1)
                raise RunbookError.at(file, place, "This code fence is not closed.", f"End it with {block.markup}.")

    def section(self, name: str) -> list[tuple[int, str]]:
        return [line for span in self._spans(name) for line in self._numbered(span)]

    def notes(self) -> list[tuple[int, str]]:
        """Other sections, and what stands in a tags section before its first tag."""
        lines = self.section("notes")
        for span in self._spans("tags"):
            lines += takewhile(lambda line: not line[1].lstrip().startswith("### "), self._numbered(span))
        return sorted(lines)

    def _numbered(self, span: range) -> list[tuple[int, str]]:
        return [(index + 1, self._lines[index]) for index in span]

    def tags(self, catalogue: str | None = None) -> dict[str, Tag]:
        tags: dict[str, Tag] = {}
        for span in [range(len(self._lines))] if catalogue else self._spans("tags"):
            blocks = self._blocks_in(span)
            starts = [_span(block).start for block in blocks if block.type == "heading_open" and block.tag == "h3"]
            if len(tags) + len(starts) > MAX_TAGS:
                raise _too_many_tags(self._file, Place(starts[MAX_TAGS - len(tags)] + 1))
            for start, end in zip(starts, [*starts[1:], span.stop], strict=False):
                tag = self._tag(range(start, end), catalogue)
                if (earlier := tags.setdefault(tag.name, tag)) is not tag:
                    message = f"{tag.name} is a tag on line {earlier.line} too."
                    raise RunbookError.at(self._file, Place(tag.line), message, "Rename or remove one.")
        return tags

    def _blocks_in(self, span: range) -> list[Token]:
        first, end = (
            bisect_left(self._blocks, at, key=lambda block: _span(block).start) for at in (span.start, span.stop)
        )
        return self._blocks[first:end]

    def _spans(self, name: str) -> Iterator[range]:
        starts = list(self.headings)
        for start, end in zip(starts, [*starts[1:], len(self._lines)], strict=False):
            if self.headings[start] == name:
                yield range(start + 1, end)

    def _tag(self, span: range, catalogue: str | None) -> Tag:
        place = Place(span.start + 1)
        heading = _TAG_HEADING.fullmatch(self._lines[span.start].strip("# "))
        if not heading or not (name := fold(heading[1]).replace("\\_", "_").strip("`* ")):
            raise RunbookError.at(self._file, place, "This tag has no name.", "Write `### Name`.")
        if len(name) > MAX_TAG_NAME:
            message = f"This tag's name has more than {MAX_TAG_NAME} characters."
            raise RunbookError.at(self._file, place, message, "Put its description on the next line.")
        prose = {index: self._lines[index] for index in span[1:] if index not in self.headings}
        options: dict[int, str] = {}
        queries, others = [], []
        for block in self._blocks_in(span):
            if block.type in ("fence", "code_block"):
                language = block.info.strip().lower()
                if language in ("yaml", "yml"):
                    options |= dict(enumerate(block.content.splitlines(), _span(block).start + 1))
                elif language in ("sql", "clickhouse") or _QUERY.match(block.content):
                    queries.append(block.content.strip())
                else:
                    others += [block] * (language in ("promql", "mcp"))
                    continue
                for index in _span(block):
                    prose.pop(index, None)
        # Beside SQL, such a block is part of the description.
        queries = queries or [self._non_sql(block, prose, span) for block in others]
        if len(queries) > 1:
            fix = "Keep one, or put a heading `### Name` above each."
            raise RunbookError.at(self._file, place, f"{name} has {len(queries)} SQL blocks.", fix)
        options |= _option_lines(prose, _OF_ANY_TAG)
        settings = YamlText("\n".join(options.get(index, "") for index in span), self._file, place.line)
        if isinstance(settings.value, dict) and (
            blank := [name for name, value in settings.value.items() if not value]
        ):
            raise settings.error(
                blank[:1], f"`{blank[0]}` has no value.", "Write it on the same line, or indented below."
            )
        prose = {index: text for index, text in prose.items() if index not in options}
        if not queries and (start := _unfenced_sql(prose)) is not None:
            fix = "Put a line ```sql above it and a line ``` below it."
            raise RunbookError.at(self._file, Place(start + 1), f"The SQL of {name} has no code fence.", fix)
        words = [heading[2] or "", *prose.values()]
        return Tag(
            **dict(settings.validate(TagOptions)),
            name=name,
            description=" ".join(text.strip() for text in words if text.strip()),
            sql=next(filter(None, queries), None),
            line=place.line,
            catalogue=catalogue,
        )

    def _non_sql(self, block: Token, prose: dict[int, str], span: range) -> str:
        """Its lines are taken out of `prose`."""
        for index in _span(block):
            prose.pop(index, None)
        first = _span(block).start + 1
        if block.info.strip().lower() == "mcp":
            fields = YamlText(block.content, self._file, first + 1).value
        else:
            options = _option_lines(prose, _OF_PROMQL)
            for index in options:
                del prose[index]
            fields = YamlText("\n".join(options.get(index, "") for index in span), self._file, span.start + 1).value
            fields = fields | {"promql": block.content} if isinstance(fields, dict) else fields
        try:
            return query_of(fields if isinstance(fields, dict) else {}).text
        except ValueError as error:
            raise RunbookError.at(self._file, Place(first), "This query is wrong.", str(error)) from None


def _unfenced_sql(prose: dict[int, str]) -> int | None:
    """Copied from a rendered page, SQL loses its fence, and would pass for the tag's description."""
    start = next((index for index, text in prose.items() if re.match(r"(?i)\W*(sql\W*)?select\b", text)), None)
    text = " ".join(text for index, text in prose.items() if start is not None and index >= start)
    return start if re.search(r"\bFROM\b|\{(start|end):|\bfrom \w+(\.\w|$| where \w+ ?[<=>])", text) else None


def _option_lines(prose: dict[int, str], option: re.Pattern[str]) -> dict[int, str]:
    """As YAML. An option runs on over indented lines, list items and lines of SQL."""
    options: dict[int, str] = {}
    for index, text in prose.items():
        if found := option.fullmatch(text):
            options[index] = f"{found[1].lower()}: {found[2].strip().strip('` ')}"
        elif index - 1 in options and _CONTINUATION.match(text):
            options[index] = f"  {text.strip()}"
    return options


def _span(block: Token) -> range:
    return range(*(block.map or (0,)))


def with_prompt(runbook: Runbook, text: str, file: str = "rules", variant: str = "one-off") -> Runbook:
    """The same tags under an operator's own prompt. Its front matter may set `params` and `aliases`."""
    lines = [line for _, line in numbered(text)]
    span = front_matter_of([fold(line).strip() for line in lines])
    if span is None or not fold("".join(lines[span])).lstrip().startswith(("params", "aliases")):
        return runbook.with_rules(text, file, variant)
    own = (header := _take_front_matter(lines, file)).validate(_PromptHeader)
    tags = [tag.name for tag in runbook.tags]
    aliases = {alias: runbook.aliases.get(name, name) for alias, name in own.aliases.items()}
    for alias, name in aliases.items():
        if name not in tags or (alias in tags and alias != name):
            fault = f"{alias} is a tag already." if name in tags else f"{name} is not a tag of {runbook.name}."
            fix = "Write your own name first, and then the tag's." if alias in tags else did_you_mean(name, tags)
            raise header.error(("aliases", alias), fault, fix)
    runbook = runbook.model_copy(update={"aliases": runbook.aliases | aliases, "own_aliases": aliases})
    try:
        overrides = runbook.overrides | checked_overrides(with_tags_params(runbook), own.params)
    except InputError as error:
        raise RunbookError.at(file, Place(span.start + 1), str(error), "") from None
    if any(map(str.strip, lines)):
        swapped = runbook.with_rules(text, file, variant)
        kept = {"rules": tuple(each for each in swapped.rules if each[0] > span.stop + 1)}
        return swapped.model_copy(update={**kept, "overrides": overrides})
    return runbook.model_copy(update={"variant": variant, "text": text, "overrides": overrides, "shares_rules": True})


class _PromptHeader(BaseModel, extra="forbid"):
    params: dict[str, str] = {}
    aliases: dict[str, str] = {}
