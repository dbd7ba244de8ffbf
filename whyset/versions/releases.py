"""Which version of each runbook is live, and the acts that change that."""

from __future__ import annotations

import hashlib
import logging
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from whyset.common.errors import ConflictError, InputError, NotFoundError, did_you_mean
from whyset.runbooks.compiler import CompiledRunbook, compile_runbook, needs_model
from whyset.runbooks.library import Library
from whyset.runbooks.model import Runbook, RunbookError, Translation
from whyset.versions.format import keep_version, load_version

if TYPE_CHECKING:
    from whyset.store.store import Store
    from whyset.store.versions import Act, ActKind

logger = logging.getLogger(__name__)

VersionState = Literal["live", "approved", "draft", "rejected"]

_RELEASING = ("file", "save", "approve", "rollback")
# A broken file may wait for a catalogue outside the folder, which is not among the files watched.
_FULL_SYNC_SECONDS = 60


@dataclass(frozen=True)
class Lineage:
    acts: list[Act]
    """Oldest first."""

    @property
    def releases(self) -> list[Act]:
        return [act for act in self.acts if act.kind in _RELEASING]

    @property
    def live(self) -> Act | None:
        """The latest act decides."""
        latest = next((act for act in reversed(self.acts) if act.kind in (*_RELEASING, "retire")), None)
        return latest if latest and latest.kind != "retire" else None

    @property
    def previous(self) -> Act | None:
        """Where a roll-back goes. Each roll-back goes one further, and never back to what was just undone."""
        trail: list[Act] = []
        for act in self.releases:
            versions = [each.version for each in trail]
            if act.kind == "rollback" and act.version in versions:
                del trail[len(versions) - versions[::-1].index(act.version) :]
            elif versions[-1:] != [act.version]:
                trail.append(act)
        earlier = trail[:-1] if self.live else trail
        return earlier[-1] if earlier else None

    @property
    def drafts(self) -> list[Act]:
        """Those that wait for a decision."""
        return [act for act in self.acts if act.kind == "draft" and self.state_of(act.version) == "draft"]

    def latest_of(self, version: str) -> Act | None:
        return next((act for act in reversed(self.acts) if act.version == version), None)

    def state_of(self, version: str) -> VersionState:
        if self.live and self.live.version == version:
            return "live"
        if any(act.version == version for act in self.releases):
            return "approved"
        latest = self.latest_of(version)
        return "rejected" if latest and latest.kind == "reject" else "draft"


