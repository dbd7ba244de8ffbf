"""The runbook that a command's arguments name."""

from pathlib import Path

from whyset.planner.compiling import CompiledRunbook, compile_runbook
from whyset.planner.workspace import Workspace
from whyset.runbooks.files import read_text


def load(workspace: Workspace, reference: str, rules: Path | None = None) -> CompiledRunbook:
    runbook = workspace.library.find(reference)
    return compile_runbook(runbook.with_rules(read_text(rules), str(rules)) if rules else runbook)
