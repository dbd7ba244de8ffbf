"""What goes live, what is kept, and what the service says of itself."""

import json
import shutil
from pathlib import Path

import pytest

from tests.api.test_mcp import call
from tests.support.telemetry import END, RULES, START, TAGS, runbook_text
from whyset.scheduler.webhooks import PlainAlert

DROP = "/api/v1/runbooks/drop"
FRONT = "alerts: [{alertname: Drop}]"


def text(rules=RULES, front=FRONT, **tags):
    return runbook_text(rules, front=front, **tags)


def live(client):
    return client.get(DROP).json()["version"]


def save(client, written):
    return client.put(DROP, json={"text": written, "expected_version": live(client)})


def worked(client, scheduler, reply):
    scheduler.worker().work()
    return client.get(f"/api/v1/runs/{reply.json()['id']}").json()


def diagnose(client, scheduler, name="drop", start=START, end=END):
    return worked(client, scheduler, client.post("/api/v1/runs", json={"runbook": name, "start": start, "end": end}))


def propose(services, written):
    Path("edit.md").write_text(written)
    return services.releases.propose(services.resolver.resolve("edit.md", "edit"), "li")


@pytest.mark.parametrize("sql", ["SELEKT pop FROM pops", "SELECT pop FROM pops WHERE", "SELECT nothing FROM pops"])
def test_sql_that_cannot_run_does_not_go_live(operator, services, runbooks, sql):
    before = live(operator)
    refusal = save(operator, text(Cpu=sql))
    assert (refusal.status_code, "The SQL of Cpu can't run" in refusal.text) == (422, True)
    assert operator.post(f"/api/v1/versions/{propose(services, text(Cpu=sql))}/approve").status_code == 422
    (runbooks / "drop.md").write_text(text(Cpu=sql))
    # A file may be deployed ahead of its columns.
    assert (live(operator) == before) == ("nothing" not in sql)


def test_a_rejected_text_stays_rejected_however_it_comes_back(operator, services, runbooks):
    before, edited = live(operator), text(RULES.replace("Overload", "Busy"))
    operator.post(f"/api/v1/versions/{propose(services, edited)}/reject", json={"note": "too vague"})
    for again in (edited, edited.replace("## Rules", "\n\n## Rules")):
        refusal = save(operator, again)
        assert (refusal.status_code, "too vague" in refusal.text) == (409, True)
    (runbooks / "drop.md").write_text(edited)
    assert "rejected" in operator.get("/api/v1/runbooks").json()["broken"][0]["error"]
    assert live(operator) == before


def test_a_stale_files_next_edit_does_not_undo_an_approval(operator, services, runbooks):
    live(operator)
    approved = propose(services, text(RULES.replace("Overload", "Busy")))
    operator.post(f"/api/v1/versions/{approved}/approve")
    (runbooks / "drop.md").write_text(text(RULES.replace("Packet loss", "Lossy")))
    listing = operator.get("/api/v1/runbooks").json()
    assert (live(operator), len(listing["items"][0]["drafts"])) == (approved, 1)
    assert "would undo it" in listing["broken"][0]["error"]
    (runbooks / "drop.md").write_text(text(RULES.replace("Overload", "Busy").replace("Manual review", "Ask")))
    assert operator.get(DROP).json()["plan"]["causes"] == ["Packet loss", "Busy", "Planned upgrade", "Ask"]


def test_a_comment_is_saved_though_it_makes_no_version(operator):
    before = live(operator)
    assert save(operator, text(front=f"{FRONT}  # paged by the NOC")).json()["version"] == before
    assert "# paged by the NOC" in operator.get(DROP).json()["text"]


@pytest.fixture
def four_eyes(monkeypatch):
    monkeypatch.setenv("WHYSET_SECOND_APPROVER", "true")


