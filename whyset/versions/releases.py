"""Which version of each runbook is live, and the acts that change that."""

from __future__ import annotations

import hashlib
import logging
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from whyset.common.errors import ConflictError, InputError, NotFoundError, did_you_mean
from whyset.rules.problems import Problem
from whyset.runbooks.compiler import CompiledRunbook, compile_runbook, needs_model
from whyset.runbooks.library import Library
from whyset.runbooks.model import Runbook, RunbookError
from whyset.versions.format import keep_version, load_version
from whyset.versions.likeness import carried_over, holds_the_edit, is_same, rebased
from whyset.versions.lineage import Lineage

if TYPE_CHECKING:
    from whyset.store.store import Store
    from whyset.store.versions import Act, ActKind

logger = logging.getLogger(__name__)

# A broken file may wait for a catalogue outside the folder, which is not among the files watched.
_FULL_SYNC_SECONDS = 60

Vet = Callable[[CompiledRunbook, CompiledRunbook | None, bool], list[Problem]]
"""Finds the SQL of a new version that can't run and is not in the live one. The flag asks only about syntax."""


class Releases:
    """A name is a runbook's, or `runbook@variant`. Safe to share among threads."""

    def __init__(self, library: Library, open_store: Callable[[], Store], vet: Vet, *, needs_second: bool) -> None:
        """The store is opened on first use, since compiling a file of notation needs none."""
        self._library, self._open_store = library, open_store
        self._vet, self._needs_second = vet, needs_second
        self._is_deployed = False
        self._seen: object = None
        self._synced_at = 0.0
        self._catalogues: frozenset[Path] = frozenset()
        self._faults: dict[str, InputError] = {}
        self._logged: set[str] = set()

    @property
    def store(self) -> Store:
        return self._open_store()

    @contextmanager
    def editing(self) -> Iterator[None]:
        """For a check and the act that rests on it. One at a time in all processes, after the folder's own changes."""
        with self.store.acts.lock.held():
            self.sync()
            yield

    def lineage(self, name: str) -> Lineage:
        return Lineage(self.store.acts.history(name))

    def lineages(self) -> dict[str, Lineage]:
        found: dict[str, Lineage] = {}
        for act in self.store.acts.history():
            found.setdefault(act.runbook, Lineage([])).acts.append(act)
        return found

    def sync(self) -> dict[str, InputError]:
        """Make edited files live, and return what is wrong by path. It costs little while nothing has changed."""
        if not self._is_current(self._fingerprint()):
            with self.store.acts.lock.held():
                if not self._is_current(present := self._fingerprint()):
                    self._faults = self._follow_folder()
                    self._seen, self._synced_at = present, time.monotonic()
        return self._faults

    @property
    def generation(self) -> object:
        """Changes with any act, and any file that was last synced."""
        return self._seen

    def sync_and_log(self) -> dict[str, InputError]:
        """Each fault is logged once."""
        faults = self.sync()
        logged, self._logged = self._logged, set(map(str, faults.values()))
        for fault in sorted(self._logged - logged):
            logger.warning("A runbook file can't go live; its last good version stays. %s", fault)
        return faults

    def take_as_deployed(self) -> None:
        """The service starts on this folder, so its files count even if they go back to an earlier text."""
        with self.store.acts.lock.held():
            self._is_deployed, self._seen = True, None

    def _is_current(self, fingerprint: object) -> bool:
        return fingerprint == self._seen and time.monotonic() - self._synced_at < _FULL_SYNC_SECONDS

    def _fingerprint(self) -> object:
        """An approval counts too: it can make a file with prose live."""
        files = {}
        for path in {*self._library.folder.rglob("*.md"), *self._catalogues}:
            with suppress(OSError):
                status = path.stat()
                files[path] = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return files, self.store.acts.latest_number()

    def _follow_folder(self) -> dict[str, InputError]:
        faults: dict[str, InputError] = {}
        entries = self._library.read_all()
        names = [entry.name for entry in entries.values() if isinstance(entry, Runbook)]
        for path, entry in entries.items():
            try:
                if isinstance(entry, InputError):
                    raise entry
                self._catalogues |= {path.parent / name for name in entry.catalogue}
                if names.count(entry.name) > 1:
                    raise InputError(f"{path}: another file is named {entry.name} too. Rename one.")
                self.follow_file(entry)
            except InputError as error:
                faults[str(path)] = error
        return faults

    def follow_file(self, runbook: Runbook) -> None:
        """Raises RunbookError for a file that is broken, and ConflictError for one that must wait for a person.

        Only a change of this host's copy is an act, so neither a restart nor another copy undoes a roll-back. A copy
        that is new to us and holds an earlier text is a stale checkout, unless the service is deployed with it.
        """
        try:
            compiled = compile_runbook(runbook)
            source = compiled.runbook.version
            if approved := self.approved_reading(runbook):
                compiled, source = approved, runbook.version
        except RunbookError as error:
            if not (needs_model(error.problems) and (approved := self.released_as(runbook))):
                raise
            compiled, source = approved, runbook.version
        acts, place = self.store.acts, self._place_of(runbook)
        if acts.source_at(place) == source:
            return
        with acts.lock.held():
            before = acts.source_at(place)
            followed = [act for act in self.lineage(runbook.name).acts if act.kind == "file"]
            sources = [act.source for act in followed]
            if source not in (before, *sources[-1:]):
                if before is None and source in sources and not self._is_deployed:
                    return
                compiled = self.released_as(runbook, source) or compiled
                # A catalogue's unused tags are in the source of prose, and editing those is no act.
                if not followed or followed[-1].version != compiled.runbook.version:
                    self._admit_file(compiled, source, runbook, before)
                    self._keep(compiled, source)
                    acts.add(runbook.name, "file", compiled.runbook.version, source, runbook.file)
            acts.keep_source_at(place, source)

    def _admit_file(self, compiled: CompiledRunbook, source: str, file: Runbook, before: str | None) -> None:
        """`before` is what this copy held until now."""
        acts, lineage, version = self.store.acts, self.lineage(file.name), compiled.runbook.version
        live = lineage.live
        if live and live.version == version:
            return
        self._require_runnable(compiled, lineage, file.file, syntax_only=True)
        self._refuse_rejected(compiled, lineage)
        why, is_behind = "", live and live.kind in ("save", "approve") and before not in (None, live.source)
        if self._needs_second and lineage.state_of(version) != "approved":
            why = "Every edit needs an approver."
        elif live and is_behind and not holds_the_edit(file.text, acts.text(before or ""), acts.text(live.source)):
            why = (
                f"It lacks the change that {live.actor} made live as version {live.version}, and would undo it. "
                "Bring that into the file."
            )
        if why:
            if lineage.latest_of(version) is None:
                self._keep(compiled, source)
                acts.add(file.name, "draft", version, source, file.file)
            raise ConflictError(f"{file.file}: This edit is not live. {why} To see it: `whyset review {version}`.")

    def _require_runnable(self, compiled: CompiledRunbook, lineage: Lineage, file: str, *, syntax_only: bool) -> None:
        beside = lineage.live or self.lineage(compiled.runbook.name).live
        if problems := self._vet(compiled, load_version(self.store, beside.version) if beside else None, syntax_only):
            raise RunbookError(file, problems)

    def _refuse_rejected(self, compiled: CompiledRunbook, lineage: Lineage) -> None:
        if lineage.state_of(compiled.runbook.version) in ("live", "approved"):
            return
        for act in lineage.rejections:
            if is_same(load_version(self.store, act.version), compiled):
                why = f" ({act.note})" if act.note else ""
                raise ConflictError(
                    f"{act.actor} rejected this text of {act.runbook} as version {act.version}{why}. Change it, or "
                    f"overrule that with `whyset approve {act.version}`."
                )

    def approved_reading(self, written: Runbook) -> CompiledRunbook | None:
        """A model's reading of this very text stands once approved, even if the notation has since come to take it."""
        acts = self.lineage(written.full_name).releases
        found = (self.load(act.version) for act in reversed(acts) if act.source == written.version != act.version)
        return next((each for each in found if each.runbook.translation), None)

    def released_as(self, written: Runbook, source: str | None = None) -> CompiledRunbook | None:
        """The latest release of this text, with any model's work that was approved for it, wherever its lines stood."""
        lineage, source = self.lineage(written.full_name), source or written.version
        has_approvals = any(act.kind == "approve" for act in lineage.acts)
        for act in reversed(lineage.releases):
            if act.source == source:
                return self.load(act.version)
            if has_approvals and (carried := carried_over(load_version(self.store, act.version), written)):
                return carried
        return None

    def submit(
        self, compiled: CompiledRunbook, actor: str, expected: str | None, note: str = "", *, as_draft: bool = False
    ) -> Literal["live", "draft"]:
        """An edit made on the live version `expected`. It goes live, unless it needs approval."""
        runbook = compiled.runbook
        name, version = runbook.full_name, runbook.version
        # Before the lock, which must not be held while the database is slow.
        self._require_runnable(compiled, self.lineage(name), runbook.file, syntax_only=False)
        with self.editing():
            self.require_live(name, expected)
            lineage = self.lineage(name)
            if lineage.live and version == expected:
                if as_draft:
                    raise ConflictError("Only comments or spacing differ from the live version, so this is no draft.")
                # Comments and spacing make no version, and must not be lost for that.
                self.store.acts.keep_text(
                    lineage.live.source, runbook.text or self.store.acts.text(lineage.live.source)
                )
                return "live"
            self._refuse_rejected(compiled, lineage)
            if as_draft or compiled.draft or self._needs_second:
                self._put_forward(compiled, actor, note)
                return "draft"
            self._keep(compiled, version)
            self.store.acts.add(name, "save", version, version, actor, note=note)
            return "live"

    def offer(self, drafted: Runbook, based_on: str) -> str:
        """Keep what a model wrote as a draft, and return its version. `based_on` is the version it started from."""
        with self.store.acts.lock.held():
            compiled = compile_runbook(drafted)
            runbook = compiled.runbook
            lineage = self.lineage(runbook.full_name)
            base = lineage.latest_of(based_on)
            source = base.source if base else based_on
            self._keep(compiled, source)
            if lineage.state_of(runbook.version) == "rejected":
                raise ConflictError(
                    f"The model wrote version {runbook.version} again, which a person has rejected. Reword what it "
                    f"misread, or write that part yourself. `whyset review {runbook.version}` shows it."
                )
            if lineage.latest_of(runbook.version) is None:
                models = {tag.sql_by for tag in runbook.tags} | {
                    runbook.translation.model if runbook.translation else None
                }
                actor = ", ".join(sorted(filter(None, models)))
                self.store.acts.add(runbook.full_name, "draft", runbook.version, source, actor, based_on=based_on)
            return runbook.version

    def propose(self, compiled: CompiledRunbook, actor: str) -> str:
        """Keep a person's edit as a draft, unless it is known already, and return its version."""
        with self.store.acts.lock.held():
            lineage, version = self.lineage(compiled.runbook.full_name), compiled.runbook.version
            if lineage.latest_of(version) is None or lineage.state_of(version) == "rejected":
                self._put_forward(compiled, actor)
            return version

    def _put_forward(self, compiled: CompiledRunbook, actor: str, note: str = "") -> None:
        name, version = compiled.runbook.full_name, compiled.runbook.version
        lineage = self.lineage(name)
        known = lineage.latest_of(version)
        # Whoever sends a model's draft is its author too, where authors can't approve.
        is_new_author = self._needs_second and known and actor not in lineage.authors_of(known)
        if known is None or known.kind == "reject" or is_new_author:
            source, based_on = (known.source, known.based_on) if known else (version, None)
            self._keep(compiled, source)
            self.store.acts.add(name, "draft", version, source, actor, note=note, based_on=based_on)

    def drafts_based_on(self, version: str) -> list[str]:
        return [act.version for each in self.lineages().values() for act in each.drafts if act.based_on == version]

    def approve(self, reference: str, actor: str, note: str = "", *, force: bool = False) -> Act:
        self.sync()
        act = self.find(reference)
        self._require_runnable(self.load(act.version), self.lineage(act.runbook), act.runbook, syntax_only=False)
        with self.editing():
            act = self.find(act.version)
            lineage = self.lineage(act.runbook)
            if lineage.state_of(act.version) == "live":
                raise ConflictError(f"Version {act.version} of {act.runbook} is live already.")
            if self._needs_second and actor in lineage.authors_of(act):
                raise ConflictError(f"{actor} wrote version {act.version}, so somebody else must approve it.")
            live = lineage.live
            if live and live.number > act.number and live.version != act.based_on and not force:
                message = f"{act.runbook} has changed since version {act.version}, and approving it would undo that."
                raise ConflictError(f"{message} Review it again, then approve with force.")
            approval = self._follow(act, "approve", actor, note)
            # A file whose prose this approves is followed now. Later, that would undo a roll-back.
            self.sync()
            return approval

    def reject(self, reference: str, actor: str, note: str = "") -> Act:
        with self.editing():
            act = self.find(reference)
            if (state := self.lineage(act.runbook).state_of(act.version)) != "draft":
                raise ConflictError(f"Version {act.version} is {state}; only a draft can be rejected.")
            return self._follow(act, "reject", actor, note)

    def roll_back(self, name: str, actor: str, note: str = "", *, to: str | None = None) -> Act:
        with self.editing():
            lineage = self.existing(name)
            target = self.find(to) if to else lineage.previous
            if target is None:
                raise ConflictError(f"{name} has no earlier version to roll back to.")
            if target.runbook != name or lineage.state_of(target.version) != "approved":
                raise ConflictError(f"Version {target.version} is not an earlier live version of {name}.")
            return self._follow(target, "rollback", actor, note)

    def retire(self, name: str, actor: str, note: str = "") -> Act:
        """No version is live until the next edit, approval or roll-back."""
        with self.editing():
            return self._follow(self._live_act(name), "retire", actor, note)

    def require_live(self, name: str, expected: str | None) -> None:
        """Refuses an edit that was made on another version than the live one."""
        live = self.lineage(name).live
        if live is None and expected:
            raise ConflictError(f"{name} has no live version, so leave out `expected_version`.")
        if live and live.version != expected:
            raise ConflictError(
                f"Version {live.version} of {name} is live, and `expected_version` is {expected or 'missing'}. "
                "Someone may have changed it since you read it: read it again, and make your edit on that."
            )

    def live_beside(self, runbook: Runbook) -> Act | None:
        """What an edit is compared with. For a variant's first version, that is the runbook which it varies."""
        return self.lineage(runbook.full_name).live or self.lineage(runbook.name).live

    def live(self, name: str) -> CompiledRunbook:
        """As last synced. A variant's rules run on its runbook's present tags, or else it raises InputError."""
        compiled = self.load(self._live_act(name).version)
        if not compiled.runbook.variant:
            return compiled
        base = compiled.runbook.name
        lineage = self.lineage(base)
        if not lineage.releases:
            return compiled
        if not lineage.live:
            raise NotFoundError(f"{name} can't run: {base}, whose tags it uses, is retired.")
        try:
            return rebased(compiled, self._library.with_whole_catalogue(self.load(lineage.live.version).runbook))
        except RunbookError as error:
            raise ConflictError(f"{name} can't run: its rules no longer fit the tags of {base}. {error}") from None

    def live_version(self, name: str) -> str | None:
        """The hash of what would run now, which for a variant is on today's tags."""
        try:
            return self.live(name).runbook.version
        except InputError:
            return None

    def origin_of(self, version: str) -> Act | None:
        """For a variant as it ran on the tags of some day, the act that released its rules."""
        ran = load_version(self.store, version).runbook
        releases = reversed(self.lineage(ran.full_name).releases if ran.variant else ())

        def own(runbook: Runbook) -> object:
            return runbook.overrides, runbook.shares_rules or runbook.rules

        return next((act for act in releases if own(load_version(self.store, act.version).runbook) == own(ran)), None)

    def load(self, version: str) -> CompiledRunbook:
        compiled = load_version(self.store, version)
        lineage = self.lineage(compiled.runbook.full_name)
        act = lineage.latest_of(version) or (self.origin_of(version) if compiled.runbook.variant else None)
        runbook = compiled.runbook.model_copy(update={"text": self.store.acts.text(act.source) if act else ""})
        is_released = lineage.state_of(act.version if act else version) in ("live", "approved")
        return replace(compiled, runbook=runbook, draft=compiled.draft and not is_released)

    def find(self, reference: str) -> Act:
        """The latest act on a version, given its hash or the start of it; or on a runbook's newest draft, by name."""
        if (lineage := self.lineage(reference)).acts:
            return [*lineage.acts, *lineage.releases, *lineage.drafts][-1]
        found = {act.version: act for act in self.store.acts.history() if act.version.startswith(reference)}
        if len(found) == 1 and len(reference) >= 4:
            return found.popitem()[1]
        if found:
            raise InputError(f"“{reference}” is too short to name one version. Give more of it.")
        with suppress(NotFoundError):
            if origin := self.origin_of(reference):
                return origin
        raise NotFoundError(f"“{reference}” is no version or runbook that whyset has stored. See `whyset versions`.")

    def existing(self, name: str) -> Lineage:
        if not (lineage := self.lineage(name)).acts:
            raise NotFoundError(f"There is no runbook named {name}. {did_you_mean(name, self.lineages())}")
        return lineage

    def _live_act(self, name: str) -> Act:
        if (act := self.existing(name).live) is None:
            raise NotFoundError(f"{name} has no live version. Review and approve one: `whyset review {name}`.")
        return act

    def _follow(self, act: Act, kind: ActKind, actor: str, note: str) -> Act:
        return self.store.acts.add(act.runbook, kind, act.version, act.source, actor, note=note, based_on=act.based_on)

    def _place_of(self, runbook: Runbook) -> str:
        place = (socket.gethostname(), str(self._library.folder.resolve()), runbook.name)
        return hashlib.sha256(ascii(place).encode()).hexdigest()

    def _keep(self, compiled: CompiledRunbook, source: str) -> None:
        keep_version(self.store, compiled)
        if compiled.runbook.text and (source == compiled.runbook.version or not self.store.acts.text(source)):
            self.store.acts.keep_text(source, compiled.runbook.text)
