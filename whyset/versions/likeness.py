"""How two versions relate: the same but for layout, a variant on today's tags, one edit holding another."""

from collections import Counter
from dataclasses import replace

from whyset.runbooks.compiler import CompiledRunbook, compile_runbook
from whyset.runbooks.model import Runbook, RunbookError, Translation


def rebased(variant: CompiledRunbook, base: Runbook) -> CompiledRunbook:
    """Its rules on the runbook's tags, and on none of its own old copies. Raises RunbookError."""
    names = ["variant", "text", "overrides", "own_aliases", "shares_rules"]
    names += [] if variant.runbook.shares_rules else ["rules", "translation"]
    own = {name: getattr(variant.runbook, name) for name in names}
    base = base if variant.runbook.shares_rules else base.as_written()
    own |= {"aliases": base.aliases | variant.runbook.own_aliases, "rules_file": variant.runbook.full_name}
    runbook = base.model_copy(update=own)
    return replace(compile_runbook(runbook, variant.plan.causes), draft=False)


def is_same(one: CompiledRunbook, other: CompiledRunbook) -> bool:
    """But for notes and where the lines stand."""
    return one.plan == other.plan and _without_places(one.runbook) == _without_places(other.runbook)


def holds_the_edit(text: str, before: str, after: str) -> bool:
    """Whether `text` has every line that the edit from `before` to `after` added, and none that it removed."""
    lines, old, new = (Counter(filter(None, map(str.strip, each.splitlines()))) for each in (text, before, after))
    return all(lines[line] >= new[line] for line in new - old) and all(lines[line] < old[line] for line in old - new)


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
    return replace(compiled, draft=False) if is_same(compiled, approved) else None


def with_reading_of(earlier: Runbook, written: Runbook) -> Runbook | None:
    """`written` with the earlier version's reading, if the prompt is the same and that still compiles."""
    if not (reading := earlier.translation):
        return None
    if [text for _, text in earlier.rules] != [text for _, text in written.rules]:
        return None
    moved = {old: new for (old, _), (new, _) in zip(earlier.rules, written.rules, strict=True)}
    try:
        return compile_runbook(written.model_copy(update={"translation": _moved(reading, moved)})).runbook
    except RunbookError:
        return None


def _moved(translation: Translation, moved: dict[int, int]) -> Translation:
    sentences = [each.model_copy(update={"line": moved.get(each.line, each.line)}) for each in translation.sentences]
    lines = [(moved.get(number, number), text) for number, text in translation.lines]
    tags = [each.model_copy(update={"line": moved.get(each.line, each.line)}) for each in translation.tags]
    return translation.model_copy(update={"sentences": tuple(sentences), "lines": tuple(lines), "tags": tuple(tags)})


def _without_places(runbook: Runbook) -> tuple[object, ...]:
    """Notes are not enforced, so they may differ."""
    settings = runbook.model_dump(exclude={"tags", "rules", "translation", "notes", "field_lines"})
    return settings, {tag.name: tag.model_dump(exclude={"line"}) for tag in runbook.tags}
