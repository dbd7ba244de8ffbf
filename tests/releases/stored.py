"""Freezes what this release stores: `python -m tests.releases.stored`. It needs PostgreSQL's programs.

It takes `VERSION/files`, uses them through the service and the Python interface, and writes the rest beside them. A
scripted model writes the drafts, and a stand-in takes the messages. Never run it for a version that has been released.
"""

import getpass
import json
import os
import re
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import chdir, closing, contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

import clickhouse_connect

from tests.conftest import SETTING_PREFIXES
from tests.planner.prose.test_translator import answering
from tests.releases.installation import (
    ENVIRONMENT,
    LISTS,
    compiled_files,
    copy_files,
    installed,
    load_telemetry,
    meaning_of,
)
from tests.support.scripted_model import ScriptedModel, calls
from tests.support.services import PostgresServer, initdb_path
from whyset import Whyset
from whyset.notifications import delivery
from whyset.notifications.channels import Refusal
from whyset.scheduler.definitions import Definition

RELEASE = Path(__file__).resolve().parent / version("whyset")
WINDOW = {"start": "2026-03-01T08:00:00Z", "end": "2026-03-01T08:10:00Z"}
# Comments, and settings that differ from one version of PostgreSQL to the next.
_DUMP_NOISE = re.compile(
    r"^(--\n-- .*\n--\n+|\\(un)?restrict .*\n+|SET \w+ = .*;\n+|SELECT pg_catalog.set_config.*\n)", re.M
)


def at(minute):
    return datetime(2026, 3, 1, 8, minute, tzinfo=UTC)


@contextmanager
def model(*replies):
    with ScriptedModel(*replies) as server, patch.dict(os.environ, server.env):
        yield


def no_causes_and_a_summary(request):
    fields = request["response_format"]["json_schema"]["schema"]["properties"]
    return {name: [] if schema["type"] == "array" else "Carrier fault stands out." for name, schema in fields.items()}


def add_people(service):
    _, token = service.workspace.store.tokens.create("on-call", "admin", "setup")
    service.sign_in(token)
    service.call("POST", "tokens", name="wallboard", role="viewer", days=30)
    gone = service.call("POST", "tokens", name="former", role="operator")
    service.client.delete(f"/api/v1/tokens/{gone['id']}").raise_for_status()
    service.client.post("/signin", json={"token": token}).raise_for_status()
    service.client.cookies.clear()
    for kind, more in {
        "webhook": {"secret": "made-up-secret", "default": True, "every_run": True},
        "dingtalk": {"secret": "SECmade-up", "owners": ["Network"], "runbooks": ["drop"]},
        "feishu": {"secret": "made-up", "enabled": False},
        "wecom": {"enabled": False},
        "slack": {"enabled": False},
    }.items():
        service.call("POST", "destinations", name=kind, kind=kind, url=f"https://{kind}.example.test/made-up", **more)
    service.call(
        "POST", "silences", runbook="drop", keys=["gd-1"], causes=["Planned work"], duration="2h", note="CHG-1"
    )
    return token


def add_versions(service):
    call, text = service.call, Path("runbooks/drop.md").read_text(encoding="utf-8")
    edit = {"text": text.replace("window: 10m", "window: 20m"), "note": "A longer look."}
    call("PUT", "runbooks/drop", expected_version=call("GET", "runbooks/drop")["version"], **edit)
    call("POST", "runbooks/drop/rollback", note="Too slow.")
    call("PUT", "runbooks/drop/variant", rules=Path("operator-prompt.txt").read_text(encoding="utf-8"))
    call("POST", "runbooks/defaults/retire", note="Only an example.")
    with model(answering("Carrier fault", "A and not B")), Whyset() as whyset:
        call("POST", f"versions/{whyset.plan('prose').version}/approve", note="As meant.")
        refused = whyset.plan("prose", rules="POPs in Loss but not Rerouted are Carrier fault.")
        call("POST", f"versions/{refused.version}/reject", note="Not ours to say.")
        whyset.plan("prose", rules="POPs in Rerouted but not Loss are Carrier fault.")


