"""The runbooks folder: finds a runbook by its path or its name, and the catalogues for one that has no file."""

import re
from pathlib import Path

from whyset.common.errors import InputError, NotFoundError, did_you_mean
from whyset.common.files import NotText, decode
from whyset.common.text import as_seen, fold
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.files import MAX_RUNBOOK_BYTES, read_text
from whyset.runbooks.model import Runbook, RunbookError
from whyset.runbooks.reader import parse_runbook, read_runbook


class Library:
    """A folder of runbooks, read afresh each time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read_all(self) -> dict[Path, Runbook | InputError]:
        """Each runbook file, with what it holds or what is wrong with it."""
        entries: dict[Path, Runbook | InputError] = {}
        for path in filter(_has_front_matter, sorted(self.folder.rglob("*.md"))):
            try:
                entries[path] = read_runbook(path)
            except InputError as error:
                entries[path] = error
        return entries

    def sound_files(self) -> dict[Path, Runbook]:
        return {path: each for path, each in self.read_all().items() if isinstance(each, Runbook)}

    def named(self, name: str) -> Runbook:
        """By name alone, never by path, so that a remote caller can't choose a file."""
        entries = self.read_all()
        sound = [entry for entry in entries.values() if isinstance(entry, Runbook)]
        matches = [runbook for runbook in sound if runbook.name == name]
        if len(matches) > 1:
            raise InputError(f"{matches[0].file} and {matches[1].file} are both named {name}. Rename one.")
        for entry in [*matches, *(entry for path, entry in entries.items() if path.stem == name)]:
            if isinstance(entry, InputError):
                raise entry
            return entry
        hint = did_you_mean(name, (runbook.name for runbook in sound))
        raise NotFoundError(f"There is no runbook named {name} in the WHYSET_RUNBOOKS folder. {hint}")

    def find(self, path_or_name: str | Path) -> Runbook:
        return read_runbook(Path(path_or_name)) if is_path(path_or_name) else self.named(str(path_or_name))

    def parse(self, text: str, name: str | None = None) -> Runbook:
        """A runbook with no file. Its catalogues are beside the file of the same name, or else in the folder."""
        beside = next((path.parent for path, each in self.sound_files().items() if each.name == name), self.folder)
        runbook = parse_runbook(text, "text", lambda catalogue: _catalogue(self.folder, beside, catalogue))
        if name is not None and runbook.name != name:
            message = f"The front matter names {runbook.name}, but the address names {name}."
            raise RunbookError.at("text", runbook.place_of("name"), message, "Make them the same.")
        return runbook

    def with_whole_catalogue(self, stored: Runbook) -> Runbook:
        """A stored version keeps only the shared tags that its rules use, and other rules may use others."""
        whole = next((each for each in self.sound_files().values() if each.name == stored.name), None)
        if whole and _compiles_to(whole, stored.version):
            # So that a prompt has one hash, and one translation, whether it is given with a name or with the path.
            return whole
        if not stored.catalogue:
            return stored
        if whole is None:
            try:
                whole = self.parse(stored.text)
            except InputError:
                return stored
        own = {tag.name for tag in stored.tags}
        shared = [tag for tag in whole.tags if tag.catalogue and tag.name not in own]
        aliases = {alias: name for alias, name in whole.aliases.items() if any(tag.name == name for tag in shared)}
        return stored.model_copy(update={"tags": (*stored.tags, *shared), "aliases": aliases | stored.aliases})


def is_path(reference: str | Path) -> bool:
    path = Path(reference)
    return isinstance(reference, Path) or path.suffix in (".md", ".markdown", ".txt") or len(path.parts) > 1


def _has_front_matter(path: Path) -> bool:
    """A catalogue or a README in the folder has none. A runbook in an unknown encoding counts, to be reported."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_RUNBOOK_BYTES)
        text = decode(content, path).text
    except OSError:
        return False
    except NotText:
        text = content.replace(b"\0", b"").decode("ascii", "ignore")
    return bool(re.match(r"[\s>]*(`{3,}\w*\s*)?---", fold(as_seen(text[:1_000]))))


def _compiles_to(runbook: Runbook, version: str) -> bool:
    try:
        return compile_runbook(runbook).runbook.version == version
    except RunbookError:
        return False


def _catalogue(folder: Path, beside: Path, name: str) -> str:
    refusal = InputError(f"“{name}” is not a Markdown file in the runbooks folder.")
    try:
        path = (beside / name).resolve()
        if path.suffix == ".md" and path.is_relative_to(folder.resolve()) and path.is_file():
            return read_text(path)
    except (InputError, OSError, RuntimeError, ValueError):
        raise refusal from None
    raise refusal
