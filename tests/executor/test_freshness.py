"""Missing data never reads as health, with nothing written about freshness."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.feeds import DAY, ERRORS, POPS, runbook
from tests.support.telemetry import IN_WINDOW, causes_of
from whyset.reports.diagnosis import diagnosis_report
from whyset.reports.document import to_markdown

START, END = "{start:DateTime('UTC')}", "{end:DateTime('UTC')}"
HOURS = range(-300, 60)
WRITTEN = "freshness: SELECT max(ts) + 60 FROM http"


@pytest.mark.parametrize(
    ("minutes", "missing", "gap"),
    [
        (range(-300, -60), "0", "http has had no rows since 2026-03-20 10:59+00:00"),
        (range(-500 * DAY, -500 * DAY + 180), "0", "http has had no rows since 2024-11-05 14:59+00:00"),
        (HOURS, "minute BETWEEN 1 AND 13", "no rows between 2026-03-20 12:00+00:00 and 2026-03-20 12:14+00:00"),
        (range(30 * DAY, 30 * DAY + 180), "0", "http has no rows before 2026-04-19 12:00+00:00"),
        (range(-3 * DAY, -DAY, 60), "0", "It usually gets rows every 60 min."),
        (HOURS, "1", "http has no rows at all."),
    ],
)
def test_a_main_table_that_lacks_the_window_fails_the_run(feeds, minutes, missing, gap):
    feeds.fill("http", minutes, missing=missing)
    result = feeds.diagnose()
    assert result.status == "failed"
    assert gap in result.message


@pytest.mark.parametrize(
    ("minutes", "options"),
    [
        (range(-300, 60, 5), {"jitter": 40}),
        (HOURS, {"jitter": 25}),
        (range(-2 * DAY + 30, 60, 60), {}),
        (range(-3 * DAY, 60), {"missing": "(minute + 4380) % 1440 < 360"}),
        ([-9000, -4000, -3990, -700, -31], {}),
    ],
    ids=["five minutes", "jitter", "hourly", "quiet at this time each day", "sparse"],
)
def test_it_does_not_cry_wolf(feeds, minutes, options):
    feeds.fill("http", minutes, **options)
    assert feeds.diagnose().status == "normal"


def test_a_stalled_table_is_found_while_freshness_watches_another(feeds):
    feeds.fill("http", HOURS, high="pop = 'a'")
    feeds.fill("hosts", range(-300, -20))
    result = feeds.diagnose(runbook(front=WRITTEN))
    assert (result.status, result.verdicts["a"].possible) == ("partial", ["Overload", "Manual"])
    assert "hosts has had no rows since 2026-03-20 11:39" in to_markdown(diagnosis_report(result))
    for exempt in (
        runbook(cpu_options="freshness: none"),
        runbook(front="freshness: {hosts: none}"),
        runbook(front=f"freshness:\n  {feeds.database}.hosts: SELECT {END}"),
        runbook(cpu_options="freshness: SELECT max(ts) + 3600 FROM hosts"),
    ):
        assert causes_of(feeds.diagnose(exempt)) == {"a": ["Manual"]}


@pytest.mark.parametrize(
    "sql",
    [
        f"SELECT h.pop FROM http AS h WHERE h.ts BETWEEN {START} AND {END} AND h.value > 50",
        f"WITH {START} AS since SELECT pop FROM http PREWHERE since <= ts WHERE value > 50",
        f"WITH recent AS (SELECT * FROM http WHERE {IN_WINDOW}) SELECT pop FROM recent WHERE value > 50",
        f"SELECT pop FROM (SELECT pop, toStartOfMinute(ts) AS m, max(value) AS v FROM http GROUP BY pop, m) "
        f"WHERE m >= {START} AND m < {END} AND v > 50",
        f"SELECT pop FROM pops JOIN http USING pop WHERE {IN_WINDOW} AND value > 50",
        f"SELECT pop FROM pops WHERE pop IN (SELECT pop FROM http WHERE {IN_WINDOW} AND value > 50)",
        f"SELECT pop FROM pops WHERE 0 UNION ALL SELECT pop FROM http WHERE {IN_WINDOW} AND value > 50",
        f"SELECT pop FROM http WHERE toDate(ts) = toDate({START}) AND {IN_WINDOW} AND value > 50 LIMIT 1 BY pop;",
        f"SELECT pop FROM in_ms WHERE day >= toDate({START}) AND ms >= toUnixTimestamp({START}) * 1000 AND value > 50",
        f"SELECT pop, max(drop) FROM in_ms WHERE {IN_WINDOW} GROUP BY pop HAVING max(drop) > 50",
        f"SELECT pop FROM http WHERE dateDiff('minute', ts, {END}) BETWEEN 1 AND 15 AND value > 50",
    ],
)
def test_the_table_and_its_key_are_found_however_the_query_is_written(feeds, sql):
    feeds.fill("http", HOURS, missing="pop = 'b' AND minute > -30 OR minute >= 30")
    feeds.sql(f"CREATE TABLE db.pops ENGINE = Memory AS SELECT arrayJoin({list(POPS)}) AS pop")
    feeds.sql(
        "CREATE VIEW db.in_ms AS SELECT *, value AS drop, toDate(ts) AS day, toUInt64(ts) * 1000 AS ms FROM db.http"
    )
    assert list(feeds.diagnose(runbook(sql)).no_data) == ["b"]
    assert "has had no rows since 2026-03-20 12:29" in feeds.diagnose(runbook(sql), 40).message


@pytest.mark.parametrize(
    ("stored", "bound"),
    [
        ("ts + 28800", "{} + INTERVAL 8 HOUR"),
        ("toYYYYMMDDhhmmss(ts, 'Asia/Shanghai')", "toYYYYMMDDhhmmss({}, 'Asia/Shanghai')"),
        ("toString(ts, 'America/Chicago')", "toString({}, 'America/Chicago')"),
    ],
)
def test_a_local_time_is_followed_however_it_is_kept(feeds, stored, bound):
    feeds.fill("http", HOURS, missing="pop = 'b' AND minute > -30 OR minute >= 30")
    feeds.sql(f"CREATE TABLE db.local ENGINE = Memory AS SELECT pop, value, {stored} AS at FROM db.http")
    text = runbook(
        f"SELECT pop FROM local WHERE at >= {bound.format(START)} AND at < {bound.format(END)} AND value > 50"
    )
    assert feeds.diagnose(text, -60).status == "normal"
    assert list(feeds.diagnose(text).no_data) == ["b"]
    assert "has had no rows since 2026-03-20 12:29" in feeds.diagnose(text, 40).message


@pytest.mark.parametrize("key", ["s.site", "site"])
def test_a_key_that_comes_through_a_join_has_no_data_too(feeds, key):
    feeds.fill("http", HOURS, missing="pop = 'b' AND minute > -30")
    feeds.sql(f"CREATE TABLE db.sites ENGINE = Memory AS SELECT arrayJoin({list(POPS)}) AS pop, upper(pop) AS site")
    sql = f"SELECT {key} FROM http h JOIN sites s ON s.pop = h.pop WHERE {IN_WINDOW} AND value > 50"
    assert list(feeds.diagnose(runbook(sql).replace("key: pop", "key: site")).no_data) == ["B"]


def test_a_key_that_the_query_leaves_out_may_stop(feeds):
    feeds.fill("http", HOURS, missing="pop = 'b' AND minute > -30")
    assert feeds.diagnose(runbook(ERRORS.replace("WHERE", "WHERE pop != 'b' AND"))).status == "normal"


def test_a_query_that_hides_its_table_is_not_taken_for_normal(feeds):
    feeds.fill("http", HOURS)
    hidden = f"SELECT pop FROM http WHERE has([toStartOfHour({START})], toStartOfHour(ts)) AND value > 50"
    assert "could not be told from its SQL" in feeds.diagnose(runbook(hidden)).message
    assert feeds.diagnose(runbook(hidden, front=WRITTEN)).status == "normal"
    alerting = ERRORS.replace("> 50", "> 0")
    assert feeds.diagnose(runbook(alerting, hidden)).verdicts["a"].unknown == ["Cpu"]


@pytest.mark.parametrize("front", ["", WRITTEN])
@pytest.mark.parametrize("since", [3, -40, -200])
def test_a_key_that_stops_sending_has_no_data(feeds, front, since):
    feeds.fill("http", range(-400, 60), missing=f"pop = 'b' AND minute >= {since}")
    result = feeds.diagnose(runbook(front=front))
    assert (result.status, result.check.ok, list(result.no_data)) == ("partial", True, ["b"])
    assert "No data: b." in to_markdown(diagnosis_report(result))
    assert feeds.diagnose(runbook(front=front), where={"pop": ["a"]}).no_data == {}


def test_a_key_that_is_asked_for_and_never_had_rows_is_not_normal(feeds):
    feeds.fill("http", HOURS)
    result = feeds.diagnose(where={"pop": ["a", "typo"]})
    assert (result.status, list(result.no_data)) == ("partial", ["typo"])


def test_a_key_that_was_retired_is_forgotten_unless_the_dimensions_list_it(feeds):
    feeds.fill("http", range(-4 * DAY, 60), missing=f"pop = 'b' AND minute >= {-2 * DAY}")
    assert feeds.diagnose().status == "normal"
    assert list(feeds.diagnose(runbook(front="dimensions: SELECT DISTINCT pop FROM http")).no_data) == ["b"]


def test_a_tag_is_unknown_only_for_the_key_that_lacks_its_rows(feeds):
    feeds.fill("http", HOURS, high="1")
    feeds.fill("hosts", HOURS, high="1", missing="pop = 'b' AND minute > -10 OR pop = 'c'")
    result = feeds.diagnose()
    assert causes_of(result) == {"a": ["Overload"], "b": [], "c": ["Manual"]}
    assert "No data for b: hosts has had no rows since" in result.warnings[0]


def test_a_tag_that_asks_who_is_silent_gets_its_answer(feeds):
    feeds.fill("http", HOURS, high="1")
    feeds.fill("hosts", HOURS, missing="pop = 'b' AND minute > -10")
    reporting = f"SELECT pop FROM hosts WHERE {IN_WINDOW} GROUP BY pop HAVING count() > 10"
    result = feeds.diagnose(runbook(cpu=reporting, rules="if pop ∉ Cpu → Agent down"))
    assert (result.status, result.causes["Agent down"].keys) == ("diagnosed", ["b"])


@pytest.mark.parametrize(
    "sql",
    [
        f"SELECT pop FROM http GROUP BY pop HAVING sumIf(value, {IN_WINDOW}) < 0.7 * "
        f"sumIf(value, ts >= {START} - INTERVAL 1 DAY AND ts < {END} - INTERVAL 1 DAY)",
        f"SELECT pop FROM (SELECT pop, sum(value) AS now FROM http WHERE {IN_WINDOW} GROUP BY pop) AS n LEFT JOIN "
        f"(SELECT pop, sum(value) AS usual FROM http WHERE ts + 86400 >= {START} AND ts + 86400 < {END} GROUP BY pop) "
        "AS u USING pop WHERE now < 0.7 * usual",
    ],
)
def test_a_baseline_with_no_rows_is_not_zero(feeds, sql):
    feeds.fill("http", range(-DAY - 120, 60))
    assert feeds.diagnose(runbook(sql)).status == "normal"
    for minutes in ("< -300", f"BETWEEN {-DAY - 30} AND {-DAY + 30}"):
        feeds.fill("http", range(-DAY - 120, 60), missing=f"pop = 'b' AND minute {minutes}")
        assert "baseline" in feeds.diagnose(runbook(sql)).no_data["b"]
    feeds.fill("http", HOURS)
    result = feeds.diagnose(runbook(sql, front=WRITTEN))
    assert result.status == "failed"
    assert "no rows before 2026-03-20 07:00+00:00, where the query looks for its baseline" in result.message


def test_a_small_hole_in_a_long_window_keeps_the_verdicts_and_is_not_normal(feeds):
    feeds.fill("http", range(-DAY, 60), missing="minute BETWEEN -200 AND -190 OR (pop = 'b' AND minute > -100)")
    result = feeds.diagnose(start=-600, end=0)
    assert (result.status, list(result.no_data)) == ("partial", ["b"])
    assert "no rows between 2026-03-20 08:39+00:00 and 2026-03-20 08:51+00:00" in result.message


def test_with_any_outage_a_verdict_is_right_or_marked_unknown(feeds):
    keys = st.sets(st.sampled_from(POPS))
    # A sum tips the other way when rows are missing, where an average only loses keys.
    low = f"SELECT pop FROM {{}} WHERE {IN_WINDOW} GROUP BY pop HAVING sum(100 - value) * {{}} < 1000"

    @settings(max_examples=30, phases=[Phase.generate])
    @given(
        step=st.sampled_from([1, 5]),
        high=st.fixed_dictionaries({"http": keys, "hosts": keys}),
        by_sum=st.booleans(),
        table=st.sampled_from(["http", "hosts"]),
        lost=st.sampled_from([POPS, ("a",), ("b", "c")]),
        first=st.integers(-240, 14),
        length=st.integers(1, 400),
    )
    def check(step, high, by_sum, table, lost, first, length):
        for name in high:
            missing = f"pop IN {list(lost)} AND minute BETWEEN {first} AND {first + length}" if name == table else "0"
            feeds.fill(name, range(-420, 60, step), high=f"has({sorted(high[name])}, pop)", missing=missing)
        sums = [low.replace("{}", name, 1).replace("{}", str(step)) for name in ("http", "hosts")]
        result = feeds.diagnose(runbook(*sums) if by_sum else runbook())
        full = {key: ["Overload" if key in high["hosts"] else "Manual"] for key in high["http"]}
        assert result.status == "failed" or result.check.ok
        for key in POPS if result.status != "failed" else ():
            verdict = result.verdicts.get(key)
            is_marked = key in result.no_data or bool(verdict and verdict.unknown)
            assert is_marked or (verdict and verdict.causes) == full.get(key)
            assert not is_marked or (result.status == "partial" and key in lost)

    check()
