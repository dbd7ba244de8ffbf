"""Lays out a runbook's plan and the outcome of its examples. Neither needs the store or the data."""

from collections.abc import Iterable, Iterator

from whyset.authoring.examples import ExamplesOutcome
from whyset.i18n import counted
from whyset.reports.document import Block, Grid, Heading, Paragraph
from whyset.runbooks.compiler import PlanReport


def plan_report(report: PlanReport) -> Iterator[Block]:
    size = f"{counted(len(report.tags), 'tag')}, {counted(len(report.causes), 'cause')}"
    yield Heading(f"{report.runbook}: {size}", level=1)
    yield Paragraph(f"version {report.version}\n", "quiet")
    yield Paragraph(report.rules.rstrip())
    if report.sentences:
        yield Heading("Translated by a model")
        rows = [[str(each.line), each.text, f"{each.notation}\n{each.note}".strip()] for each in report.sentences]
        yield Grid(["Line", "Sentence", "Rule"], rows)
    if report.draft:
        yield Paragraph(f"\nThis is a draft. Read `whyset review {report.version}`, then approve it.", "warning")
    if report.not_enforced:
        yield Heading("Text that is not enforced")
        yield Grid(
            ["Line", "Section", "Text"], [[str(each.line), each.section, each.text] for each in report.not_enforced]
        )


def examples_report(outcomes: Iterable[ExamplesOutcome]) -> Iterator[Block]:
    for outcome in outcomes:
        passed = sum(test.ok for test in outcome.tests)
        total = counted(len(outcome.tests), "example passes", "examples pass")
        yield Heading(f"{outcome.runbook}: {passed} of {total}", level=1)
        for test in outcome.tests:
            yield Paragraph(f"  ✓ {test.name}", "good") if test.ok else Paragraph(f"  ✗ {test.name}", "bad")
            yield from (Paragraph(f"      {problem}") for problem in test.problems)
            if test.unrecorded:
                yield Paragraph(f"      Not proven: it lacks some rows of {', '.join(test.unrecorded)}.", "warning")
        if outcome.untested_causes:
            yield Paragraph(f"  No example expects: {', '.join(outcome.untested_causes)}", "quiet")
