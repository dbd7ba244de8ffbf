"""Runs the `whyset` command, in this process for speed or in its own."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest

from whyset.cli.app import main


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def whyset(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return Ran(exit.value.code, *capsys.readouterr())

    return run


def spawn(*arguments, python=(), **settings):
    command = [sys.executable, *python, "-m", "whyset", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | settings, check=False)
    return Ran(done.returncode, done.stdout, done.stderr)