def test_with_a_second_approver_no_edit_goes_live_on_its_authors_word(four_eyes, client_for):
    li, wang = client_for("operator", "li"), client_for("operator", "wang")
    assert li.post(f"/api/v1/versions/{li.get(DROP).json()['drafts'][0]}/approve").is_success
    saved = save(li, text(RULES.replace("Overload", "Busy"))).json()
    approval = f"/api/v1/versions/{saved['version']}/approve"
    assert (saved["state"], li.post(approval).status_code, wang.post(approval).status_code) == ("draft", 409, 200)
    assert live(li) == saved["version"]


def test_a_variant_follows_its_runbooks_tags_or_stops_and_its_runs_name_it(client_for, scheduler, runbooks, whyset):
    li, shared = client_for("operator", "li"), "### Hot\n```sql\nSELECT '{}'\n```\n"
    (runbooks / "shared.md").write_text(shared.format("fj-1"))
    (runbooks / "drop.md").write_text(text(front="catalogue: shared.md"))
    saved = li.put(f"{DROP}/variant", json={"rules": "A: ∩ Hot → Too hot; ∩ Cpu → Busy"}).json()
    (runbooks / "shared.md").write_text(shared.format("gd-2"))
    run = diagnose(li, scheduler, "drop@li")
    assert (run["variant"], run["result"]["causes"]["Too hot"]["keys"]) == ("li", ["gd-2"])
    assert [each["id"] for each in li.get("/api/v1/runs?runbook=drop@li").json()["items"]] == [run["id"]]
    assert li.get(f"/api/v1/versions/{run['version']}").json()["version"] == saved["version"]

    (runbooks / "drop.md").write_text(text(front="catalogue: shared.md").replace("Cpu", "Processor"))
    assert "no longer fit" in li.post("/api/v1/runs", json={"runbook": "drop@li"}).json()["error"]
    assert [each["file"] for each in li.get("/api/v1/runbooks").json()["broken"]] == ["drop@li"]
    assert "no longer fit" in str(whyset("doctor", "--only", "runbooks"))
    li.post(f"{DROP}/retire")
    assert "is retired" in li.post("/api/v1/runs", json={"runbook": "drop@li"}).json()["error"]


def test_a_rerun_says_that_its_version_is_old_or_takes_the_live_one(operator, scheduler):
    rerun = f"/api/v1/runs/{diagnose(operator, scheduler)['id']}/rerun"
    new = save(operator, text(RULES.replace("Overload", "Busy"))).json()["version"]
    assert f"The live version is {new}" in worked(operator, scheduler, operator.post(rerun))["result"]["warnings"][0]
    result = worked(operator, scheduler, operator.post(rerun, json={"version": "live"}))["result"]
    assert (result["version"], result["warnings"]) == (new, [])


def test_the_review_shows_what_a_threshold_a_window_or_a_freshness_changes(operator, viewer, services, scheduler):
    def backtest(client, **edit):
        return client.get(f"/api/v1/versions/{propose(services, text(**edit))}").json()["review"]["backtest"]

    live(operator)
    assert "No run is stored" in backtest(operator, front=f"{FRONT}\nwindow: 5m")["blind_spots"][0]
    diagnose(operator, scheduler)
    diagnose(operator, scheduler, start="2026-03-01T07:30:00Z", end="2026-03-01T07:45:00Z")
    looser = {"Cpu": TAGS["Cpu"].replace("90", "10")}
    assert (backtest(operator, **looser)["changed"], backtest(viewer, **looser)["untold"]) == (2, 1)
    everything = backtest(operator, Alerting=TAGS["Alerting"].replace("70", "101"))
    assert sum(each["old"] is None for each in everything["changes"]) == 1 + 5
    stricter = backtest(operator, front=f"{FRONT}\nfreshness: SELECT max(ts) - 3600 FROM metrics")
    assert (stricter["untold"], "stale" in stricter["gaps"][0]["reason"]) == (2, True)
    diagnose(operator, scheduler, start="2026-03-01T08:15:00Z", end="2026-03-01T08:20:00Z")
    assert backtest(operator, front=f"{FRONT}\nwindow: 5m")["changed"] == 4


