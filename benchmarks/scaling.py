"""Evaluating and checking 100,000 keys, against 0.1.0 and against 10,000: python benchmarks/scaling.py

0.1.0 is taken from git, and its own copy of this script is run. Both get its Chinese demo runbook and the same facts.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from whyset.planner.verdicts import conclude
from whyset.rules.facts import Fact
from whyset.rules.plan import Plan
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.library import Library

RELEASE = "551b116"
ROUNDS = 5


def random_facts(plan: Plan, size: int) -> dict[str, Fact]:
    """Every key alerts, and is in each other tag with a chance of one in five."""
    random = Random(size)
    keys = [f"pop-{number}" for number in range(size)]
    facts = {tag: Fact("fetched", {key: "x" for key in keys if random.random() < 0.2}) for tag in plan.tags}
    return facts | {plan.main: Fact("fetched", {key: random.choice(["出向", "出向 入向", ""]) for key in keys})}


def measure(runbooks: Path) -> dict[str, float]:
    compiled = compile_runbook(Library(runbooks).named("pop-bandwidth-drop"))
    facts = {size: random_facts(compiled.plan, size) for size in (10_000, 100_000)}
    seconds: dict[int, list[float]] = {size: [] for size in facts}
    for _ in range(ROUNDS):
        for size, given in facts.items():
            began = time.process_time()
            result = conclude(compiled, given)
            seconds[size].append(time.process_time() - began)
            assert result.check.ok
            del result
    small, large = map(statistics.median, seconds.values())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return {"10k_s": round(small, 3), "100k_s": round(large, 3), "ratio": round(large / small, 2), "peak_mib": peak}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=Path(__file__).parents[1])
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        released = json.loads(subprocess.check_output([sys.executable, "-m", "benchmarks.scaling"], cwd=folder))
        ours = measure(Path(folder) / "whyset/demo/runbooks")
    print(json.dumps({"0.1.0": released, "now": ours, "against_0.1.0": round(ours["100k_s"] / released["100k_s"], 3)}))


if __name__ == "__main__":
    main()
