"""Follows the runbooks folder for a long-lived process, which can't afford to read it for each request."""

import logging
import time
from contextlib import suppress
from pathlib import Path

from whyset.bootstrap import Workspace
from whyset.common.errors import InputError
from whyset.runbooks.library import sound_files
from whyset.versions.releases import Releases

# A broken file may wait for a catalogue outside the folder, which is not among the files watched.
_FULL_SYNC_SECONDS = 60
logger = logging.getLogger(__name__)


class Watcher:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._releases = Releases(workspace)
        self._is_deployed = False
        self._seen: object = None
        self._synced_at = 0.0
        self._catalogues: frozenset[Path] = frozenset()
        self._faults: dict[str, InputError] = {}
        self._logged: set[str] = set()

    def take_as_deployed(self) -> None:
        """The service starts on this folder, so its files count even if they go back to an earlier text."""
        with self._releases.editing():
            self._is_deployed, self._seen = True, None

    def sync(self) -> dict[str, InputError]:
        """Make edited files live, and return what is wrong by path. It costs little while nothing has changed."""
        if not self._is_current(self._fingerprint()):
            with self._releases.editing():
                if not self._is_current(present := self._fingerprint()):
                    self._faults = self._releases.sync(is_deployed=self._is_deployed)
                    files = sound_files(self._workspace.library)
                    self._catalogues |= {path.parent / name for path, each in files for name in each.catalogue}
                    self._seen, self._synced_at = present, time.monotonic()
        return self._faults

    def sync_and_log(self) -> dict[str, InputError]:
        """Each fault is logged once."""
        faults = self.sync()
        logged, self._logged = self._logged, set(map(str, faults.values()))
        for fault in sorted(self._logged - logged):
            logger.warning("A runbook file can't go live; its last good version stays. %s", fault)
        return faults

    def _is_current(self, fingerprint: object) -> bool:
        return fingerprint == self._seen and time.monotonic() - self._synced_at < _FULL_SYNC_SECONDS

    def _fingerprint(self) -> object:
        """An approval counts too: it can make a file with prose live."""
        files = {}
        for path in {*self._workspace.library.folder.rglob("*.md"), *self._catalogues}:
            with suppress(OSError):
                status = path.stat()
                files[path] = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return files, self._releases.store.acts.latest_number()
