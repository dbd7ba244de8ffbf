"""Which verdicts rest on what a model wrote."""

from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.rules.generated import TAGS, random_facts, random_plan, with_gaps
from tests.support.telemetry import runbook_text
from whyset.planner.verdicts import conclude
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import to_markdown
from whyset.reports.spreadsheet import to_csv
from whyset.rules.facts import Fact
from whyset.runbooks.compiler import CompiledRunbook, compile_runbook
from whyset.runbooks.model import Runbook, Sentence, Translation
from whyset.runbooks.reader import parse_runbook

HELD = {"Alerting": "abc", "Maintenance": "c", "Loss": "b", "Cpu": "a", "Upgrade": "c"}
FACTS = {name: Fact("fetched", dict.fromkeys(keys, "")) for name, keys in HELD.items()}
LINES = {
    1: "A: unplanned = Alerting - Maintenance",
    2: "  in unplanned:",
    3: "  - ∩ Loss → Packet loss",
    4: "  - ∩ Cpu → Overload",
    5: "B: planned = Alerting ∩ Maintenance",
    6: "  in planned:",
    7: "  - ∩ Upgrade → Planned upgrade",
}
PROSE = "A busy CPU means overload"


def translated(line):
    sentence = Sentence(line=line, text=PROSE, notation=LINES.get(line, ""))
    translation = Translation(model="m", sentences=(sentence,), lines=tuple(LINES.items()))
    return compile_runbook(parse_runbook(runbook_text()).model_copy(update={"translation": translation}))


def test_a_models_reading_makes_every_verdict_provisional():
    result = conclude(translated(line := 4), FACTS)
    assert [verdict.provisional for verdict in result.verdicts.values()] == [True] * 3
    assert (result.draft, result.draft_lines, result.draft_version) == (True, [line], result.version)


@pytest.mark.parametrize("draft", [True, False])
def test_the_evidence_quotes_the_prose_whether_approved_or_not(draft):
    result = conclude(replace(translated(4), draft=draft), FACTS)
    assert [verdict.evidence[0].sentence for verdict in result.verdicts.values()] == [PROSE, None, None]
    assert (result.draft, result.verdicts["a"].provisional) == (draft, draft)
    reports = [to_csv(result), *(to_markdown(diagnosis_report(result, full=full)) for full in (True, False))]
    assert [(PROSE in text, "whyset review" in text) for text in reports] == [(True, draft)] * 3


@settings(max_examples=300)
@given(st.integers(0, 2**32).map(Random))
def test_no_rows_of_a_models_sql_could_change_an_unmarked_verdict(random):
    compiled = CompiledRunbook(Runbook(name="r"), random_plan(random))
    facts, name = with_gaps(random, random_facts(random)), random.choice(TAGS[1:])
    one, other = (
        conclude(compiled, facts | {name: replace(random_facts(random)[name], sql_by="m")}).verdicts for _ in range(2)
    )
    for key, verdict in one.items():
        assert verdict.provisional == other[key].provisional
        assert verdict.provisional or set(verdict.causes) == set(other[key].causes)
        assert verdict.provisional or verdict.unexplained == other[key].unexplained
