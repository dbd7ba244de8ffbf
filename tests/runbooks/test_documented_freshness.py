"""The freshness query in the manual, on data with outages in it."""

import re
from pathlib import Path

import pytest

from tests.support.telemetry import run, runbook_text

PAGE = (Path(__file__).parents[2] / "docs/runbooks.md").read_text(encoding="utf-8")
QUERY, NO_HOLES = re.findall(r"```sql\n(.*?)\n```", PAGE.partition("### Your own freshness")[2], re.DOTALL)[:2]


@pytest.mark.parametrize(
    ("missing", "more", "status"),
    [
        ((-1, -1), "", "normal"),
        ((0, 9), "", "normal"),
        ((5, 40), "", "failed"),
        ((5, 12), "", "failed"),
        ((22, 40), "", "failed"),
        ((13, 20), "", "normal"),
        ((13, 20), NO_HOLES, "failed"),
        ((13, 14), NO_HOLES, "normal"),
        ((5, 40), NO_HOLES, "failed"),
    ],
)
@pytest.mark.parametrize("second", ["00", "30"])
def test_a_window_in_an_outage_is_not_normal(services, missing, more, status, second):
    minutes = "toDateTime('2026-03-01 07:00:00', 'UTC') + 60 * number"
    table = f"(SELECT {minutes} AS ts FROM numbers(60) WHERE number NOT BETWEEN {missing[0]} AND {missing[1]})"
    sql = f"{QUERY.replace('cdn.http', table)}\n{more}".replace("\n", "\n  ")
    window = {"start": f"2026-03-01T07:10:{second}Z", "end": f"2026-03-01T07:25:{second}Z"}
    result = run(services, runbook_text(front=f"freshness: |\n  {sql}"), **window)
    assert result.status == status
    assert status == "normal" or "Its data" in result.message
    assert missing != (5, 40) or "finds none for the window" in result.message
