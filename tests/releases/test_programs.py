"""Programs written from a release's user docs still work. Change one only with an upgrade step in CHANGELOG.md."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.releases.installation import copy_files

PROGRAMS = sorted(Path(__file__).parent.glob("*/programs/*.py"))
LOAD = """
import chdb.session
with chdb.session.Session("data") as session:
    session.query("CREATE DATABASE cdn; USE cdn")
    session.query(open("telemetry.sql", encoding="utf-8").read().replace("= Memory", "= Log"))
"""


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: f"{path.parents[1].name}-{path.stem}")
def test_a_program_that_follows_the_docs_works(program):
    copy_files(program.parents[1])
    subprocess.run([sys.executable, "-c", LOAD], check=True)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    settings = os.environ | {"PATH": path, "CHDB_DATA_PATH": "data", "CLICKHOUSE_DATABASE": "cdn"}
    done = subprocess.run([sys.executable, program], env=settings, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
