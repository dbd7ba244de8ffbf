"""What each release stored opens, whole, with today's code. Never edit a released fixture to make this pass.

A migration that renames or reshapes something says so in `as_migrated`.
"""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import anyio
import psycopg
import pytest
from sqlalchemy import MetaData, create_engine, select

from tests.releases.installation import (
    ENVIRONMENT,
    compiled_files,
    copy_files,
    installed,
    load_telemetry,
)
from tests.support.scripted_model import ScriptedModel
from whyset.assistant.skills import Skills
from whyset.assistant.threads import Memory
from whyset.authoring.examples import run_examples
from whyset.common.serial import from_json, to_json
from whyset.common.settings import AssistantSettings
from whyset.common.steps import Step
from whyset.incidents.periods import PeriodReport
from whyset.notifications.message import Notice
from whyset.prompts import Prompts
from whyset.rules.facts import Fact
from whyset.rules.result import Result, Usage
from whyset.runbooks.model import Tag
from whyset.runs.history import load_run
from whyset.scheduler.definitions import Definition
from whyset.store.destinations import Destination
from whyset.store.incidents import Event, LiveIncident
from whyset.store.key_states import KeyState, RunbookState
from whyset.store.lags import Lag
from whyset.store.runs import Request, StoredWindow
from whyset.store.silences import Silence, read_silences
from whyset.versions.format import packed, unpacked

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/files"))
STORED_AS_JSON = {
    ("runs", "request"): Request,
    ("steps", "body"): Step,
    ("facts", "body"): Fact,
    ("results", "body"): Result,
    ("jobs", "usage"): Usage,
    ("schedules", "definition"): Definition,
    ("destinations", "body"): Destination,
    ("deliveries", "body"): Notice,
    ("silences", "body"): Silence,
    ("runbook_states", "body"): RunbookState,
    ("key_states", "body"): KeyState,
    ("turns", "memory"): Memory,
    ("lags", "body"): Lag,
    ("windows", "body"): StoredWindow,
    ("incidents", "body"): LiveIncident,
    ("incident_events", "body"): Event,
    ("reports", "body"): PeriodReport,
}
LISTED = {"audit": ["acts", "changes"], "keys": ["key_states"], "reports": ["reports"]} | {
    name: [name] for name in ("runs", "schedules", "alerts", "destinations", "deliveries", "tokens", "threads")
}
DESTINATION = ("https://webhook.example.test/made-up", "made-up-secret")
"""The URL and secret that are sealed in a release's dump, from 0.2.0 on."""
VERDICTS = {
    "fj-1": ["Packet loss"],
    "fj-2": ["Packet loss", "Backbone fault"],
    "gd-1": ["Planned work"],
    "gd-2": ["Needs manual review"],
}


def as_migrated(tables):
    """A release's rows, as today's migrations are meant to leave them."""
    sealed = [row | {"body": row["body"] | {"url": "", "secret": None}} for row in tables["destinations"]]
    return {name: rows for name, rows in tables.items() if name != "alembic_version"} | {"destinations": sealed}


def losses(frozen, now, path=""):
    """An object may have gained members. Nothing else may differ."""
    if isinstance(frozen, dict) and isinstance(now, dict):
        for name, value in frozen.items():
            yield from losses(value, now[name], f"{path}.{name}") if name in now else [f"{path}.{name} is gone"]
    elif isinstance(frozen, list) and isinstance(now, list) and len(frozen) == len(now):
        for index, pair in enumerate(zip(frozen, now, strict=True)):
            yield from losses(*pair, f"{path}[{index}]")
    elif frozen != now:
        yield f"{path} was {frozen!r}, and is {now!r}"


def rows_in(engine):
    (found := MetaData()).reflect(engine)
    with engine.connect() as connection:
        return {
            name: [dict(row) for row in connection.execute(select(table).order_by(*table.primary_key)).mappings()]
            for name, table in found.tables.items()
        }


def decoded(tables, *, by_todays_classes):
    def read(table, row, column):
        text = row[column]
        if (table, column) == ("versions", "content"):
            return json.loads(packed(unpacked(row["version"], text)) if by_todays_classes else text)
        if (kind := STORED_AS_JSON.get((table, column))) is None:
            return text
        value = json.loads(to_json(from_json(kind, text)) if by_todays_classes else text)
        return value | {"covered": sorted(value["covered"])} if kind is Fact and value["covered"] else value

    return {name: [{key: read(name, row, key) for key in row} for row in rows] for name, rows in tables.items()}


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, monkeypatch):
    copy_files(request.param)
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("WHYSET_SECRET_KEY", "made-up-key-for-tests")
    return request.param


