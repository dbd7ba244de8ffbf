"""Carries what a model wrote, and a person approved, over to the same text laid out on other lines."""

from dataclasses import replace

from whyset.planner.compiling import CompiledRunbook, compile_runbook
from whyset.runbooks.model import Runbook, RunbookError, Translation


def carried_over(approved: CompiledRunbook, written: Runbook) -> CompiledRunbook | None:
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
