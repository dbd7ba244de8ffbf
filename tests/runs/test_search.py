"""Periods that are longer than a window."""

import threading
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.feeds import CPU, DAY, ERRORS, NOON, runbook
from tests.support.telemetry import IN_WINDOW, causes_of
from whyset.authoring.backtest import Backtester
from whyset.common.errors import InputError
from whyset.common.times import Window
from whyset.mcp_servers.errors import QueryError
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import to_markdown
from whyset.rules.period_check import check_period
from whyset.rules.periods import count_windows, window_at
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook
from whyset.runs.feedback import examples_of, judge
from whyset.runs.history import load_run
from whyset.runs.requests import request_for

MINUTES = range(-DAY, 300)
TWICE = "(pop = 'a' AND minute BETWEEN 30 AND 49) OR (pop != 'c' AND minute BETWEEN 150 AND 179)"


@pytest.fixture
def faulty(feeds):
    feeds.fill("http", MINUTES, high=TWICE)
    feeds.fill("hosts", MINUTES, high="minute BETWEEN 150 AND 179")
    return feeds


def timeline(feeds, result):
    def minute(moment):
        return (moment - feeds.zero) / timedelta(minutes=1)

    return sorted((minute(each.start), minute(each.end), each.cause, each.keys) for each in result.incidents)


def test_a_long_period_is_searched_unless_one_window_is_asked_for(faulty):
    result = faulty.diagnose(start=0, end=240)
    assert (result.status, result.check.ok, result.search.windows) == ("diagnosed", True, 31)
    assert timeline(faulty, result) == [(22.5, 52.5, "Manual", ["a"]), (142.5, 180, "Overload", ["a", "b"])]
    assert causes_of(result) == {"a": ["Overload", "Manual"], "b": ["Overload"]}
    whole = faulty.diagnose(start=0, end=240, window="4h")
    assert (whole.status, whole.search) == ("normal", None)
    assert faulty.diagnose(start=60, end=140).status == "normal"
    assert list(faulty.diagnose(start=0, end=240, where={"pop": "b"}).verdicts) == ["b"]


def test_the_edges_of_a_fault_join_its_incident(faulty):
    result = faulty.diagnose(
        runbook(main=ERRORS.replace("avg", "max"), cpu=CPU.replace("avg", "min")), start=100, end=240
    )
    assert (result.ok, timeline(faulty, result)) == (True, [(137.5, 190, "Overload", ["a", "b"])])


@pytest.mark.parametrize(
    ("missing", "keys"), [("minute BETWEEN 90 AND 119", []), ("pop = 'c' AND minute >= 90", ["c"])]
)
def test_a_stretch_with_no_data_is_unknown_and_never_quiet(feeds, missing, keys):
    feeds.fill("http", MINUTES, missing=missing)
    result = feeds.diagnose(start=0, end=240)
    [gap] = result.search.gaps
    assert (result.status, gap.keys) == ("partial", keys)
    assert gap.start <= feeds.at(90) < feeds.at(120) <= gap.end
    assert "Unknown stretches" in to_markdown(diagnosis_report(result))
    assert load_run(feeds.services.store, "last").rechecked().check.ok


def test_with_no_data_at_all_it_fails(feeds):
    feeds.fill("http", MINUTES)
    result = feeds.diagnose(start=400, end=600)
    assert (result.status, result.check.ok, len(result.search.gaps)) == ("failed", False, 1)


@settings(max_examples=5)
@given(
    fault=st.integers(0, 100),
    hole=st.tuples(st.sampled_from(["1", "pop = 'a'", "pop = 'c'"]), st.integers(-200, 100), st.integers(0, 60)),
    main=st.sampled_from(
        [
            ERRORS,
            "WITH {start:DateTime('UTC')} AS since SELECT pop FROM http WHERE ts >= since - INTERVAL 1 HOUR AND "
            "ts < {end:DateTime('UTC')} GROUP BY pop HAVING avgIf(value, ts >= since) > 3 * minIf(value, ts < since)",
        ]
    ),
)
def test_each_window_gets_what_a_diagnosis_of_it_alone_gets(feeds, fault, hole, main):
    who, first, length = hole
    missing = f"{who} AND minute BETWEEN {first} AND {first + length}"
    feeds.fill("http", MINUTES, high=f"pop = 'a' AND minute BETWEEN {fault} AND {fault + 20}", missing=missing)
    feeds.fill("hosts", MINUTES, high="1")
    result, period = feeds.diagnose(runbook(main), start=0, end=105), Window(feeds.at(0), feeds.at(105))
    searched = {each.result.start: causes_of(each.result) for each in feeds.services.store.runs.windows(result.run)}
    alone = [
        feeds.diagnose(runbook(main), start=7.5 * place)
        for place in range(count_windows(period, timedelta(minutes=15)))
    ]
    assert searched == {each.start: causes_of(each) for each in alone if each.verdicts}
    assert result.search.unknown == sum(each.status == "failed" or bool(each.no_data or each.message) for each in alone)


