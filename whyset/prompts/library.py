"""Finding a prompt's file: the user's if there is one, else the one that ships with whyset."""

import re
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from whyset.errors import InputError, NotFoundError, did_you_mean
from whyset.prompts.template import Prompt, parse_template
from whyset.settings import Settings
from whyset.text_files import read_bounded

SHIPPED = Path(__file__).parent
MAX_FILE_BYTES = 256 * 1024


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
