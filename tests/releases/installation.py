"""A release's files and state, set up as a user's installation, and what today's code makes of them."""

import json
import shutil
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from starlette.testclient import TestClient

from tests.support.telemetry import services_on
from whyset.api.app import create_app
from whyset.planner.verdicts import check_facts
from whyset.rules.facts import Fact
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import read_runbook

ENVIRONMENT = {"WHYSET_RUNBOOKS": "runbooks", "WHYSET_PROMPTS": "prompts", "WHYSET_SKILLS": "skills"}
LISTS = ("runbooks", "runs", "audit", "schedules", "alerts", "destinations", "deliveries", "keys", "tokens", "threads")
# These follow the clock.
_PASSING = {"next_times", "health", "used_at", "silenced"}


class Installation:
    """It has no beat and sends nothing, so nothing happens unless it is asked for."""

    def __init__(self, services, scheduler, client):
        self.services, self.scheduler, self.client = services, scheduler, client
        self.work = scheduler.worker().work

    def sign_in(self, token):
        self.client.headers["Authorization"] = f"Bearer {token}"

    def call(self, method, path, **body):
        reply = self.client.request(method, f"/api/v1/{path}", json=None if method == "GET" else body)
        assert reply.is_success, f"{method} {path}: {reply.text}"
        return reply.json()

    def read(self, path):
        return without_passing(self.call("GET", path))


def load_telemetry(client, release):
    """Under the same name each time, since a thread remembers the table of its tally."""
    database = f"release_{release.name.replace('.', '_')}"
    client.command(f"DROP DATABASE IF EXISTS {database} SYNC")
    client.command(f"CREATE DATABASE {database}")
    for statement in (release / "files/telemetry.sql").read_text(encoding="utf-8").split(";"):
        client.command(statement.replace("TABLE ", f"TABLE {database}.").replace("FROM pops", f"FROM {database}.pops"))
    return database


def copy_files(release):
    shutil.copytree(release / "files", Path.cwd(), dirs_exist_ok=True)


@contextmanager
def installed(chdb_path, database):
    with services_on(chdb_path, database) as services:
        scheduler = services.scheduler
        with TestClient(create_app(services)) as client:
            yield Installation(services, scheduler, client)


def compiled_files():
    """Those in notation, in the working folder, and the operator's prompt in place of the rules of `drop`."""
    paths = sorted(path for path in Path("runbooks").glob("*.md") if path.stem not in ("catalogue", "prose"))
    runbooks = {path.name: read_runbook(path) for path in paths}
    runbooks["operator-prompt.txt"] = runbooks["drop.md"].with_rules(Path("operator-prompt.txt").read_text("utf-8"))
    return {name: compile_runbook(runbook) for name, runbook in runbooks.items()}


def meaning_of(compiled):
    """Its hash, every setting with the defaults, and its verdicts on made-up facts."""
    verdicts = check_facts(compiled, _made_up_facts(compiled.plan)).verdicts
    return {
        "version": compiled.runbook.version,
        "runbook": compiled.runbook.model_dump(mode="json", exclude={"rules", "notes", "field_lines"}),
        "verdicts": {
            key: json.dumps([*each.causes, each.unexplained], ensure_ascii=False) for key, each in verdicts.items()
        },
    }


def _made_up_facts(plan):
    def pick(choices, *about):
        return choices[sha256(" ".join(about).encode()).digest()[0] % len(choices)]

    keys = [f"k{number:02}" for number in range(64)]
    details = ("outbound", "inbound", "inbound outbound", "")
    rows = {
        tag: {key: pick(details, key, tag) for key in keys if tag == plan.main or pick((True, False), tag, key)}
        for tag in plan.tags
    }
    rows |= {name: {key: pick(("移动", "电信", "联通"), name, key) for key in keys} for name in plan.dimensions}
    return {name: Fact("fetched", each) for name, each in rows.items()}


def without_passing(value):
    if isinstance(value, dict):
        return {name: without_passing(each) for name, each in value.items() if name not in _PASSING}
    return [without_passing(each) for each in value] if isinstance(value, list) else value