def test_schedules_and_silences_are_audited(operator):
    schedule = operator.post("/api/v1/schedules", json={"runbook": "drop", "every": "5m"}).json()["id"]
    operator.patch(f"/api/v1/schedules/{schedule}", json={"enabled": False})
    operator.delete(f"/api/v1/schedules/{schedule}")
    silence = operator.post("/api/v1/silences", json={"runbook": "drop", "duration": "1h"}).json()["id"]
    operator.delete(f"/api/v1/silences/{silence}")
    first = operator.get("/api/v1/audit?limit=4").json()
    trail = first["items"] + operator.get(f"/api/v1/audit?after={first['next']}").json()["items"]
    kinds = ["end_silence", "create_silence", "delete_schedule", "edit_schedule", "create_schedule", "file"]
    assert [each["kind"] for each in trail] == kinds
    assert (trail[3]["actor"], trail[3]["subject"], json.loads(trail[3]["note"])["enabled"]) == (
        "operator",
        schedule,
        False,
    )


@pytest.mark.parametrize(
    ("filters", "words"),
    [
        ({"where": {"isp": "移动 "}}, "Did you mean 移动?"),
        ({"where": {"ips": "移动"}}, "is not a dimension"),
        ({"where": {"isp": "联通", "province": "福建"}}, "No key passes"),
        ({"where": {"pop": "fj-1"}, "exclude": {"pop": "fj-1"}}, "No key passes"),
    ],
)
def test_a_schedule_that_could_never_find_a_key_is_refused(operator, filters, words):
    refusal = operator.post("/api/v1/schedules", json={"runbook": "drop", "every": "5m", **filters})
    assert (refusal.status_code, words in refusal.json()["error"]) == (422, True)


def test_nor_can_it_be_edited_while_paused_and_then_resumed(operator):
    made = operator.post("/api/v1/schedules", json={"runbook": "drop", "every": "5m", "enabled": False}).json()
    operator.patch(f"/api/v1/schedules/{made['id']}", json={"where": {"isp": ["nobody"]}})
    assert operator.patch(f"/api/v1/schedules/{made['id']}", json={"enabled": True}).status_code == 422


def test_a_misspelt_name_in_a_destination_or_a_silence_is_refused(admin):
    save(admin, text(front="causes: {Overload: {owner: Systems}}"))
    chat = {"name": "chat", "kind": "slack", "url": "http://127.0.0.1/hook"}
    for path, body, meant in (
        ("destinations", chat | {"runbooks": ["dorp"]}, "drop"),
        ("destinations", chat | {"owners": ["Sytsems"]}, "Systems"),
        ("silences", {"runbook": "drops", "duration": "1h"}, "drop"),
    ):
        assert f"Did you mean {meant}?" in admin.post(f"/api/v1/{path}", json=body).json()["error"]


def test_one_malformed_alert_is_kept_with_its_reason_and_the_rest_run(operator):
    sound = {"labels": {"alertname": "Drop", "pop": "fj-1"}, "startsAt": END}
    bad = [sound | {"startsAt": "yesterday"}, {"labels": {"pop": ["fj-2"]}}, "text", None]
    bad += [sound | {"startsAt": "9999-12-31T23:59:59-12:00", "labels": {"pop": "gd-1"}}]
    receipt = operator.post("/api/v1/alerts", json={"alerts": [*bad, sound, {"labels": {"alertname": "Other"}}]}).json()
    assert (len(receipt["runs"]), receipt["malformed"], receipt["unmatched"]) == (1, 5, 1)
    kept = [each for each in operator.get("/api/v1/alerts").json()["items"] if each["problem"]]
    assert (kept[-1]["labels"], kept[-1]["problem"][:9], kept[-1]["runs"]) == (sound["labels"], "startsAt:", {})
    metrics = operator.get("/metrics").text
    assert "whyset_alerts_unmatched_last_hour 1.0" in metrics
    assert "whyset_alerts_malformed_last_hour 5.0" in metrics