@pytest.fixture(params=["sqlite", "postgres"])
def upgraded(request, release, monkeypatch, chdb_path, chdb_admin):
    """Today's service on the release's database, with a token and some ids in `frozen`, and its `rows`."""
    script = (release / f"{request.param}.sql").read_text(encoding="utf-8")
    if request.param == "postgres":
        monkeypatch.setenv("WHYSET_DATABASE_URL", url := request.getfixturevalue("postgres_url"))
        with psycopg.connect(url) as connection:
            connection.execute(script)
        engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    else:
        Path("home").mkdir()
        with closing(sqlite3.connect("home/whyset.db")) as connection:
            connection.executescript(script)
        engine = create_engine("sqlite:///home/whyset.db")
    rows = rows_in(engine)
    engine.dispose()
    with installed(chdb_path, load_telemetry(chdb_admin, release)) as service:
        service.rows, service.frozen = rows, json.loads((release / f"{request.param}.json").read_text("utf-8"))
        service.sign_in(service.frozen["token"])
        yield service


def only(version):
    return pytest.mark.parametrize("release", [Path(__file__).parent / version], ids=[version], indirect=True)


def test_every_row_reads_with_its_values_and_is_served(upgraded):
    store = upgraded.services.store
    assert [name for name, rows in upgraded.rows.items() if not rows] == []
    before = as_migrated(decoded(upgraded.rows, by_todays_classes=False))
    after = decoded(rows_in(store.engine), by_todays_classes=True)
    # This checkout is one more copy of the files.
    after["copies"] = [row for row in after["copies"] if row["place"] in {each["place"] for each in before["copies"]}]
    assert list(losses(before, after)) == []
    for row in upgraded.rows["destinations"]:
        was, opened = json.loads(row["body"]), store.destinations.opened(store.destinations.find(row["id"]))
        if row.get("sealed"):
            was["url"], was["secret"] = DESTINATION
        assert (opened.url, opened.secret, opened.signed) == (was["url"], was["secret"], bool(was["secret"]))
        assert not any(was["url"].encode() in path.read_bytes() for path in Path("home").glob("whyset.db*"))
    upgraded.services.releases.take_as_deployed()
    assert upgraded.services.releases.sync() == {}
    for path, tables in LISTED.items():
        assert len(upgraded.call("GET", path)["items"]) == sum(len(upgraded.rows.get(t, [])) for t in tables), path
    for thread in upgraded.frozen["threads"].values():
        assert upgraded.call("GET", f"threads/{thread}")["turns"]

    with store.engine.connect() as connection:
        (silence,) = read_silences(connection, store.runs.find("last").created_at)
    assert silence.covers("drop", "gd-1", "Planned work")

    done = [load_run(store, run.id) for run in store.runs.latest(100) if run.state == "done"]
    assert {each.result.status for each in done} == {"normal", "diagnosed", "partial", "failed"}
    for stored in done:
        assert stored.compiled.runbook.version == stored.run.version
        assert stored.rechecked().check == stored.result.check
        assert upgraded.client.get(f"/api/v1/runs/{stored.run.id}/report?format=markdown").is_success
        for key, verdict in stored.result.verdicts.items():
            assert [rule.cause for rule in stored.explain(key).rules if rule.outcome == "yes"] == verdict.causes


def test_the_runbooks_keep_their_hashes_defaults_and_plans(upgraded):
    releases, files = upgraded.services.releases, compiled_files()
    for name, compiled in files.items():
        stored = releases.live("drop@on-call") if name.endswith(".txt") else releases.load(compiled.runbook.version)
        assert stored.plan == compiled.plan
        assert name.endswith(".txt") or packed(stored) == packed(compiled)
    assert [each.problems for each in run_examples(files["drop.md"]).tests] == [[], []]


