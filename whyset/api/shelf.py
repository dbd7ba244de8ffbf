"""Runbooks as remote callers get them: by name or as submitted text, never by a path of their choosing."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from whyset.bootstrap import Workspace
from whyset.common.errors import ConflictError, InputError, WhysetError
from whyset.runbooks.compiler import CompiledRunbook, needs_model
from whyset.runbooks.library import parse_submitted, with_whole_catalogue
from whyset.runbooks.model import Runbook, RunbookError
from whyset.runbooks.reader import read_runbook
from whyset.versions.releases import Releases
from whyset.versions.resolver import compile_any, prepare, prepare_known

logger = logging.getLogger(__name__)


class Shelf:
    """Every method blocks."""

    def __init__(self, workspace: Workspace) -> None:
        self.releases = Releases(workspace)
        self._workspace = workspace
        self._sent_to_model: set[str] = set()

    def sync(self) -> dict[str, InputError]:
        """Follow the folder, and return what is wrong in it by path. It costs little while nothing has changed."""
        return self._workspace.watcher.sync_and_log()

    def draft_prose(self) -> None:
        """Have each file that waits only for a model translated once, so that there is a draft to approve."""
        for path, fault in self.sync().items():
            if isinstance(fault, RunbookError) and needs_model(fault.problems):
                try:
                    runbook = read_runbook(Path(path))
                    if runbook.version not in self._sent_to_model:
                        self._sent_to_model.add(runbook.version)
                        self.compile(runbook)
                except WhysetError as error:
                    logger.warning("No draft was made of %s. %s", path, error)

    def runnable(self, name: str, rules: str | None = None, *, may_ask_model: bool = True) -> CompiledRunbook:
        """The live version, also while its file is broken. A file that was never live runs as a draft."""
        if may_ask_model:
            return asyncio.run(prepare(self._workspace, name, rules=rules, paths=False))
        return prepare_known(self._workspace, name, rules)

    def variant(self, name: str, rules: str, owner: str) -> Runbook:
        if "@" in name:
            raise InputError(f"{name} is a variant itself. Name the runbook, {name.partition('@')[0]}.")
        self.sync()
        live = self.releases.live(name).runbook
        return with_whole_catalogue(self._workspace.library, live).with_rules(rules, variant=owner)

    def parse(self, text: str, name: str | None = None) -> Runbook:
        return parse_submitted(self._workspace.library, text, name)

    def compile(self, runbook: Runbook) -> CompiledRunbook:
        return asyncio.run(compile_any(self._workspace, runbook))

    @contextmanager
    def editing(self) -> Iterator[None]:
        """For a check and the change that rests on it."""
        with self.releases.editing():
            self.sync()
            yield

    def require_live(self, name: str, expected: str | None) -> None:
        live = self.releases.lineage(name).live
        if live is None and expected:
            raise ConflictError(f"{name} has no live version, so leave out `expected_version`.")
        if live and live.version != expected:
            raise ConflictError(
                f"Version {live.version} of {name} is live, and `expected_version` is {expected or 'missing'}. "
                "Someone may have changed it since you read it: read it again, and make your edit on that."
            )
