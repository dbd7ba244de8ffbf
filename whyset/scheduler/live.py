"""Compiled runbooks for a long-lived process, which can't afford to compile them for each alert."""

import logging
import threading
from dataclasses import replace
from functools import lru_cache

from whyset.bootstrap import Workspace
from whyset.common.errors import InputError
from whyset.runbooks.compiler import CompiledRunbook
from whyset.versions.format import keep_version
from whyset.versions.releases import Releases

logger = logging.getLogger(__name__)


class LiveRunbooks:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.RLock()
        self._acts: object = None
        self._live: dict[str, CompiledRunbook] = {}
        self._load = lru_cache(maxsize=128)(lambda version: Releases(workspace).load(version))

    def all(self) -> dict[str, CompiledRunbook]:
        """The live version of each runbook and variant that has one."""
        self._workspace.watcher.sync_and_log()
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
        keep_version(self._workspace.store, compiled)
        return compiled
