import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update

from tests.support.bench import on_both
from tests.support.notifying import Desk, listed
from tests.support.services import wait_for
from tests.support.telemetry import RULES, VERDICTS, WITHOUT_DIMENSIONS, causes_of, runbook_text
from whyset.common.errors import InputError
from whyset.notifications.message import Style, render
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook
from whyset.scheduler.definitions import Definition
from whyset.store.schedules import schedules
from whyset.store.silences import Silence


def at(time):
    return datetime.fromisoformat(f"2026-03-01T{time}Z")


def create(bench, now="08:01", **fields):
    return bench.scheduler.schedules.create(Definition(runbook="drop", **fields), "ops", at(now)).id


def fire(bench, time):
    """As a beat that has just started."""
    return bench.services.scheduler.schedules.fire(at(time))


def slots_of(runs):
    return [f"{run.slot:%H:%M}" for run in runs]


def test_a_new_schedule_runs_at_its_time_and_not_at_a_restart(bench):
    create(bench, "08:57", cron="0 9 * * *")
    assert [slots_of(fire(bench, time)) for time in ("08:58", "09:00", "09:00:01")] == [[], ["09:00"], []]


def test_the_window_comes_from_the_slot_however_late_the_run(bench):
    schedule = create(bench, every="15m")
    (run,) = fire(bench, "08:27:13")
    assert (run.request.start, run.request.end, run.request.unattended) == (at("08:00"), at("08:15"), True)
    assert (run.trigger, run.schedule_id) == ("schedule", schedule)
    assert causes_of(bench.worked(run.id)) == VERDICTS


def test_a_run_waits_out_its_delay(bench):
    now = datetime.now(UTC)
    bench.scheduler.schedules.create(Definition(runbook="drop", every="1s", delay="5m"), now=now - timedelta(seconds=1))
    (run,) = bench.scheduler.schedules.fire(now)
    assert run.due_at == run.slot + timedelta(minutes=5) == run.request.end + timedelta(minutes=5)
    assert (bench.worked(run.id), bench.scheduler.health().waiting) == (None, 1)


@pytest.mark.parametrize(
    ("rule", "time", "expected", "missed"),
    [
        ("latest", "08:50", ["08:45"], 2),
        ("all", "08:50", ["08:15", "08:30", "08:45"], 0),
        ("skip", "08:50", [], 3),
        ("skip", "08:45:20", ["08:45"], 2),
    ],
)
def test_missed_slots_follow_the_rule_and_are_counted(bench, rule, time, expected, missed):
    schedule = create(bench, every="15m", missed=rule)
    assert slots_of(fire(bench, time)) == expected
    assert bench.scheduler.schedules.get(schedule).health.missed_slots == missed


@on_both
def test_many_beats_at_once_queue_each_slot_once(bench):
    create(bench, every="1m", missed="all")
    with ThreadPoolExecutor(4) as threads:
        fired = [run for runs in threads.map(fire, [bench] * 4, ["08:04"] * 4) for run in runs]
    assert slots_of(fired) == ["08:02", "08:03", "08:04"]


@on_both
def test_slots_do_not_pile_up_while_no_worker_runs(bench):
    create(bench, every="1m")
    queued = [run for minute in range(2, 12) for run in fire(bench, f"08:{minute:02}")]
    assert slots_of(queued) == ["08:02", "08:03"]
    for run in queued:
        bench.services.runs.cancel(run.id)
    assert slots_of(fire(bench, "08:11:30")) == ["08:11"]


def test_an_edited_file_goes_live_and_a_broken_edit_does_not(bench):
    create(bench, every="15m", window="1h")
    schedules = bench.scheduler.schedules
    bench.write(runbook_text(RULES.replace("Overload", "Busy")))
    (edited,) = schedules.fire(at("08:15"))
    assert bench.worked(edited.id).verdicts["fj-2"].causes == ["Packet loss", "Busy"]
    bench.write(runbook_text(RULES.replace("Cpu", "Nonesuch")))
    assert [run.version for run in schedules.fire(at("08:30"))] == [edited.version]


def test_a_change_of_timing_counts_from_now_and_another_change_keeps_the_slot(bench):
    schedules, schedule = bench.scheduler.schedules, create(bench, every="15m")
    schedules.edit(schedule, {"where": {"isp": "移动"}})
    assert [run.request.where for run in fire(bench, "08:15")] == [{"isp": ["移动"]}]
    edited = schedules.edit(schedule, {"cron": "0 0 1 1 *"})
    assert (edited.every, schedules.fire()) == (None, [])


def test_health_says_why_a_schedule_is_not_well(bench):
    schedules = bench.scheduler.schedules
    schedule = create(bench, cron="0 0 1 1 *", now="00:00", where={"isp": ["移动"]})

    def overdue(stored):
        return stored.definition.replace("移动", "nobody"), at("08:15")

    bench.store.schedules.revise(schedule, overdue, "ops", lambda *_: None)
    assert schedules.get(schedule).health.state == "late"
    (run,) = schedules.fire()
    assert schedules.get(schedule).health.state == "new"
    bench.worked(run.id)
    health = schedules.get(schedule).health
    assert (health.state, health.last_run, health.last_status) == ("failing", run.id, "failed")
    assert "nobody" in health.reason


def test_a_retired_runbook_is_not_run_and_its_schedule_can_still_be_paused(bench):
    schedules = bench.scheduler.schedules
    schedule = create(bench, every="1d")
    bench.services.releases.retire("drop", "ops")
    assert schedules.fire() == []
    assert "no live version" in schedules.get(schedule).health.reason
    assert schedules.edit(schedule, {"enabled": False}).health.state == "paused"
    with pytest.raises(InputError, match="no live version"):
        create(bench, every="1d")


