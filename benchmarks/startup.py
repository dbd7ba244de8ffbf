"""Start-up of the light commands, against a bare interpreter, with what they import: python benchmarks/startup.py"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from whyset import Whyset
from whyset.demo.service import Demo

ROUNDS = 9


def seconds(arguments: list[str]) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, *arguments], capture_output=True, check=True)
    return time.perf_counter() - began


def costliest_imports(arguments: list[str]) -> dict[str, int]:
    """Milliseconds by top-level package."""
    profile = subprocess.run(
        [sys.executable, "-X", "importtime", *arguments], capture_output=True, text=True, check=True
    )
    microseconds: Counter[str] = Counter()
    for own, package in re.findall(r"import time: +(\d+) \|.*\| +(\w+)", profile.stderr):
        microseconds[package] += int(own)
    return {package: total // 1000 for package, total in microseconds.most_common(6)}


def main() -> None:
    runbook = str(Demo().runbooks / "pop-bandwidth-drop.md")
    with tempfile.TemporaryDirectory() as folder:
        facts = Path(folder) / "facts.json"
        facts.write_text(json.dumps({tag: {"a": ""} for tag in Whyset().plan(runbook).tags}))
        commands = {
            "python": ["-c", "pass"],
            "--help": ["-m", "whyset", "--help"],
            "plan": ["-m", "whyset", "plan", runbook],
            "check": ["-m", "whyset", "check", runbook, "--facts", str(facts)],
        }
        rounds = [{name: seconds(arguments) for name, arguments in commands.items()} for _ in range(ROUNDS)]
        medians = {name: statistics.median(each[name] for each in rounds) for name in commands}
        for name, arguments in commands.items():
            figures = {"seconds": round(medians[name], 3), "ratio": round(medians[name] / medians["python"], 1)}
            print(json.dumps({"command": name, **figures, "imports_ms": costliest_imports(arguments)}))


if __name__ == "__main__":
    main()
