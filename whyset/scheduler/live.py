"""Compiled runbooks for a long-lived process, which can't afford to compile them for each alert."""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from whyset.errors import InputError
from whyset.planner.compiling import CompiledRunbook
from whyset.planner.releases import Releases
from whyset.planner.workspace import Workspace

# A catalogue may lie outside the folder, where no change is noticed.
_FULL_SYNC_SECONDS = 60
logger = logging.getLogger(__name__)


class LiveRunbooks:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.RLock()
        self._files: object = None
        self._synced_at = 0.0
        self._faults: dict[str, str] = {}
        self._acts: object = None
        self._live: dict[str, CompiledRunbook] = {}
        self._load = lru_cache(maxsize=128)(lambda version: Releases(workspace).load(version))

    def sync(self) -> None:
        """Make edited files live. It costs a look at the folder unless one has changed."""
        with self._lock:
            files = self._look_at_folder()
            if files == self._files and time.monotonic() - self._synced_at < _FULL_SYNC_SECONDS:
                return
            faults = {path: str(error) for path, error in Releases(self._workspace).sync().items()}
            for path, fault in faults.items() - self._faults.items():
                logger.warning("%s can't go live, and its last good version stays: %s", path, fault)
            self._files, self._synced_at, self._faults = files, time.monotonic(), faults

    def all(self) -> dict[str, CompiledRunbook]:
        """The live version of each runbook and variant that has one."""
        self.sync()
        releases = Releases(self._workspace)
        with self._lock:
            acts = {name: each.live.number for name, each in releases.lineages().items() if each.live}
            if acts != self._acts:
                live = {}
                for name in acts:
                    try:
                        live[name] = self.kept(releases.live(name))
                    except InputError as error:
                        logger.error("The live version of %s can't be used: %s", name, error)
                self._acts, self._live = acts, live
            return self._live

    def named(self, name: str) -> CompiledRunbook:
        """Raises InputError, which says why it has no live version."""
        return self.all().get(name) or self.kept(Releases(self._workspace).live(name))

    def stored(self, version: str, *, draft: bool) -> CompiledRunbook:
        return replace(self._load(version), draft=draft)

    def kept(self, compiled: CompiledRunbook) -> CompiledRunbook:
        runbook = compiled.runbook
        self._workspace.store.versions.keep(runbook.version, runbook.name, runbook.content)
        return compiled

    def _look_at_folder(self) -> set[tuple[object, ...]]:
        files: set[tuple[object, ...]] = set()
        for path in self._workspace.library.folder.rglob("*.md"):
            with suppress(OSError):
                status = path.stat()
                files.add((path, status.st_mtime_ns, status.st_ctime_ns, status.st_size))
        return files