@only("0.1.0")
def test_the_work_goes_on_where_it_stopped(upgraded, monkeypatch):
    def causes(result):
        return {key: verdict["causes"] for key, verdict in result["verdicts"].items()}

    def ask(thread, question):
        path = f"threads/{upgraded.frozen['threads'][thread]}/turns"
        return upgraded.call("POST", path, question=question, now="2026-03-01T08:10:00Z")

    (due,) = upgraded.services.scheduler.schedules.fire(datetime(2026, 3, 1, 8, 21, tzinfo=UTC))
    window = {"start": "2026-03-01T08:00:00Z", "end": "2026-03-01T08:10:00Z"}
    approved = [upgraded.call("POST", "runs", runbook=name, **window)["id"] for name in ("prose", "busy")]
    upgraded.work()
    queued, slot, prose, busy = (
        upgraded.call("GET", f"runs/{run}")["result"] for run in (upgraded.frozen["queued"], due.id, *approved)
    )
    assert causes(queued) == causes(slot) == VERDICTS
    assert (prose["draft"], causes(prose)["fj-2"]) == (False, ["Carrier fault"])
    assert (busy["draft"], causes(busy)["fj-2"]) == (False, ["Overload"])

    assert causes(ask("diagnosis", "only 电信")["result"]) == {"fj-2": VERDICTS["fj-2"]}
    assert "| 250 |" in " ".join(ask("tally", "what about the last 5 minutes?")["answer"].split())
    with ScriptedModel("It is on.") as model:
        for name, value in model.env.items():
            monkeypatch.setenv(name, value)
        assert ask("approval", "approve")["kind"] == "action"
    assert "5m" in [each["every"] for each in upgraded.call("GET", "schedules")["items"]]


@only("0.1.0")
def test_an_alert_that_is_still_firing_is_looked_at_again(upgraded):
    firing = [row for row in upgraded.rows["alerts"] if not row["resolved_at"]]
    now = max(row["last_seen"] for row in firing).replace(tzinfo=UTC)
    started = upgraded.services.scheduler.alerts.look_again(now)
    assert ["fj-1"] in [upgraded.services.store.runs.find(run).request.alerted.keys for run in started]


@only("0.2.0")
def test_incidents_reports_and_schedules_go_on(upgraded):
    (due,) = upgraded.services.scheduler.schedules.fire(datetime(2026, 3, 1, 8, 21, tzinfo=UTC))
    upgraded.work()
    for run in (upgraded.frozen["queued"], due.id):
        verdicts = upgraded.call("GET", f"runs/{run}")["result"]["verdicts"]
        assert {key: verdict["causes"] for key, verdict in verdicts.items()} == VERDICTS
        assert verdicts["gd-2"]["correction"]["causes"] == ["Fibre cut"]

    (loss,) = upgraded.call("GET", "incidents?cause=Packet loss")["items"]
    assert loss["id"] in {row["id"] for row in upgraded.rows["incidents"]}
    assert (loss["run"], loss["culprit"], len(loss["merged"])) == (due.id, {"province": "福建"}, 1)
    assert "The carrier is on it." in str(loss["notes"])
    (report,) = upgraded.rows["reports"]
    assert "Packet loss" in upgraded.client.get(f"/api/v1/reports/{report['id']}?format=html").text

    upgraded.services.scheduler.chores.do("poll", datetime(2026, 3, 1, 8, 21, tzinfo=UTC))
    (alert,) = upgraded.call("GET", "alerts")["items"]
    assert alert["runs"] == {row["runbook"]: row["run_id"] for row in upgraded.rows["alert_runs"]}


@only("0.1.0")
def test_the_prompt_override_and_the_skill_still_load(release, monkeypatch):
    prompt = Prompts().render("prose_tag", tags=[Tag(name="丢包", description="Lossy.")], text="drops")
    assert prompt.version.startswith("7+override.")
    assert prompt.text == 'Choose among ["丢包"], or say "none".\n\n丢包 means: Lossy.\nWhich is “drops”?'
    monkeypatch.setenv("WHYSET_SKILL_SCRIPTS", "port-headroom")
    skills = Skills(AssistantSettings.load())
    skill = skills.named("port-headroom")
    assert (skills.problems, skill.description) == ([], "How full the ports are. Use it for: headroom, saturation.")
    assert skill.read("references/ports.md") == "Each POP has one port of 100 Gbps.\n"
    assert anyio.run(skills.run, "port-headroom", "scripts/headroom.py", ["70", "100"]) == "30\n"


def test_an_addition_is_no_loss_and_a_change_is_one():
    frozen = {"a": [{"b": 1}], "c": "x"}
    assert list(losses(frozen, {"a": [{"b": 1, "new": 2}], "c": "x", "more": 3})) == []
    assert list(losses(frozen, {"a": [{"renamed": 1}], "c": "y"})) == [".a[0].b is gone", ".c was 'x', and is 'y'"]