@on_both
def test_a_schedule_that_has_lost_its_runbook_says_so_once_each_time(bench, told):
    bench.write(runbook_text(front="language: zh"))
    releases = bench.services.releases
    create(bench, every="15m", name="Edge")
    bench.worked(fire(bench, "08:15")[0].id)
    told()
    releases.retire("drop", "ops")
    assert fire(bench, "08:30") == fire(bench, "08:45") == []
    (notice,) = told()
    assert (notice.event, notice.runbook, notice.language) == ("failed", "drop", "zh")
    assert all(words in render(notice, Style(4096), None) for words in ("no live version", "“Edge”", "请勿视为正常"))
    releases.roll_back("drop", "ops")
    bench.services.runs.cancel(fire(bench, "09:00")[0].id)
    releases.retire("drop", "ops")
    assert (fire(bench, "09:15"), len(told())) == ([], 1)


def test_a_variant_and_its_runbook_do_not_contradict_each_other(bench):
    desk = Desk(bench.services)
    desk.destination(runbooks=["drop"])
    always = runbook_text(Alerting="SELECT 'fj-1'", Loss="SELECT 'fj-1'")
    bench.write(always)
    variant = parse_runbook(always).with_rules(RULES.replace("Packet loss", "Carrier"), variant="li")
    create(bench, every="5m", missed="all")
    bench.services.releases.submit(compile_runbook(variant), "li", None)
    bench.scheduler.schedules.create(Definition(runbook="drop@li", every="5m", missed="all"), "li", at("08:01"))
    assert len(fire(bench, "08:15")) == 6
    bench.runner().work()
    assert sorted((notice.runbook, *listed(notice)) for _, notice in desk.queued()) == [
        ("drop", "Packet loss"),
        ("drop@li", "Carrier"),
    ]
    assert Silence(at("09:00"), "ops", "drop").covers("drop@li")
    assert not Silence(at("09:00"), "ops", "drop@li").covers("drop")


def test_a_running_beat_fires_a_schedule_made_after_it_started(bench):
    bench.write(runbook_text(front="freshness: none"))
    with bench.scheduler.embedded():
        schedule = bench.scheduler.schedules.create(Definition(runbook="drop", every="1s")).id
        assert wait_for(lambda: bench.scheduler.schedules.get(schedule).health.last_status) == "normal"


def told_after(bench, told, time):
    (run,) = fire(bench, time)
    bench.worked(run.id)
    return told()


def test_a_key_that_the_filter_cannot_place_is_told_and_then_damped(bench, told):
    bench.write(runbook_text(Alerting="SELECT 'new-1'"))
    create(bench, every="15m", where={"isp": "移动"})
    (notice,) = told_after(bench, told, "08:15")
    assert (notice.event, notice.status) == ("changed", "partial")
    assert "Not diagnosed: These keys alert" in (text := render(notice, Style(4_000), None))
    assert "new-1" in text
    assert told_after(bench, told, "08:30") == []

    bench.write(runbook_text(Alerting="SELECT arrayJoin(['new-1', 'new-2', 'fj-1'])", front="freshness: none"))
    (notice,) = told_after(bench, told, "08:45")
    assert "new-2" in notice.incomplete
    assert listed(notice) == {"Manual review": ["fj-1"]}

    bench.write(runbook_text(Alerting="SELECT no_such_column"))
    assert [each.event for each in told_after(bench, told, "09:00")] == ["failed"]


def test_a_schedule_that_excludes_a_key_with_no_dimensions_tells_of_recoveries(bench, told):
    bench.write(WITHOUT_DIMENSIONS.replace("key: pop", "key: pop\nfreshness: none"))
    create(bench, every="15m", exclude={"pop": "gd-2"})
    assert {each.event for each in told_after(bench, told, "08:15")} == {"changed"}
    recovered = {(each.status, key) for each in told_after(bench, told, "08:30") for key in each.recovered}
    assert recovered == {("normal", key) for key in ("fj-1", "fj-2", "gd-1")}


def test_a_schedule_of_a_quiet_key_is_normal_unless_only_its_case_is_wrong(bench):
    bench.write(WITHOUT_DIMENSIONS)
    for key in ("bj-1", "FJ-1"):
        create(bench, every="15m", where={"pop": key})
    found = {run.request.where["pop"][0]: bench.worked(run.id).status for run in fire(bench, "08:15")}
    assert found == {"bj-1": "normal", "FJ-1": "partial"}


def test_a_schedule_that_cannot_be_read_stops_no_other_and_can_be_mended(bench, told):
    def stored_with(**fields):
        written = json.dumps({"runbook": "drop", "every": "15m", "timezone": "UTC"} | fields)
        with bench.store.engine.begin() as connection:
            connection.execute(update(schedules).filter_by(id=made.pop()).values(definition=written))

    broken, newer = made = [create(bench, every="15m") for _ in range(2)]
    stored_with(added_later=1)
    stored_with(every="now and then")
    assert [run.schedule_id for run in fire(bench, "08:15") + fire(bench, "08:16")] == [newer]
    (notice,) = told()
    assert "every: “now and then” is not a duration" in notice.failure
    health = {each.id: each.health for each in bench.scheduler.schedules.all()}[broken]
    assert (health.state, "can't be read" in health.reason) == ("failing", True)
    assert bench.scheduler.schedules.edit(broken, {"every": "5m"}).health.state == "new"
