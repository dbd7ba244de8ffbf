from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from tests.scheduler.bench import on_both
from tests.support.notifying import Desk, listed
from tests.support.services import wait_for
from tests.support.telemetry import RULES, VERDICTS, causes_of, runbook_text
from whyset.errors import InputError
from whyset.planner.compiling import compile_runbook
from whyset.planner.releases import Releases
from whyset.runbooks.reader import parse_runbook
from whyset.scheduler.definitions import Definition
from whyset.scheduler.notifications.message import Style, render
from whyset.scheduler.service import Scheduler
from whyset.store.silences import Silence


def at(time):
    return datetime.fromisoformat(f"2026-03-01T{time}Z")


def create(bench, now="08:01", **fields):
    return bench.scheduler.schedules.create(Definition(runbook="drop", **fields), "ops", at(now)).id


def fire(bench, time):
    """As a beat that has just started."""
    return Scheduler(bench.workspace).schedules.fire(at(time))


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
        bench.scheduler.cancel(run.id)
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
    schedule = create(bench, cron="0 0 1 1 *", now="00:00", where={"isp": ["nobody"]})
    bench.store.schedules.revise(schedule, lambda stored: (stored.definition, at("08:15")), "ops")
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
    Releases(bench.workspace).retire("drop", "ops")
    assert schedules.fire() == []
    assert "no live version" in schedules.get(schedule).health.reason
    assert schedules.edit(schedule, {"enabled": False}).health.state == "paused"
    with pytest.raises(InputError, match="no live version"):
        create(bench, every="1d")


@on_both
def test_a_schedule_that_has_lost_its_runbook_says_so_once_each_time(bench, told):
    bench.write(runbook_text(front="language: zh"))
    releases = Releases(bench.workspace)
    create(bench, every="15m", name="Edge")
    bench.worked(fire(bench, "08:15")[0].id)
    told()
    releases.retire("drop", "ops")
    assert fire(bench, "08:30") == fire(bench, "08:45") == []
    (notice,) = told()
    assert (notice.event, notice.runbook, notice.language) == ("failed", "drop", "zh")
    assert all(words in render(notice, Style(4096), None) for words in ("no live version", "“Edge”", "请勿视为正常"))
    releases.roll_back("drop", "ops")
    bench.scheduler.cancel(fire(bench, "09:00")[0].id)
    releases.retire("drop", "ops")
    assert (fire(bench, "09:15"), len(told())) == ([], 1)


def test_a_variant_and_its_runbook_do_not_contradict_each_other(bench):
    desk = Desk(bench.workspace)
    desk.destination(runbooks=["drop"])
    always = runbook_text(Alerting="SELECT 'fj-1'", Loss="SELECT 'fj-1'")
    bench.write(always)
    variant = parse_runbook(always).with_rules(RULES.replace("Packet loss", "Carrier"), variant="li")
    create(bench, every="5m", missed="all")
    Releases(bench.workspace).save(compile_runbook(variant), "li")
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
    with bench.scheduler.embedded():
        schedule = bench.scheduler.schedules.create(Definition(runbook="drop", every="1s")).id
        assert wait_for(lambda: bench.scheduler.schedules.get(schedule).health.last_status) == "normal"
