"""A release's files and state, set up as a user's installation."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from starlette.testclient import TestClient

from tests.support.telemetry import services_on
from whyset.api.app import create_app
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import read_runbook, with_prompt

ENVIRONMENT = {"WHYSET_RUNBOOKS": "runbooks", "WHYSET_PROMPTS": "prompts", "WHYSET_SKILLS": "skills"}


class Installation:
    """It has no beat and sends nothing, so nothing happens unless it is asked for."""

    def __init__(self, services, client):
        self.services, self.client = services, client
        self.work = services.scheduler.worker().work

    def sign_in(self, token):
        self.client.headers["Authorization"] = f"Bearer {token}"

    def call(self, method, path, **body):
        reply = self.client.request(method, f"/api/v1/{path}", json=None if method == "GET" else body)
        assert reply.is_success, f"{method} {path}: {reply.text}"
        return reply.json()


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
    with services_on(chdb_path, database) as services, TestClient(create_app(services)) as client:
        yield Installation(services, client)


def compiled_files():
    """Those in notation, in the working folder, and the operator's prompt in place of the rules of `drop`."""
    paths = sorted(path for path in Path("runbooks").glob("*.md") if path.stem not in ("catalogue", "prose"))
    runbooks = {path.name: read_runbook(path) for path in paths}
    runbooks["operator-prompt.txt"] = with_prompt(runbooks["drop.md"], Path("operator-prompt.txt").read_text("utf-8"))
    return {name: compile_runbook(runbook) for name, runbook in runbooks.items()}
