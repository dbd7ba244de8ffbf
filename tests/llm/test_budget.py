import pytest

from whyset.llm.budget import Budget
from whyset.llm.records import BudgetSpent, GoingInCircles


def test_spacing_case_and_limits_make_no_new_action():
    budget = Budget(repeats=2)
    budget.note_action("a", "query", {"sql": "SELECT x FROM t LIMIT 1", "limit": 5})
    budget.note_action("a", "query", {"limit": 6, "sql": "select x\nfrom  t limit 20;"})
    budget.note_action("another agent", "query", {"sql": "SELECT x FROM t LIMIT 1", "limit": 5})
    with pytest.raises(GoingInCircles, match="query 3 times"):
        budget.note_action("a", "query", {"sql": "SELECT x FROM t LIMIT 3", "limit": 7})


def test_calls_that_differ_in_other_numbers_get_more_patience():
    budget = Budget(repeats=2)
    for status in range(500, 506):
        budget.note_action("a", "query", {"sql": f"SELECT count() FROM t WHERE status = {status}"})
    with pytest.raises(GoingInCircles, match="7 times"):
        budget.note_action("a", "query", {"sql": "SELECT count() FROM t WHERE status = 506"})


def test_tokens_in_flight_count_against_other_agents():
    budget = Budget(tokens=100)
    with budget.step(60), pytest.raises(BudgetSpent, match="100 tokens"), budget.step(60):
        pass
    with budget.step(60) as left:
        assert left == 40


def test_no_step_starts_after_the_time_is_up():
    budget = Budget(seconds=10, clock=iter([0, 11]).__next__)
    with pytest.raises(BudgetSpent, match="10 seconds"), budget.step(1):
        pass