def add_runs(service):
    def run(runbook, **asked):
        queued = service.call("POST", "runs", runbook=runbook, **(WINDOW | asked))
        service.work()
        return service.call("GET", f"runs/{queued['id']}")

    run("drop", start="2026-03-01T07:10:00Z", end="2026-03-01T07:20:00Z")
    run("drop", start="2026-03-01T10:00:00Z", end="2026-03-01T10:10:00Z")
    run("busy")
    with model({"column": "cpu"}):
        service.call("POST", f"versions/{run('busy')['result']['draft_version']}/approve")
    with model(no_causes_and_a_summary):
        run("prose", grouping="model", summary=True)
    service.call("POST", f"runs/{service.call('POST', 'runs', runbook='drop', **WINDOW)['id']}/cancel")

    # Two schedules of one window, so that their runs share queries. They were made in the data's time.
    for fields in (
        {"every": "10m", "name": "all"},
        {"cron": "10 16 1 3 *", "where": {"province": ["福建"]}, "exclude": {"pop": "fj-1"}, "window": "10m"},
    ):
        service.scheduler.schedules.create(Definition(runbook="drop", **fields), "on-call", at(5))
    first = next(each for each in service.scheduler.schedules.fire(at(11)) if not each.request.where)
    service.work()
    service.call("POST", f"runs/{first.id}/judgements", key="fj-1")
    service.call("POST", f"runs/{first.id}/judgements", key="gd-2", causes=["Power cut"], note="The site confirmed it.")
    service.call("POST", "acknowledgements", runbook="drop", keys=["fj-2"], note="Looking.")

    labels = {"alertname": "TrafficDrop", "severity": "page"}
    alerts = [{"labels": labels | {"pop": pop}, "startsAt": at(12).isoformat()} for pop in ("fj-1", "bj-1")]
    service.call("POST", "alerts", alerts=alerts)
    service.work()
    service.call("POST", "alerts", alerts=[alerts[1] | {"status": "resolved", "endsAt": at(14).isoformat()}])
    service.call("POST", "alerts", alerts=[{"labels": labels, "startsAt": "2026-03-01T10:00:00Z"}])
    service.work()
    with patch.object(delivery, "send", lambda letter, _: Refusal("Busy.") if letter.destination.owners else None):
        delivery.deliver_due(service.workspace)


def add_threads(service):
    def thread(*questions):
        made = service.call("POST", "threads")["id"]
        for question, kind in questions:
            reply = service.call("POST", f"threads/{made}/turns", question=question, now=WINDOW["end"])
            assert reply["kind"] == kind, reply
        return made

    threads = {
        "diagnosis": thread(("why did traffic drop in 福建?", "diagnosis")),
        "tally": thread(("which one POP had the most requests in the last 10 minutes?", "open")),
        "scenario": thread(
            ("why did traffic drop, excluding Maintenance?", "diagnosis"), ("only where cpu is above 50%", "diagnosis")
        ),
        "doubt": thread(("why did traffic drop in Atlantis?", "question")),
    }
    with model(calls(("save_schedule", {"runbook": "drop", "every": "5m"}))):
        threads["approval"] = thread(("run drop every 5 minutes", "approval"))
    return threads


def use(service):
    """Returns what a later release must read back."""
    token = add_people(service)
    add_versions(service)
    add_runs(service)
    threads = add_threads(service)
    queued = service.call("POST", "runs", runbook="drop", **WINDOW)["id"]
    service.workspace.store.heartbeats.mark("made-up", "worker")
    paths = [*LISTS, *(f"threads/{each}" for each in threads.values())]
    for run in service.read("runs")["items"]:
        if run["runbook"] == "prose" or (run["trigger"] == "schedule" and run["key_count"] > 1):
            paths += [f"runs/{run['id']}/judgements", f"runs/{run['id']}/explain?key=fj-2"]
    return {
        "token": token,
        "threads": threads,
        "queued": queued,
        "replies": {path: service.read(path) for path in paths},
    }


def dump(url):
    if url:
        program = Path(initdb_path()).with_name("pg_dump")
        options = ["--inserts", "--rows-per-insert=500", "--no-owner", "--no-privileges", "--encoding=UTF8"]
        return _DUMP_NOISE.sub("", subprocess.check_output([program, *options, url], encoding="utf-8")).strip() + "\n"
    with closing(sqlite3.connect("home/whyset.db")) as connection:
        return "\n".join(connection.iterdump()) + "\n"


def save(name, content, scratch):
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, indent=1) + "\n"
    for local in (scratch, str(RELEASE.parents[2]), str(Path.home()), socket.gethostname(), getpass.getuser()):
        assert not re.search(rf"(?<!\w){re.escape(local)}(?!\w)", text), f"{name} would hold {local}"
    (RELEASE / name).write_text(text, encoding="utf-8")


def main():
    for name in [name for name in os.environ if name.startswith(SETTING_PREFIXES)]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as scratch, PostgresServer() as postgres:
        data = f"{scratch}/data"
        with closing(clickhouse_connect.get_client(interface="chdb", path=data)) as admin:
            database = load_telemetry(admin, RELEASE)
            for kind, url in {"sqlite": None, "postgres": postgres.new_database()}.items():
                settings = ENVIRONMENT | {"WHYSET_HOME": "home"} | ({"WHYSET_DATABASE_URL": url} if url else {})
                with chdir(tempfile.mkdtemp(dir=scratch)), patch.dict(os.environ, settings):
                    copy_files(RELEASE)
                    with installed(data, database) as service:
                        save(f"{kind}.json", use(service), scratch)
                    save(f"{kind}.sql", dump(url), scratch)
                    save("files.json", {name: meaning_of(each) for name, each in compiled_files().items()}, scratch)


if __name__ == "__main__":
    main()
