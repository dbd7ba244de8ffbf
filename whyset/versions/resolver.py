"""From what a person names or submits to the compiled runbook that an ad-hoc run uses.

Prose is translated once for each content hash. Notation needs neither the store nor a model, and imports neither.
"""

from dataclasses import replace
from pathlib import Path

from whyset.bootstrap import Workspace
from whyset.common.errors import NotFoundError
from whyset.common.steps import Journal
from whyset.runbooks.compiler import CompiledRunbook, compile_runbook, needs_model
from whyset.runbooks.library import is_path, with_whole_catalogue
from whyset.runbooks.model import Runbook, RunbookError


def compile_known(workspace: Workspace, runbook: Runbook) -> CompiledRunbook:
    """With no model call: prose compiles only if it has been translated before."""
    try:
        return _unless_approved(workspace, compile_runbook(runbook))
    except RunbookError as error:
        if not needs_model(error.problems):
            raise
        if translated := _translated_before(workspace, runbook):
            return translated
        raise _with_advice(error) from None


async def compile_any(workspace: Workspace, runbook: Runbook, journal: Journal | None = None) -> CompiledRunbook:
    """New prose goes to the model, if there is one, and is kept as a draft."""
    try:
        return compile_known(workspace, runbook)
    except RunbookError as error:
        from whyset.llm.settings import ModelSettings

        if not (needs_model(error.problems) and ModelSettings.load().configured):
            raise
    from whyset.llm.client import ModelClient
    from whyset.planner.prose.translator import translate
    from whyset.versions.releases import Releases

    async with ModelClient() as model:
        translated = await translate(runbook, model, journal)
    releases = Releases(workspace)
    return _as_written(
        releases.load(releases.offer(translated, based_on=runbook.version)), runbook, model.budget.model_calls
    )


async def prepare(
    workspace: Workspace,
    reference: str | Path,
    *,
    rules: str | None = None,
    rules_file: str = "rules",
    paths: bool = True,
    journal: Journal | None = None,
) -> CompiledRunbook:
    """The one place that chooses the version for an ad-hoc run. `rules` takes the place of that version's own.

    A path gives that file; a name gives the live version, or the draft of a file whose prose is not approved yet.
    Remote callers pass `paths=False`. They can't mend a file, so they get the live version whenever there is one.
    """
    chosen = _chosen(workspace, reference, rules, rules_file, paths=paths)
    if isinstance(chosen, CompiledRunbook):
        return chosen
    return with_approved_sql(workspace, chosen, await compile_any(workspace, chosen, journal))


def prepare_known(workspace: Workspace, name: str, rules: str | None = None) -> CompiledRunbook:
    """As `prepare` for a remote caller, with no model call."""
    chosen = _chosen(workspace, name, rules, "rules", paths=False)
    if isinstance(chosen, CompiledRunbook):
        return chosen
    return with_approved_sql(workspace, chosen, compile_known(workspace, chosen))


def as_it_stands(workspace: Workspace, reference: str | Path) -> Runbook:
    """For trying an edit, which must not make it live: the file, or the live version of a runbook that has none."""
    try:
        return workspace.library.find(reference)
    except NotFoundError:
        from whyset.versions.releases import Releases

        if is_path(reference) or not (releases := Releases(workspace)).lineage(str(reference)).live:
            raise
        return with_whole_catalogue(workspace.library, releases.live(str(reference)).runbook)


def _chosen(
    workspace: Workspace, reference: str | Path, rules: str | None, rules_file: str, *, paths: bool
) -> Runbook | CompiledRunbook:
    if not paths:
        workspace.watcher.sync()
    if paths and is_path(reference):
        chosen: Runbook | CompiledRunbook = workspace.library.find(reference)
    else:
        chosen = _named(workspace, str(reference), can_mend=paths)
    if rules is None:
        return chosen
    if isinstance(chosen, CompiledRunbook):
        chosen = with_whole_catalogue(workspace.library, chosen.runbook)
    return chosen.with_rules(rules, rules_file)


def with_approved_sql(workspace: Workspace, written: Runbook, compiled: CompiledRunbook) -> CompiledRunbook:
    """SQL that a model wrote for this text, and a person approved, stands in for what is missing or broken."""
    from whyset.versions.releases import Releases

    released = Releases(workspace).released_as(written, compiled.runbook.version)
    return _as_written(released, written) if released and released.runbook.has_model_work else compiled


def _unless_approved(workspace: Workspace, compiled: CompiledRunbook) -> CompiledRunbook:
    """A stored version that holds a model's work compiles as a draft, whatever has been decided about it."""
    if not compiled.draft:
        return compiled
    from whyset.versions.releases import Releases

    state = Releases(workspace).lineage(compiled.runbook.full_name).state_of(compiled.runbook.version)
    return replace(compiled, draft=state not in ("live", "approved"))


def _named(workspace: Workspace, name: str, *, can_mend: bool) -> Runbook | CompiledRunbook:
    """The live version, or else a file that can't be live as it stands."""
    from whyset.versions.releases import Releases

    releases = Releases(workspace)
    if not can_mend and releases.lineage(name).live:
        return releases.live(name)
    try:
        runbook = workspace.library.named(name)
    except NotFoundError:
        if not releases.lineage(name).acts:
            raise
        return releases.live(name)
    return releases.live(runbook.name) if _is_released(workspace, runbook) else runbook


def _is_released(workspace: Workspace, runbook: Runbook) -> bool:
    from whyset.versions.releases import Releases

    try:
        Releases(workspace).follow_file(runbook)
    except RunbookError:
        return False
    return True


def _translated_before(workspace: Workspace, runbook: Runbook) -> CompiledRunbook | None:
    from whyset.versions.releases import Releases

    releases = Releases(workspace)
    if released := releases.released_as(runbook):
        return _as_written(released, runbook)
    drafts = [act for act in releases.lineage(runbook.full_name).drafts if act.based_on == runbook.version]
    return _as_written(releases.load(drafts[-1].version), runbook) if drafts else None


def _as_written(stored: CompiledRunbook, written: Runbook, model_calls: int = 0) -> CompiledRunbook:
    """Stored versions hold no paths, and messages need them."""
    files = {"file": written.file, "rules_file": written.rules_file}
    return replace(stored, runbook=stored.runbook.model_copy(update=files), model_calls=model_calls)


def _with_advice(error: RunbookError) -> RunbookError:
    advice = " For prose, set LLM_BASE_URL, LLM_MODEL and LLM_API_KEY, and run `whyset plan` to have it translated."
    problems = [replace(each, fix=each.fix + advice) if needs_model([each]) else each for each in error.problems]
    return RunbookError(error.file, problems)
