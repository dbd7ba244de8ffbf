"""The runbook that a command's arguments name."""

from pathlib import Path

from whyset.bootstrap import Workspace
from whyset.common.steps import Journal
from whyset.runbooks.compiler import CompiledRunbook
from whyset.runbooks.files import read_text
from whyset.runbooks.model import Runbook
from whyset.versions.resolver import as_it_stands, compile_any, prepare


def read(workspace: Workspace, reference: str, rules: Path | None = None) -> Runbook:
    runbook = as_it_stands(workspace, reference)
    return runbook.with_rules(read_text(rules), str(rules)) if rules else runbook


def compile_file(workspace: Workspace, reference: str, rules: Path | None = None) -> CompiledRunbook:
    """As it stands in its file, and without making it live."""
    import anyio

    return anyio.run(compile_any, workspace, read(workspace, reference, rules))


def load(workspace: Workspace, reference: str, rules: Path | None = None) -> CompiledRunbook:
    """As a diagnosis would run it: with approvals and roll-backs applied, and new prose translated."""
    import anyio

    from whyset.cli.output import live_progress

    text = read_text(rules) if rules else None
    with live_progress("Compiling") as on_step:
        return anyio.run(
            lambda: prepare(workspace, reference, rules=text, rules_file=str(rules), journal=Journal([on_step]))
        )
