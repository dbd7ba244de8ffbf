"""SQL pasted from Grafana. The table has a row a minute, so a window of 15 minutes holds 15 for each POP."""

import pytest

from tests.support.telemetry import causes_of, run, runbook_text
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.model import RunbookError
from whyset.runbooks.reader import parse_runbook

RULES = "A: if Alerting.n = 15 → Exact"
PARAMS = """params: {isp: 移动, isps: '移动, 联通', part: j, limit: 2.5, minutes: 15,
  any: '', all: All, quote: "' OR 1 OR '"}"""


def counting(where):
    return f"SELECT pop, count() AS n FROM metrics WHERE {where} GROUP BY pop"


@pytest.mark.parametrize(
    "where",
    [
        "$__timeFilter(ts)",
        "$__timeFilter_ms( toDateTime64(ts, 3) )",
        "ts >= $__fromTime AND ts <= $__toTime",
        "( ts >= $__fromTime_ms AND $__toTime_ms >= ts )",
        "ts BETWEEN $__fromTime AND $__toTime",
        "ts between toDateTime($from) and toDateTime($to)",
        "toUnixTimestamp(ts) >= ${__from:date:seconds} AND toUnixTimestamp(ts) <= ${__to:date:seconds}",
        "ts >= toDateTime($__from / 1000) AND ts <= toDateTime(${__to} / 1000)",
        "$__dateFilter(toDate(ts)) AND $__timeFilter($__timeInterval(ts))",
        "$__dt(toDate(ts), ts) AND $__interval_s = $interval AND $__range_s = 900",
        "$timeFilterByColumn(ts)",
        "$timeFilter AND $timeSeries > 0 -- not $timeFilter's comment, nor $this",
        "ts >= $__toTime - INTERVAL $minutes MINUTE AND ts < $__toTime",
    ],
)
def test_time_macros_mean_the_window_without_its_end(services, where):
    text = runbook_text(RULES, PARAMS, Alerting=counting(where + "\n"))
    result = run(services, text)
    assert (result.status, [*causes_of(result).values()]) == ("diagnosed", [["Exact"]] * 5), result.message
    late = run(services, text, start="2026-03-01T09:00Z", end="2026-03-01T09:15Z")
    assert "has had no rows since" in late.message


@pytest.mark.parametrize(
    ("test", "keys"),
    [
        ("isp = '${isp}'", "fj-1 gd-1"),
        ("isp = ${isp:sqlstring} AND 2 < $limit", "fj-1 gd-1"),
        ("isp IN ($isps)", "bj-1 fj-1 gd-1"),
        ("isp IN (${isps:singlequote}) AND pop LIKE '%$part-%'", "bj-1 fj-1"),
        ("$__conditionalAll(isp IN ($any), $any) AND $__conditionalAll(isp = '[[isp]]', ${isp})", "fj-1 gd-1"),
        ("pop = 'bj-1' $conditionalTest(AND isp = '$any', $any)", "bj-1"),
        ("isp IN ('$isps') AND has([${isps:singlequote}], isp) AND isp IN ($all)", "bj-1 fj-1 gd-1"),
        ("isp NOT IN ($isp) AND $__conditionalAll(isp = '$all', $all) AND pop < 'c'", "bj-1"),
        ("1 $conditionalTest(AND isp = '$any', AND pop = 'bj-1', $any)", "bj-1"),
        ("isp = '$quote' OR pop = 'bj-1'", "bj-1"),
    ],
)
def test_a_variable_is_a_bound_parameter(services, test, keys):
    text = runbook_text("A: every pop in Alerting → Found", PARAMS, Alerting=f"SELECT pop FROM pops WHERE {test}")
    assert sorted(run(services, text).verdicts) == keys.split()


def test_the_time_column_is_asked_for_where_a_table_has_two(services, chdb_admin, database):
    chdb_admin.command(f"CREATE DATABASE {database}_2")
    chdb_admin.command(f"CREATE TABLE {database}_2.t (pop String, a DateTime, b DateTime) ENGINE = Memory")
    text = runbook_text(RULES, Alerting=counting("$timeFilter").replace("metrics", f"{database}_2.t"))
    assert "has the time columns a, b. Name the column" in run(services, text).message


@pytest.mark.parametrize(
    ("sql", "fix"),
    [
        ("SELECT pop FROM pops WHERE isp = '$carrier'", "`params: {carrier: VALUE}`"),
        ("SELECT pop FROM $isp", "never a name"),
        ("SELECT pop FROM pops WHERE match(isp, '${isp:regex}')", "never a name or a pattern"),
        ("SELECT pop FROM pops WHERE hasAny([${isps:singlequote}], [isp])", "never a name"),
        ("SELECT pop FROM $table", "the table's name"),
        ("$columns(pop, count() c) FROM metrics", "plain SQL"),
        ("SELECT pop FROM metrics WHERE $__timeFilter(ts, 1)", "lists the macros"),
        ("SELECT pop FROM metrics WHERE $__timeFilter(ts", "lists the macros"),
        ("SELECT pop FROM metrics WHERE ts > '${__from:date:iso}'", "lists the macros"),
    ],
)
def test_anything_else_is_refused_with_its_fix(sql, fix):
    with pytest.raises(RunbookError) as error:
        compile_runbook(parse_runbook(runbook_text(front=PARAMS, Cpu=sql)))
    assert fix in str(error.value)


def test_a_catalogue_brings_defaults_only_for_the_tags_that_are_used():
    def params(front, rules="A: if X → Found"):
        tags = (("X", "isp: a"), ("Y", "isp: b"), ("Z", "other: 1"))
        shared = "".join(
            f"### {name}\nparams: {{{own}}}\n```sql\nSELECT '${own.partition(':')[0]}'\n```\n" for name, own in tags
        )
        compiled = compile_runbook(parse_runbook(runbook_text(rules, f"catalogue: c\n{front}"), "r", lambda _: shared))
        assert compile_runbook(compiled.runbook).runbook.version == compiled.runbook.version
        return {name: each.value for name, each in compiled.plan.params.items()}

    assert (params(""), params("", "A: if Y → Found")) == ({"isp": "a"}, {"isp": "b"})
    assert params("params: {isp: c}", "A: if X and Y → Found") == {"isp": "c"}
    with pytest.raises(RunbookError, match="X and Y differ on the default of isp"):
        params("", "A: if X and Y → Found")


def test_a_variable_that_is_named_after_a_dimension_does_not_hide_it_from_the_rules(services):
    main = "SELECT pop FROM pops WHERE isp IN ($isp) AND pop != '$pop'"
    text = runbook_text('A: if isp = "联通" → North', "params: {isp: '移动,联通', pop: gd-1}", Alerting=main)
    assert causes_of(run(services, text)) == {"bj-1": ["North"], "fj-1": []}


@pytest.mark.parametrize("time", ["$__timeInterval(ts) AS t", "ts AS time", "$timeSeries AS t"])
def test_a_panel_over_time_is_still_about_its_keys(services, time):
    sql = f"SELECT {time}, pop, max(cpu) AS pct FROM metrics WHERE $__timeFilter(ts) GROUP BY ALL ORDER BY 1; -- cpu"
    causes = causes_of(run(services, runbook_text("A: if Alerting.pct > 90 → Busy", Alerting=sql)))
    assert (len(causes), causes["fj-2"], causes["bj-1"]) == (5, ["Busy"], [])


def test_a_time_is_never_taken_for_the_key(services):
    text = runbook_text(RULES, Alerting="SELECT ts, pop, 1 AS n FROM metrics WHERE $__timeFilter(ts)")
    assert "Put pop first" in run(services, text).message
