"""The one place that says which version a name, a file, a hash or a variant means."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, assert_never

from whyset.common.errors import ConflictError, InputError, NotFoundError, WhysetError
from whyset.common.steps import Journal
from whyset.i18n import Language, Words
from whyset.runbooks.compiler import CompiledRunbook, compile_runbook, language_of, needs_model
from whyset.runbooks.library import Library, is_path
from whyset.runbooks.model import Runbook, RunbookError
from whyset.runbooks.reader import with_prompt
from whyset.runbooks.readings import with_notation, with_sentence_read_as
from whyset.versions.format import keep_version, load_version
from whyset.versions.likeness import with_reading_of
from whyset.versions.releases import Releases

logger = logging.getLogger(__name__)

Purpose = Literal["edit", "run", "remote", "live", "stored", "compare"]
"""
edit     A file as it stands, which trying it must not make live. For a name with no file, the live version.
run      A path gives that file. A name gives the live version, or its file as a draft if that can't be live yet.
remote   As `run`, but never a path. The caller can't mend a file, so any live version wins over a broken one.
live     Only the live version, as schedules and alerts run it.
stored   A hash or the start of one. A name gives its newest draft.
compare  As `edit`, or else as `stored`.
"""

CompileProse = Callable[[Runbook, Journal | None, Sequence[str]], CompiledRunbook | None]
"""Gives None if no model is set."""


class Resolver:
    """Its methods block. Prose is translated once for each text. A file of notation opens no store and no model."""

    def __init__(self, library: Library, releases: Releases, compile_prose: CompileProse) -> None:
        self._library, self._releases, self._compile_prose = library, releases, compile_prose
        self._lock = threading.Lock()
        self.unusable: dict[str, str] = {}
        """As of the last `all_live`: why some live variants can't run."""
        self._generation: object = None
        self._live: dict[str, CompiledRunbook] = {}
        self._sent_to_model: set[str] = set()

    def resolve(
        self,
        reference: str | Path,
        purpose: Purpose,
        *,
        rules: str | None = None,
        rules_file: str = "rules",
        ask_model: bool = True,
        journal: Journal | None = None,
    ) -> CompiledRunbook:
        """`rules` takes the place of the chosen version's own. Without `ask_model`, only known prose compiles."""
        chosen = self._chosen(reference, purpose)
        if isinstance(chosen, CompiledRunbook):
            if rules is None:
                return chosen
            chosen = self._library.with_whole_catalogue(chosen.runbook)
        written = chosen if rules is None else with_prompt(chosen, rules, rules_file)
        return self.compile(written, ask_model=ask_model, as_approved=purpose in ("run", "remote"), journal=journal)

    def submitted(self, text: str, name: str | None = None) -> Runbook:
        """A whole runbook that was sent as text."""
        return self._library.parse(text, name)

    def variant(self, name: str, rules: str, owner: str) -> Runbook:
        """An operator's own prompt over the live version's tags."""
        if "@" in name:
            raise InputError(f"{name} is a variant itself. Name the runbook, {name.partition('@')[0]}.")
        return with_prompt(self._library.with_whole_catalogue(self.resolve(name, "live").runbook), rules, variant=owner)

    def compile(
        self, written: Runbook, *, ask_model: bool = True, as_approved: bool = False, journal: Journal | None = None
    ) -> CompiledRunbook:
        """New prose becomes a draft. `as_approved` puts in the SQL that a person has approved for this text."""
        try:
            compiled = self._with_its_state(compile_runbook(written))
        except RunbookError as error:
            if not needs_model(error.problems):
                raise
            if not (translated := self._translated(written, ask_model, journal)):
                raise _with_advice(error, language_of(written)) from None
            compiled = translated
        if not as_approved:
            return compiled
        releases = self._releases
        released = releases.approved_reading(written) or releases.released_as(written, compiled.runbook.version)
        return _as_written(released, written) if released and released.runbook.has_model_work else compiled

    def read_like(self, written: Runbook, version: str | None) -> Runbook:
        """With that version's reading, while the prompt is the same. Other edits then need no model."""
        earlier = self._releases.load(self._releases.find(version).version).runbook if version else None
        if not (earlier and (found := with_reading_of(earlier, written))):
            return written
        return written.model_copy(update={"translation": found.translation})

    def stored_reading(self, compiled: CompiledRunbook) -> str | None:
        """The latest stored version that reads the prose as this does. Lines may have moved since."""

        def rules(runbook: Runbook) -> list[str]:
            return [text for _, text in runbook.translation.lines] if runbook.translation else []

        versions = dict.fromkeys(act.version for act in self._releases.lineage(compiled.runbook.full_name).acts[::-1])
        stored = (load_version(self._releases.store, version).runbook for version in versions)
        return next((each.version for each in stored if rules(each) == rules(compiled.runbook)), None)

    def corrected(self, written: Runbook, sentence: int, notation: str, actor: str) -> CompiledRunbook:
        """A new draft, in which a person's notation is the reading of one sentence."""
        read = written.model_copy(update={"translation": self.compile(written, ask_model=False).runbook.translation})
        new = compile_runbook(with_sentence_read_as(read, sentence, notation, actor)).runbook
        return _as_written(self._releases.load(self._releases.offer(new, written.as_written().version)), written)

    def revised(self, runbook: Runbook, actor: str, *, remark: str = "", notation: str = "") -> CompiledRunbook:
        """A new draft of a prompt's reading: by a model that is told what is wrong, or as a person's own notation."""
        if bool(remark.strip()) == bool(notation.strip()):
            raise InputError("Either say what is wrong in words, or give the corrected notation.")
        act = self._releases.lineage(runbook.full_name).latest_of(runbook.version)
        if not (runbook.translation or _has_prose(runbook)):
            raise InputError(f"The rules of {runbook.full_name} are notation, which no model has read. Edit them.")
        whole = self._library.with_whole_catalogue(runbook)
        if notation.strip():
            new = compile_runbook(with_notation(whole, notation, actor)).runbook
        elif translated := self._compile_prose(whole, None, [remark]):
            new = translated.runbook
        else:
            raise InputError("That needs a model. Set LLM_BASE_URL, LLM_MODEL and LLM_API_KEY, or give notation.")
        based_on = act.based_on if act and act.kind == "draft" and act.based_on else runbook.version
        return _as_written(self._releases.load(self._releases.offer(new, based_on)), runbook)

    def to_revise(self, reference: str, rules: str | None = None, rules_file: str = "rules") -> Runbook:
        """A prompt with its latest reading, or as it is written if it has none, such as after a question back."""
        chosen = self._chosen(reference, "compare")
        written = chosen.runbook if isinstance(chosen, CompiledRunbook) else chosen
        if rules is not None:
            written = with_prompt(self._library.with_whole_catalogue(written), rules, rules_file)
        known = None if written.translation else self._translated(written, ask_model=False, journal=None)
        drafts = self._releases.lineage(written.full_name).drafts
        later = [act for act in drafts if known and act.based_on == known.runbook.version]
        known = _as_written(self._releases.load(later[-1].version), written) if later else known
        return known.runbook if known else written

    def all_live(self) -> dict[str, CompiledRunbook]:
        """Of each runbook and variant that has a live version. They are stored, and compiled only when they change."""
        self._releases.sync_and_log()
        with self._lock:
            if (generation := self._releases.generation) != self._generation:
                live, unusable = {}, {}
                for name in (name for name, each in self._releases.lineages().items() if each.live):
                    try:
                        live[name] = self._releases.live(name)
                        keep_version(self._releases.store, live[name])
                    except InputError as error:
                        unusable[name] = str(error)
                        logger.error("The live version of %s can't be used: %s", name, error)
                self._generation, self._live, self.unusable = generation, live, unusable
            return self._live

    def all_names(self) -> set[str]:
        """Of the runbooks and variants that are live or may come to be."""
        self._releases.sync()
        return {*self._releases.lineages(), *(each.name for each in self._library.sound_files().values())}

    def all_runnable(self) -> tuple[list[CompiledRunbook], list[str]]:
        """What a remote caller can run with no model call, variants aside; and the names of the files that can't."""
        faults = self._releases.sync()
        lineages = self._releases.lineages()
        found = {name: self._releases.live(name) for name, each in lineages.items() if each.live and "@" not in name}
        broken = [Path(path) for path in faults]
        for path, written in self._library.sound_files().items() if faults else ():
            if path in broken and written.name not in found:
                with suppress(InputError):
                    found[written.name] = self.resolve(written.name, "remote", ask_model=False)
                    broken.remove(path)
        return [found[name] for name in sorted(found)], [path.name for path in broken]

    def predecessor(self, new: Runbook) -> CompiledRunbook:
        """The live version; or, where the new one is live already, the one before; or else the last one that ran."""
        lineages = self._releases.lineage(new.full_name), self._releases.lineage(new.name)
        versions = [act.version for lineage in lineages for act in (lineage.live, lineage.previous) if act]
        versions += [run.version for run in self._releases.store.runs.latest(100, new.name)]
        for version in versions:
            if version != new.version:
                return self._releases.load(version)
        raise InputError(f"No other version of {new.name} is stored. Name one to compare with: a file or a hash.")

    def draft_waiting_prose(self) -> None:
        """Have each file that waits only for a model translated once, so that there is a draft to approve."""
        for path, fault in self._releases.sync_and_log().items():
            if isinstance(fault, RunbookError) and needs_model(fault.problems):
                try:
                    written = self._library.find(Path(path))
                    if written.version not in self._sent_to_model:
                        self._sent_to_model.add(written.version)
                        self.compile(written)
                except WhysetError as error:
                    logger.warning("No draft was made of %s. %s", path, error)

    def _chosen(self, reference: str | Path, purpose: Purpose) -> Runbook | CompiledRunbook:
        name, releases = str(reference), self._releases
        match purpose:
            case "edit":
                return self._as_it_stands(reference)
            case "run":
                return self._library.find(reference) if is_path(reference) else self._named(name)
            case "remote":
                releases.sync()
                return releases.live(name) if releases.lineage(name).live else self._named(name)
            case "live":
                releases.sync()
                return releases.live(name)
            case "stored":
                return releases.load(releases.find(name).version)
            case "compare":
                with suppress(NotFoundError):
                    return self._as_it_stands(reference)
                return self._chosen(reference, "stored")
            case _:
                assert_never(purpose)

    def _as_it_stands(self, reference: str | Path) -> Runbook:
        try:
            return self._library.find(reference)
        except NotFoundError:
            if is_path(reference) or not self._releases.lineage(str(reference)).live:
                raise
        return self._library.with_whole_catalogue(self._releases.live(str(reference)).runbook)

    def _named(self, name: str) -> Runbook | CompiledRunbook:
        """The live version, or else a file that can't be live as it stands."""
        try:
            written = self._library.named(name)
        except NotFoundError:
            if not self._releases.lineage(name).acts:
                raise
            return self._releases.live(name)
        try:
            self._releases.follow_file(written)
        except RunbookError:
            return written
        except ConflictError:
            if not self._releases.lineage(written.name).live:
                return written
        return self._releases.live(written.name)

    def _with_its_state(self, compiled: CompiledRunbook) -> CompiledRunbook:
        """A stored version that holds a model's work compiles as a draft, whatever has been decided about it."""
        if not compiled.draft:
            return compiled
        state = self._releases.lineage(compiled.runbook.full_name).state_of(compiled.runbook.version)
        return replace(compiled, draft=state not in ("live", "approved"))

    def _translated(self, written: Runbook, ask_model: bool, journal: Journal | None) -> CompiledRunbook | None:
        releases = self._releases
        if released := releases.released_as(written):
            return _as_written(released, written)
        if drafts := [act for act in releases.lineage(written.full_name).drafts if act.based_on == written.version]:
            return _as_written(releases.load(drafts[-1].version), written)
        live = releases.lineage(written.full_name).live
        reading = (earlier := releases.load(live.version).runbook).translation if live else None
        if reading and (reading.remarks or reading.tags) and (corrected := with_reading_of(earlier, written)):
            with suppress(ConflictError):
                return _as_written(releases.load(releases.offer(corrected, based_on=written.version)), written)
        if ask_model and (new := self._compile_prose(written, journal, ())):
            kept = releases.load(releases.offer(new.runbook, based_on=written.version))
            return replace(_as_written(kept, written), model_calls=new.model_calls)
        return None


def _has_prose(written: Runbook) -> bool:
    try:
        compile_runbook(written)
    except RunbookError as error:
        if not needs_model(error.problems):
            raise
        return True
    return False


def _as_written(stored: CompiledRunbook, written: Runbook) -> CompiledRunbook:
    """Stored versions hold no paths, and messages need them."""
    files = {"file": written.file, "rules_file": written.rules_file}
    return replace(stored, runbook=stored.runbook.model_copy(update=files))


def _with_advice(error: RunbookError, language: Language) -> RunbookError:
    say = Words(language)
    advice = " " + say(
        "For prose, set LLM_BASE_URL, LLM_MODEL and LLM_API_KEY, and run `whyset plan` to have it translated."
    )
    problems = [replace(each, fix=each.fix + advice) if needs_model([each]) else each for each in error.problems]
    return RunbookError(error.file, problems)
