"""Alerts that whyset fetches itself, further looks at those that still fire, and reports on a schedule."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from sqlalchemy import update

from tests.support.bench import ON_ALERT, on_both
from tests.support.notifying import listed
from tests.support.telemetry import END, IN_WINDOW, causes_of, runbook_text
from whyset.common.errors import InputError
from whyset.common.serial import from_json
from whyset.common.settings import NotificationSettings
from whyset.incidents.periods import PeriodReport
from whyset.mcp_servers.errors import QueryError
from whyset.notifications.message import Style, render
from whyset.notifications.pipeline import release_held
from whyset.scheduler.definitions import Definition
from whyset.store.alerts import alert_runs
from whyset.store.schedules import schedules

FAULT = datetime.fromisoformat(END)
MINUTE = timedelta(minutes=1)


class Feed:
    def __init__(self, bench, admin, database):
        self.bench, self._admin, self.name = bench, admin, f"{database}.alerts"
        admin.command(f"CREATE DATABASE {database}")
        columns = (
            "id UInt32, start DateTime('UTC'), end Nullable(DateTime('UTC')), labels Map(String, String), level String"
        )
        admin.command(f"CREATE TABLE {self.name} ({columns}) ENGINE = Memory")
        self.sql = f"SELECT * FROM {self.name} WHERE start >= {{start:DateTime('UTC')}} AND level != 'info'"

    def add(self, number, pop, start=FAULT, end=None, level="page"):
        times = ", ".join(str(int(each.timestamp())) if each else "NULL" for each in (start, end))
        self._admin.command(
            f"INSERT INTO {self.name} VALUES ({number}, {times}, {{'alertname': 'Drop', 'pop': '{pop}'}}, '{level}')"
        )

    def schedule(self, **fields):
        definition = Definition(**{"kind": "poll", "sql": self.sql, "every": "1m", "window": "1h"} | fields)
        made = self.bench.scheduler.schedules.create(definition, now=FAULT)
        with self.bench.store.engine.begin() as connection:
            connection.execute(update(schedules).values(created_at=FAULT))
        return made

    def poll(self, minutes):
        self.bench.scheduler.chores.do("poll", FAULT + minutes * MINUTE)
        self.bench.runner().work()

    def alerts(self):
        return {each.labels["pop"]: each.status for each in self.bench.store.alerts.page(100)[0]}

    def runs(self):
        return sorted(key for run in self.bench.store.runs.latest(100) for key in run.request.alerted.keys)


@pytest.fixture
def feed(bench, chdb_admin):
    yield Feed(bench, chdb_admin, database := f"feed_{uuid4().hex}")
    chdb_admin.command(f"DROP DATABASE {database}")


@on_both
def test_each_important_alert_is_diagnosed_once_and_its_end_is_noted(bench, feed, told):
    feed.schedule()
    feed.add(1, "fj-1")
    feed.add(2, "gd-2", level="info")
    feed.poll(1)
    feed.add(1, "fj-1", level="raised")
    feed.poll(2)
    assert (feed.runs(), [listed(each) for each in told()]) == (["fj-1"], [{"Packet loss": ["fj-1"]}])
    feed.add(1, "fj-1", end=FAULT + 2 * MINUTE)
    feed.poll(3)
    feed.poll(4)
    assert (feed.runs(), [each.resolved for each in told()]) == (["fj-1"], [["fj-1"]])
    assert bench.store.incidents.find("last").end == FAULT + 2 * MINUTE


def test_late_rows_short_alerts_and_a_long_outage_lose_nothing(feed):
    feed.schedule()
    feed.poll(1)
    feed.add(1, "fj-1", FAULT - 10 * MINUTE)
    feed.add(2, "gd-1", FAULT, FAULT + MINUTE)
    feed.poll(600)
    assert (feed.runs(), feed.alerts()) == (["fj-1", "gd-1"], {"fj-1": "firing", "gd-1": "resolved"})


def test_an_alert_that_leaves_the_window_has_not_recovered_and_its_end_is_still_seen(feed, chdb_admin):
    feed.schedule()
    feed.add(1, "fj-1")
    feed.poll(1)
    chdb_admin.command(f"TRUNCATE TABLE {feed.name}")
    for minutes in (300, 600):
        feed.poll(minutes)
    assert (feed.alerts(), feed.bench.store.incidents.find("last").ending) == ({"fj-1": "firing"}, None)
    feed.add(1, "fj-1", end=FAULT + 700 * MINUTE)
    feed.poll(900)
    assert feed.alerts() == {"fj-1": "resolved"}


@on_both
def test_two_schedules_and_two_workers_double_nothing(bench, feed):
    feed.schedule()
    feed.schedule(sql=f"SELECT id, start, end, labels['pop'] AS pop FROM {feed.name}", runbook="drop")
    feed.add(1, "fj-1")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda minutes: bench.scheduler.chores.do("poll", FAULT + minutes * MINUTE), (1, 1, 2, 2)))
    assert feed.runs() == ["fj-1"]


def test_a_poll_that_fails_says_so_once_and_catches_up(bench, feed, told):
    made = feed.schedule()
    feed.add(1, "fj-1")
    bench.faults[feed.name] = QueryError("limit", "Too much memory.")
    feed.poll(1)
    feed.poll(2)
    assert ["Too much memory" in each.failure for each in told()] == [True]
    assert "Too much memory" in bench.store.schedules.get(made.id).error
    bench.faults.clear()
    feed.poll(500)
    assert (feed.runs(), bench.store.schedules.get(made.id).error) == (["fj-1"], "")


@pytest.mark.parametrize(
    ("sql", "reason"),
    [("SELECT 1, 2", "id, start and end"), ("SELEKT", "sql: "), ("SELECT 1, 'soon', NULL", "start: can't use “soon”")],
)
def test_sql_that_gives_no_alerts_is_refused(feed, sql, reason):
    with pytest.raises(InputError, match=reason):
        feed.schedule(sql=sql)


def look(bench, minutes):
    """As if so long had passed."""
    with bench.store.engine.begin() as connection:
        is_due = alert_runs.c.look_at <= datetime.now(UTC) + minutes * MINUTE
        connection.execute(update(alert_runs).where(is_due).values(look_at=FAULT))
    return [bench.worked(run) for run in bench.scheduler.alerts.look_again()]


@on_both
@pytest.mark.parametrize("age", [1, 600])
def test_an_alert_that_came_before_its_data_is_looked_at_again(bench, feed, told, chdb_admin, age):
    main = f"SELECT labels['pop'] AS pop FROM {feed.name} WHERE {IN_WINDOW.replace('ts', 'start')}"
    bench.write(runbook_text(front=f"{ON_ALERT}\nfreshness: none", Alerting=main, Loss="SELECT 'fj-1'"))
    start = datetime.now(UTC) - age * MINUTE
    assert bench.worked(bench.alert("fj-1", at=start.isoformat()).runs[0]).not_reproduced == ["fj-1"]
    assert [each.not_reproduced for each in told()] == [["fj-1"]]
    assert look(bench, 0) == []
    feed.add(1, "fj-1", start - 2 * MINUTE)
    assert [causes_of(each) for each in look(bench, 1)] == [{"fj-1": ["Packet loss"]}]
    assert [listed(each) for each in told()] == [{"Packet loss": ["fj-1"]}]
    assert look(bench, 2) == []


def test_further_looks_page_nobody_and_end_with_the_alert(bench, told):
    bench.write(runbook_text(front=f"{ON_ALERT}\nfreshness: none", Alerting="SELECT 'fj-1'", Loss="SELECT 'fj-1'"))
    bench.worked(bench.alert().runs[0])
    assert (len(told()), len(look(bench, 16)), told()) == (1, 1, [])
    bench.write(runbook_text(front=f"{ON_ALERT}\nfreshness: none", Alerting="SELECT 'fj-1' WHERE 0"))
    assert (len(look(bench, 17)), told()) == (1, [])
    bench.alert(status="resolved")
    assert ([each.resolved for each in told()], look(bench, 90)) == ([["fj-1"]], [])


def test_an_alert_that_flaps_is_told_so_once_and_its_end_when_it_is_steady(bench, told):
    bench.write(runbook_text(front=f"{ON_ALERT}\nfreshness: none", Alerting="SELECT 'fj-1'", Loss="SELECT 'fj-1'"))
    now = datetime.now(UTC)
    for minutes in (9, 7, 5, 3, 1):
        at = (now - minutes * MINUTE).isoformat()
        bench.worked(bench.alert("fj-1", at=at).runs[0])
        bench.alert("fj-1", at=at, status="resolved")
    assert [(each.event, each.flapping) for each in told()] == [
        ("changed", []),
        ("recovered", []),
        ("changed", ["fj-1"]),
    ]
    release_held(bench.store.engine, "drop", NotificationSettings(), now + 20 * MINUTE)
    assert [each.resolved for each in told()] == [["fj-1"]]


@on_both
def test_a_report_is_sent_once_and_counts_a_fault_once_whoever_saw_it(bench, told):
    bench.worked(bench.alert("fj-1").runs[0])
    told()
    bench.scheduler.schedules.create(Definition(kind="report", cron="30 * * * *", language="zh"), now=FAULT)
    for _ in range(2):
        bench.scheduler.chores.do("report", FAULT + 16 * MINUTE)
    [notice] = told()
    report = from_json(PeriodReport, bench.store.reports.body_of(notice.period.id))
    assert (report.start, report.end) == (FAULT - 45 * MINUTE, FAULT + 15 * MINUTE)
    found = {each.cause: (sorted(each.keys), bool(each.id)) for each in report.incidents}
    assert (found["Packet loss"], len(report.incidents), report.unexplained_share) == (
        (["fj-1", "fj-2"], True),
        4,
        0.25,
    )
    assert [each.end for each in report.unknown] == [report.end]
    assert "共 4 起事件" in render(notice, Style(4000), None)