def test_work_that_would_outgrow_its_request_is_refused(operator, viewer, services):
    labels = {f"label{number}": "x" * 10_000 for number in range(20)}
    refusal = operator.post(
        "/api/v1/alerts", json={"runbook": "drop", "labels": labels, "keys": [*map(str, range(1000))]}
    )
    assert (refusal.status_code, "over the limit of 2,000,000" in refusal.text) == (422, True)
    assert PlainAlert(runbook="drop", labels=labels, keys=["a"]).keys
    facts = {name: [] for name in TAGS} | {"Alerting": [*map(str, range(40_000))]}
    for given in (facts, facts | {"Alerting": {"a": "x" * 4_000_000}}):
        refusal = viewer.post("/api/v1/check", json={"runbook": "drop", "facts": given})
        assert "over the limit of 200,000" in refusal.text


def test_confirming_does_not_overrule_a_colleague_or_drop_a_note(client_for, scheduler):
    li, wang = client_for("operator", "li"), client_for("operator", "wang")
    path = f"/api/v1/runs/{diagnose(li, scheduler)['id']}/judgements"
    li.post(path, json={"key": "gd-2", "causes": ["Fibre cut"], "note": "ticket 7"})
    assert "li has corrected gd-2 to Fibre cut" in wang.post(path, json={"key": "gd-2"}).json()["error"]
    assert wang.post(path, json={"key": "gd-2", "causes": ["Fibre cut"]}).json()["note"] == "ticket 7"
    assert wang.post(path, json={"key": "gd-2", "causes": ["Manual review"]}).json()["kind"] == "confirmed"


def test_a_key_is_taken_over_only_on_purpose(client_for, scheduler):
    li, wang = client_for("operator", "li"), client_for("operator", "wang")
    li.post("/api/v1/alerts", json={"runbook": "drop", "keys": ["fj-1"], "starts_at": END})
    scheduler.worker().work()
    taking = {"runbook": "drop", "keys": ["fj-1"]}
    li.post("/api/v1/acknowledgements", json=taking | {"note": "calling the carrier"})
    assert wang.post("/api/v1/acknowledgements", json=taking).status_code == 409
    taken = wang.post("/api/v1/acknowledgements", json=taking | {"replace": True}).json()["items"][0]["acknowledged"]
    assert (taken["actor"], taken["note"]) == ("wang", "calling the carrier")


@pytest.mark.parametrize(
    "dies_in", ["whyset.scheduler.schedules.Timetable.create", "whyset.store.threads.Threads.decide"]
)
def test_an_approved_action_survives_the_death_of_its_process(operator, services, monkeypatch, dies_in):
    thread = services.store.threads.create("operator")
    memory = json.dumps({"action": {"name": "save_schedule", "arguments": {"runbook": "drop", "every": "5m"}}})
    services.store.threads.add(thread.id, "every 5m", "Approve?", "approval", None, memory, True)

    def approve():
        return operator.post(f"/api/v1/threads/{thread.id}/decision", json={"turn": 1, "approved": True})

    with monkeypatch.context() as dying:
        dying.setattr(dies_in, lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            approve()
    assert approve().json()["kind"] == "action"
    assert len(operator.get("/api/v1/schedules").json()["items"]) == 1


def test_a_viewer_sees_a_tables_columns_and_none_of_its_values(viewer, operator):
    assert "fj-1" in call(operator, "describe_table", table="pops").content[0].text
    seen = call(viewer, "describe_table", table="pops").model_dump_json()
    assert ("province" in seen, "fj-1" in seen) == (True, False)


def test_a_full_disk_is_not_healthy(anonymous, viewer, whyset, monkeypatch):
    assert anonymous.get("/health").json() == {"status": "ok"}
    usage = shutil.disk_usage(".")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=4096))
    assert anonymous.get("/health").status_code == 503
    assert "whyset_state_database_up 0.0" in viewer.get("/metrics").text
    checked = whyset("doctor", "--only", "database")
    assert (checked.code, "is full" in checked.out) == (1, True)
