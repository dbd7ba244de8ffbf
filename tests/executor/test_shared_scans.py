from dataclasses import replace

import anyio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.telemetry import END, IN_WINDOW, START, runbook_text
from whyset.executor.shared_scans import sharer_of
from whyset.planner.fetcher import Fetcher
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook
from whyset.runs.requests import request_for

FROM = f"FROM metrics WHERE {IN_WINDOW} GROUP BY pop"
COLUMNS = [
    "",
    ", max(loss)",
    ", max(loss) AS level",
    ", avg(cpu) AS loss, loss * 2 AS level",
    ", max(cpu) AS `max`, max(traffic) + `max` AS level -- a comment\n",
    ", concat('level, as ', toString(min(traffic))) AS what, min(ts) AS at",
    ", nullIf(max(loss), 8) AS level",
    ", arrayMap(level -> level + 1, [count()])[1] AS level",
    ", min(cpu) level",
    ", arrayJoin([1, 2]) AS level",
    ", intDiv(1, max(loss)) AS level",
    ", max(nonesuch) AS level",
]
HAVING = [
    "",
    " HAVING max(cpu) > 90",
    " HAVING level > 5",
    " HAVING loss > 5",
    " HAVING min(traffic) < 40 OR pop = 'fj-1'",
]
tags = st.builds(lambda a, b: f"SELECT pop{a} {FROM}{b}", st.sampled_from(COLUMNS), st.sampled_from(HAVING))


def fetched(services, texts, keys, measured, *, shared):
    named = {f"T{place}": sql for place, sql in enumerate(texts)}
    runbook = parse_runbook(runbook_text("A: ∩ Loss → Packet loss", **named))
    plan = compile_runbook(runbook).plan
    fetcher = Fetcher(runbook, request_for(runbook, START, END).window, services.source, plan=plan)
    fetcher._measured = dict.fromkeys(named if measured else (), ())
    fetcher.expect(map(runbook.tag, named if shared else ()))

    async def fetch():
        return [await fetcher.tag(runbook.tag(name), keys) for name in named]

    # An error's text may quote the query's own id.
    return [replace(each, reason=each.reason[:30]) for each in anyio.run(fetch)]


@settings(max_examples=40)
@given(st.lists(tags, min_size=2, max_size=3), st.sampled_from([None, frozenset({"fj-1", "gd-2"})]), st.booleans())
def test_a_shared_scan_gives_each_tag_the_fact_that_it_gets_alone(services, texts, keys, measured):
    assert fetched(services, texts, keys, measured, shared=True) == fetched(
        services, texts, keys, measured, shared=False
    )


def test_tags_share_one_query_keep_their_own_sql_and_fail_alone(bench):
    loss, cpu = (
        f"SELECT pop, max({each}) AS level {FROM} HAVING level > {most}" for each, most in (("loss", 5), ("cpu", 90))
    )
    result = bench.worked(bench.submit(runbook_text(Loss=loss, Cpu=cpu)).id)
    assert (result.verdicts["fj-2"].causes, result.tags["Cpu"].sql) == (["Packet loss", "Overload"], cpu)
    assert bench.asked("max(loss)") == bench.asked("max(cpu)") == 1
    assert not bench.asked(cpu)
    result = bench.worked(bench.submit(runbook_text(Loss=loss, Cpu=cpu.replace("cpu", "gone"))).id)
    assert (result.verdicts["fj-2"].causes, result.verdicts["fj-2"].unknown) == (["Packet loss"], ["Cpu"])


@pytest.mark.parametrize(
    "sql",
    [
        f"SELECT DISTINCT pop {FROM}",
        f"SELECT pop {FROM} LIMIT 3",
        f"SELECT pop {FROM} WITH TOTALS",
        f"SELECT pop {FROM} UNION ALL SELECT 'x'",
        f"SELECT pop, (max(cpu) AS loss) + 1 {FROM}",
        f"SELECT pop, max(cpu) AS ts {FROM}",
        f"SELECT pop, sum(max(cpu)) OVER () {FROM}",
        "SELECT pop, direction FROM metrics GROUP BY 1, 2",
        "SELECT pop, direction FROM metrics GROUP BY ALL",
        "SELECT pop FROM metrics",
        "SELECT 'unclosed",
        "",
    ],
)
def test_a_query_that_could_bear_on_another_runs_alone(sql):
    assert sharer_of(sql, 1, "whyset_0_") is None
