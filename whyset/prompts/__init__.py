"""What whyset says to a model: versioned Markdown files that a user can override.

Each has front matter, then a Jinja2 body in which `## System`, `## User` and `## Assistant` open turns.
"""

import json
import re
import secrets
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeAlias

import jinja2
import yaml
from jinja2.sandbox import ImmutableSandboxedEnvironment

from whyset.common.errors import InputError, NotFoundError, did_you_mean
from whyset.common.files import front_matter_of, read_bounded
from whyset.common.settings import Settings

Message: TypeAlias = dict[str, Any]
"""A chat message as plain JSON: `role`, `content`, and maybe `tool_calls`, `tool_call_id`, `reasoning_content`."""

_HEADING = re.compile(r"^##[ \t]+(system|user|assistant)[ \t]*$", re.IGNORECASE | re.MULTILINE)
# Headings become this mark before any value is filled in. No value can know it, so none can open a turn.
_TURN = secrets.token_hex(16)

SHIPPED = Path(__file__).parent
MAX_FILE_BYTES = 256 * 1024


def _to_json(value: object) -> str:
    def plain(other: object) -> str:
        return str(other)  # An undefined value raises here.

    return json.dumps(value, ensure_ascii=False, default=plain)


_JINJA = ImmutableSandboxedEnvironment(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
# Jinja's own `tojson` escapes Chinese and `<`, which a small model cannot read back.
_JINJA.filters["json"] = _to_json


@dataclass(frozen=True)
class Prompt:
    """Messages ready to send, with the name and version that a model call records."""

    name: str
    version: str
    messages: tuple[Message, ...]

    @property
    def text(self) -> str:
        return "\n\n".join(message["content"] for message in self.messages)


@dataclass(frozen=True)
class Template:
    path: Path
    version: str
    body: jinja2.Template

    def render(self, values: Mapping[str, object]) -> Prompt:
        try:
            text = self.body.render(values)
        except (jinja2.TemplateError, ArithmeticError, LookupError, TypeError, ValueError, RecursionError) as error:
            # Jinja puts the template's lines into the traceback.
            frames = traceback.extract_tb(error.__traceback__)
            line = next((frame.lineno for frame in reversed(frames) if frame.filename == "<template>"), 1)
            given = ", ".join(sorted(values)) or "no values"
            raise InputError(f"{self.path}:{line}: {error}. This prompt is given: {given}.") from error
        parts = ["user", *re.split(f"{_TURN}(system|user|assistant)", text)]
        turns = zip(parts[::2], map(str.strip, parts[1::2]), strict=True)
        messages = tuple({"role": role, "content": content} for role, content in turns if content)
        if not messages:
            raise InputError(f"{self.path}:1: the prompt has no text.")
        return Prompt(self.path.stem, self.version, messages)


@lru_cache(maxsize=256)
def parse_template(path: Path, text: str) -> Template:
    lines = text.split("\n")
    if (front := front_matter_of(lines)) is None:
        raise InputError(f"{path}:1: a prompt starts with three lines: ---, version: 1, ---.")
    version = _version(path, "\n" * front.start + "\n".join(lines[front]))
    # Blank lines stand in for the front matter, so that Jinja's line numbers are the file's.
    body = "\n" * (front.stop + 1) + "\n".join(lines[front.stop + 1 :])
    body = _HEADING.sub(lambda found: _TURN + found[1].lower(), body)
    try:
        return Template(path, version, _JINJA.from_string(body))
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"{path}:{error.lineno}: {error.message}") from error


def _version(path: Path, front_matter: str) -> str:
    try:
        fields = yaml.load(front_matter, yaml.BaseLoader)  # Text only: version 1.10 is not 1.1.
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(f"{path}:{mark.line + 1 if mark else 1}: the front matter is not YAML.") from error
    version = fields.get("version") if isinstance(fields, dict) else None
    if not version or not isinstance(version, str):
        raise InputError(f"{path}:2: the front matter needs a version, such as `version: 1`.")
    return version


class _PromptSettings(Settings):
    prompts: Path | None = None


class Prompts:
    """The prompts in force. Files are read at each use, so an edit needs no restart."""

    def __init__(self, folder: Path | None = None) -> None:
        """`folder` holds the overrides. Default: WHYSET_PROMPTS, else `prompts` in WHYSET_HOME."""
        settings = _PromptSettings.load()
        chosen = folder or settings.prompts
        self.folder = chosen.expanduser() if chosen else settings.home / "prompts"
        if chosen and not self.folder.is_dir():
            raise InputError(f"{'' if folder else 'WHYSET_PROMPTS: '}{self.folder} is not a folder of prompts.")

    def names(self) -> list[str]:
        return sorted({path.stem for folder in (SHIPPED, self.folder) for path in folder.glob("*.md")})

    def render(self, name: str, /, **values: object) -> Prompt:
        """Fill in `<name>.md`. An override's version reads `3+override.1a2b3c4d`, after its content."""
        override, shipped = self.folder / f"{name}.md", SHIPPED / f"{name}.md"
        if not re.fullmatch(r"[\w-]+", name) or not (override.is_file() or shipped.is_file()):
            raise NotFoundError(f"No prompt is named {name}. {did_you_mean(name, self.names())}")
        path = override if override.is_file() else shipped
        text = re.sub(r"\r\n?", "\n", read_bounded(path, MAX_FILE_BYTES))
        prompt = parse_template(path, text).render(values)
        if path == shipped:
            return prompt
        return replace(prompt, version=f"{prompt.version}+override.{sha256(text.encode()).hexdigest()[:8]}")
