"""Finds a runbook by its path or its name."""

import re
from pathlib import Path

from whyset.errors import InputError, NotFoundError, did_you_mean
from whyset.rules.pasting import as_seen
from whyset.rules.scanner import fold
from whyset.runbooks.model import Runbook
from whyset.runbooks.reader import read_runbook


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


def is_path(reference: str | Path) -> bool:
    path = Path(reference)
    return isinstance(reference, Path) or path.suffix in (".md", ".markdown", ".txt") or len(path.parts) > 1


def _has_front_matter(path: Path) -> bool:
    """A catalogue or a README in the folder has none. A runbook in another encoding counts, so that it is reported."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return bool(re.match(r"[\s>]*(`{3,}\w*\s*)?---", fold(as_seen(re.sub("[\0\ufffd]", "", file.read(1_000))))))
    except OSError:
        return False
