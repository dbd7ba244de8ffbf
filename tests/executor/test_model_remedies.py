"""Which failures the planner is told it can do something about."""

import pytest

from whyset.executor.agent import Attempt, Query, Subtask, think
from whyset.executor.pushdown import batches, reason_not_to_narrow
from whyset.mcp_servers.errors import QueryError, refusal

SQL = "SELECT pop FROM metrics"
FEW, MANY = frozenset("ab"), frozenset(f"节点-{number}" for number in range(20_000))


@pytest.mark.parametrize(
    ("error", "sql", "keys", "purpose", "remedies"),
    [
        (QueryError("timeout", ""), SQL, FEW, "narrowed", (False, True)),
        (QueryError("limit", ""), SQL, MANY, "whole", (False, True)),
        (QueryError("limit", ""), SQL, frozenset("a"), "narrowed", (False, False)),
        (QueryError("limit", ""), f"{SQL} LIMIT 9", MANY, "whole", (False, False)),
        (QueryError("timeout", ""), SQL, None, "whole", (False, False)),
        (QueryError("unavailable", ""), SQL, FEW, "narrowed", (False, False)),
        (refusal("grants", ""), SQL, FEW, "whole", (False, False)),
        (QueryError("query", ""), SQL, FEW, "whole", (True, False)),
    ],
)
def test_a_failure_calls_for_other_sql_or_fewer_keys_or_neither(error, sql, keys, purpose, remedies):
    stuck = think(Subtask("Tag", sql, keys), [Attempt(Query("", purpose, sql), error)])
    assert (stuck.needs_sql, stuck.needs_fewer_keys) == remedies


def test_batches_hold_each_key_once_and_can_be_narrowed_to():
    parts = list(batches(MANY, len(MANY)))
    assert sorted(key for part in parts for key in part) == sorted(MANY)
    assert {reason_not_to_narrow(SQL, part) for part in parts} == {None}
