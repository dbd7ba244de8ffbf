"""What a tag measures, read from its SQL and drawn over time. At 08:00 the traffic of fj-1 falls from 100 to 60."""

from datetime import datetime

import anyio
import pytest

from tests.support.telemetry import END, IN_WINDOW, START, runbook_text
from whyset.incidents.curves import charts_of
from whyset.incidents.overview import Summary, worst_first
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook


def summary_of(cause, keys, start=START, end=END, **more):
    start, end = map(datetime.fromisoformat, (start, end))
    return Summary("1", "drop", "closed", cause, {}, keys, len(keys), [], 0, start, end, end, None, **more)


@pytest.fixture
def charts(services):
    def of(sql, rule="if T"):
        text = runbook_text(f"A: {rule} → Found", "params: {limit: 70}", Alerting="SELECT 'fj-1'", T=sql)
        return anyio.run(
            charts_of, summary_of("Found", ["fj-1"]), compile_runbook(parse_runbook(text)), services.source
        )

    return of


@pytest.mark.parametrize(
    ("sql", "rule", "drawn"),
    [
        ("SELECT pop FROM metrics WHERE {} AND traffic < {{limit:UInt8}}", "if T", ("traffic", "<", 70, 60)),
        ("SELECT pop FROM metrics WHERE ({}) AND traffic <= 3.5 * cpu", "if T", ("traffic / cpu", "<", 3.5, 3)),
        (
            "SELECT pop, min(traffic) AS low FROM metrics WHERE {} GROUP BY 1",
            "if T.low < limit",
            ("min(traffic)", "<", 70, 60),
        ),
        (
            "SELECT pop FROM metrics WHERE {} GROUP BY pop HAVING sum(traffic) < 1000",
            "if T",
            ("sum(traffic)", "", None, 60),
        ),
        (
            "SELECT lower(m.pop) AS site, sum(traffic) / sum(cpu) AS r FROM metrics m WHERE {} GROUP BY 1 HAVING r < 4",
            "if T",
            ("sum(traffic) / sum(cpu)", "<", 4, 3),
        ),
        (
            "SELECT $__timeInterval(ts) AS t, pop, avg(traffic) AS v FROM metrics WHERE $__timeFilter(ts) GROUP BY ALL",
            "if T.v < 65",
            ("avg(traffic)", "<", 65, 60),
        ),
        (
            "SELECT pop, sum(traffic) AS sent FROM metrics WHERE {} GROUP BY pop HAVING sent / sum(cpu) < 4",
            "if T",
            ("sum(traffic) / sum(cpu)", "<", 4, 3),
        ),
        (
            "SELECT pop, traffic + 1 AS a, a * 2 AS b FROM metrics WHERE {} AND b < 130",
            "if T",
            ("(traffic + 1) * 2", "<", 130, 122),
        ),
        (
            "SELECT pop, sumIf(traffic, ts >= $__fromTime) / sumIf(cpu, ts >= $__fromTime) AS r FROM metrics "
            "WHERE ts >= $__fromTime - INTERVAL 2 HOUR AND ts < $__toTime GROUP BY pop HAVING r < 4",
            "if T",
            ("sum(traffic) / sum(cpu)", "<", 4, 3),
        ),
        (
            "SELECT pop, quantileExact(0.15)(toFloat64(s.sent)) AS low FROM (SELECT pop, ts, avg(cpu) AS cpu, "
            "avg(-traffic) AS sent FROM metrics WHERE {} GROUP BY pop, ts) AS s GROUP BY pop",
            "if T.low > -70",
            ("avg(-traffic)", ">", -70, -60),
        ),
        (
            "SELECT pop FROM metrics JOIN pops USING pop WHERE {} AND traffic < length(isp)",
            "if T",
            ("traffic", "", None, 60),
        ),
    ],
)
def test_a_tag_gives_the_curve_of_what_it_compares(charts, sql, rule, drawn):
    found = charts(sql.format(IN_WINDOW), rule)
    [chart] = found.charts
    assert (chart.title, chart.sign, chart.threshold, chart.lines["fj-1"][50]) == drawn
    assert (found.start.isoformat(), found.step, chart.has_moved) == ("2026-03-01T07:15:00+00:00", 60, True)
    assert (chart.is_usual_yesterday, {*chart.usual}) == (False, {chart.lines["fj-1"][0]})


def test_a_count_is_of_the_rows_that_the_tag_counts(charts):
    sql = f"SELECT pop FROM metrics WHERE {IN_WINDOW} AND traffic < 70 GROUP BY pop HAVING count() > 3"
    _, count = charts(sql).charts
    assert (count.title, count.lines["fj-1"][0], count.lines["fj-1"][50]) == ("count() WHERE traffic < 70", None, 1)


def test_the_usual_level_is_from_before_a_fault_that_is_older_than_its_incident(charts):
    since_0720 = "cpu + 50 * intDiv(toUInt32(ts) % 86400, 26400)"
    [chart] = charts(f"SELECT pop FROM metrics WHERE {IN_WINDOW} AND {since_0720} > 60").charts
    assert ({*chart.usual}, chart.lines["fj-1"][10]) == ({20}, 70)


def test_a_tag_without_a_number_has_no_curve_and_one_that_fails_says_so(charts):
    assert charts("SELECT pop FROM tickets").charts == []
    [failure] = charts(f"SELECT pop FROM metrics WHERE {IN_WINDOW} AND trafic < 70").failures
    assert failure.startswith("T: Unknown")


def test_the_worst_in_each_unit_come_first():
    impacts = {"a": (None, ""), "b": (9000, "errors/s"), "c": (30, "Gbps"), "d": (100, "errors/s"), "e": (20, "Gbps")}
    incidents = [summary_of(name, ["k"], impact=size, impact_unit=unit) for name, (size, unit) in impacts.items()]
    assert [each.cause for each in worst_first(incidents)] == ["b", "c", "e", "d", "a"]