class Releases:
    """A name is a runbook's, or `runbook@variant`. Safe to share among threads."""

    def __init__(self, library: Library, open_store: Callable[[], Store]) -> None:
        """The store is opened on first use, since compiling a file of notation needs none."""
        self._library, self._open_store = library, open_store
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
        """Raises RunbookError unless it can be live.

        Only a change of this host's copy is an act, so neither a restart nor another copy undoes a roll-back. A copy
        that is new to us and holds an earlier text is a stale checkout, unless the service is deployed with it.
        """
        try:
            compiled = compile_runbook(runbook)
            source = compiled.runbook.version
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
                    self._keep(compiled, source)
                    acts.add(runbook.name, "file", compiled.runbook.version, source, runbook.file)
            acts.keep_source_at(place, source)

    def released_as(self, written: Runbook, source: str | None = None) -> CompiledRunbook | None:
        """The latest release of this text, with any model's work that was approved for it, wherever its lines stood."""
        lineage, source = self.lineage(written.full_name), source or written.version
        has_approvals = any(act.kind == "approve" for act in lineage.acts)
        for act in reversed(lineage.releases):
            if act.source == source:
                return self.load(act.version)
            if has_approvals and (carried := _carried_over(load_version(self.store, act.version), written)):
                return carried
        return None

    def save(self, compiled: CompiledRunbook, actor: str, note: str = "") -> Act:
        """Make live what a person wrote whole."""
        with self.store.acts.lock.held():
            runbook = compiled.runbook
            if compiled.draft:
                raise ConflictError(f"A model wrote part of version {runbook.version}, so it needs approval.")
            self._keep(compiled, runbook.version)
            return self.store.acts.add(runbook.full_name, "save", runbook.version, runbook.version, actor, note=note)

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
            runbook = compiled.runbook
            lineage = self.lineage(runbook.full_name)
            if lineage.latest_of(runbook.version) is None or lineage.state_of(runbook.version) == "rejected":
                self._keep(compiled, runbook.version)
                self.store.acts.add(runbook.full_name, "draft", runbook.version, runbook.version, actor)
            return runbook.version

    def drafts_based_on(self, version: str) -> list[str]:
        return [act.version for each in self.lineages().values() for act in each.drafts if act.based_on == version]

    def approve(self, reference: str, actor: str, note: str = "", *, force: bool = False) -> Act:
        with self.editing():
            act = self.find(reference)
            lineage = self.lineage(act.runbook)
            if lineage.state_of(act.version) == "live":
                raise ConflictError(f"Version {act.version} of {act.runbook} is live already.")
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
        """As last synced. A variant's rules run on its runbook's present tags, where they still compile."""
        compiled = self.load(self._live_act(name).version)
        if compiled.runbook.variant and (base := self.lineage(compiled.runbook.name).live):
            try:
                return replace(
                    compile_runbook(_rebased(compiled.runbook, self.load(base.version).runbook)), draft=False
                )
            except RunbookError:
                return compiled
        return compiled

    def load(self, version: str) -> CompiledRunbook:
        compiled = load_version(self.store, version)
        lineage = self.lineage(compiled.runbook.full_name)
        act = lineage.latest_of(version)
        runbook = compiled.runbook.model_copy(update={"text": self.store.acts.text(act.source) if act else ""})
        is_released = lineage.state_of(version) in ("live", "approved")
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
        if compiled.runbook.text and not self.store.acts.text(source):
            self.store.acts.keep_text(source, compiled.runbook.text)


def _rebased(variant: Runbook, base: Runbook) -> Runbook:
    tags = {tag.name: tag for tag in variant.tags if tag.catalogue} | {tag.name: tag for tag in base.tags}
    own = {name: getattr(variant, name) for name in ("rules", "translation", "variant", "text")}
    rebased = {"tags": tuple(tags.values()), "main": base.main_tag, "aliases": variant.aliases | base.aliases}
    return base.model_copy(update=own | rebased)


def _carried_over(approved: CompiledRunbook, written: Runbook) -> CompiledRunbook | None:
    """`written` with the approved translation and SQL, at its own line numbers. None if more than layout differs."""
    before = approved.runbook
    if [text for _, text in before.rules] != [text for _, text in written.rules]:
        return None
    moved = {old: new for (old, _), (new, _) in zip(before.rules, written.rules, strict=True)}
    runbook = written.model_copy(update={"translation": before.translation and _moved(before.translation, moved)})
    for tag in before.tags:
        if tag.sql and tag.sql_by:
            runbook = runbook.with_sql(tag.name, tag.sql, tag.sql_by)
    try:
        compiled = compile_runbook(runbook)
    except RunbookError:
        return None
    is_same = compiled.plan == approved.plan and _without_places(compiled.runbook) == _without_places(before)
    return replace(compiled, draft=False) if is_same else None


def _moved(translation: Translation, moved: dict[int, int]) -> Translation:
    sentences = [each.model_copy(update={"line": moved.get(each.line, each.line)}) for each in translation.sentences]
    lines = [(moved.get(number, number), text) for number, text in translation.lines]
    return translation.model_copy(update={"sentences": tuple(sentences), "lines": tuple(lines)})


def _without_places(runbook: Runbook) -> tuple[object, ...]:
    """Notes are not enforced, so they may differ."""
    settings = runbook.model_dump(exclude={"tags", "rules", "translation", "notes", "field_lines"})
    return settings, {tag.name: tag.model_dump(exclude={"line"}) for tag in runbook.tags}