def test_a_quiet_period_takes_few_queries(faulty, monkeypatch):
    source, asked = faulty.services.source, []
    query = source.query
    monkeypatch.setattr(source, "query", lambda sql, params: asked.append(sql) or query(sql, params))
    assert faulty.diagnose(start=-600, end=0).status == "normal"
    assert len(asked) < 15


def test_a_query_that_keeps_failing_ends_the_search_and_the_rest_is_unknown(faulty, monkeypatch):
    source, asked = faulty.services.source, []
    query = source.query

    async def failing(sql, params):
        if "HAVING" in sql and params["start"] > faulty.at(0).isoformat():
            asked.append(sql)
            raise QueryError("timeout", "Too slow.")
        return await query(sql, params)

    monkeypatch.setattr(source, "query", failing)
    result = faulty.diagnose(start=0, end=240)
    assert (result.status, result.search.unknown, result.search.gaps[0].end, len(asked)) == (
        "partial",
        30,
        faulty.at(240),
        4,
    )


def test_a_stored_search_is_checked_explained_kept_and_backtested(faulty):
    store, result = faulty.services.store, faulty.diagnose(start=0, end=240)
    stored = load_run(store, result.run)
    assert stored.rechecked() == result
    assert {rule.cause: rule.outcome for rule in stored.explain("a").rules} == {"Overload": "yes", "Manual": "yes"}
    assert stored.check(causes_of(result)).ok
    assert [each.kind for each in stored.check({"a": ["Overload"], "b": ["Overload", "Manual"]}).problems] == [
        "missing",
        "extra",
    ]
    judge(store, stored, "b", None, "li", "")
    assert [each.verdicts for each in examples_of(store, stored)] == [{"b": ["Overload"]}]
    renamed = compile_runbook(parse_runbook(runbook(rules="∩ Cpu → Busy")))
    backtest = Backtester(store, faulty.services.releases.load, None).run(stored.compiled, renamed)
    assert ({change.key for change in backtest.changes}, backtest.old.agreed) == ({"a", "b"}, 1)


HALF = timedelta(minutes=7.5)


@pytest.mark.parametrize(
    "forge",
    [
        lambda first: [],
        lambda first: [first, first],
        lambda first: [replace(first, keys=["a"])],
        lambda first: [replace(first, keys=["a", "b", "c"])],
        lambda first: [replace(first, culprit={"pop": "a"})],
        lambda first: [replace(first, start=first.start - HALF)],
        lambda first: [replace(first, end=first.end + HALF)],
        lambda first: [replace(first, end=first.end - HALF)],
        lambda first: [replace(first, end=first.end - HALF), replace(first, start=first.end - 2 * HALF)],
    ],
)
def test_the_checker_catches_a_wrong_timeline(faulty, forge):
    result = faulty.diagnose(start=120, end=210)
    windows = [each.result for each in faulty.services.store.runs.windows(result.run)]
    assert check_period(windows, result).ok
    assert not check_period(windows, replace(result, incidents=forge(*result.incidents))).ok


def test_past_the_limit_it_is_refused_at_once_with_a_window_that_works(feeds):
    with pytest.raises(InputError, match=r"over the limit of 10,000.*--window 29m"):
        feeds.diagnose(start=0, end=100 * DAY)
    assert count_windows(Window(feeds.at(0), feeds.at(100 * DAY)), timedelta(minutes=29)) <= 10_000
    assert feeds.services.store.runs.latest(1) == []


def test_it_shows_progress_and_can_be_cancelled(faulty):
    compiled, left = (
        compile_runbook(parse_runbook(runbook(f"SELECT pop FROM http WHERE {IN_WINDOW}"))),
        threading.Event(),
    )
    request = request_for(compiled.runbook, faulty.at(-DAY), faulty.at(0), window="2m")
    result = faulty.services.runs.diagnose(
        compiled, request, "cli", None, lambda step: "done" in step.data and left.set(), left
    )
    assert "cancelled" in result.message


@given(st.integers(2, 100_000), st.integers(1, 100_000))
def test_windows_cover_the_period_and_stay_inside_it(seconds, more):
    length, period = timedelta(seconds=seconds), Window(NOON, NOON + timedelta(seconds=seconds + more))
    count = count_windows(period, length)
    first, before, last = (window_at(period, length, place) for place in (0, count - 2, count - 1))
    assert (first.start, last.end) == (period.start, period.end)
    assert timedelta(0) < last.start - before.start <= length / 2
