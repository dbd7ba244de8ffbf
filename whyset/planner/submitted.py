"""Runbooks that have no file of their own, submitted as text or stored, and the catalogues that they name."""

from pathlib import Path

from whyset.errors import InputError
from whyset.planner.compiling import compile_runbook
from whyset.runbooks.files import read_text
from whyset.runbooks.library import Library
from whyset.runbooks.model import Runbook, RunbookError
from whyset.runbooks.reader import parse_runbook


def sound_files(library: Library) -> list[tuple[Path, Runbook]]:
    return [(path, each) for path, each in library.read_all().items() if isinstance(each, Runbook)]


def parse_submitted(library: Library, text: str, name: str | None = None) -> Runbook:
    """A catalogue is relative to the file of the runbook with this name, or else to the folder."""
    beside = next((path.parent for path, each in sound_files(library) if each.name == name), library.folder)
    runbook = parse_runbook(text, "text", lambda catalogue: _catalogue(library.folder, beside, catalogue))
    if name is not None and runbook.name != name:
        message = f"The front matter names {runbook.name}, but the address names {name}."
        raise RunbookError.at("text", runbook.place_of("name"), message, "Make them the same.")
    return runbook


def with_whole_catalogue(library: Library, stored: Runbook) -> Runbook:
    """A stored version keeps only the shared tags that its rules use, and other rules may use others."""
    whole = next((each for _, each in sound_files(library) if each.name == stored.name), None)
    if whole and _compiles_to(whole, stored.version):
        # So that a prompt has one hash, and one translation, whether it is given with a name or with the path.
        return whole
    if not stored.catalogue:
        return stored
    if whole is None:
        try:
            whole = parse_submitted(library, stored.text)
        except InputError:
            return stored
    own = {tag.name for tag in stored.tags}
    shared = [tag for tag in whole.tags if tag.catalogue and tag.name not in own]
    aliases = {alias: name for alias, name in whole.aliases.items() if any(tag.name == name for tag in shared)}
    return stored.model_copy(update={"tags": (*stored.tags, *shared), "aliases": aliases | stored.aliases})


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
