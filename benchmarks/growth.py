"""How evaluating and checking each form grows when its rows grow ten times: python benchmarks/growth.py"""

import json
import statistics
import time
from collections.abc import Callable
from random import Random

from whyset.planner.verdicts import conclude
from whyset.rules.facts import Fact, Record
from whyset.rules.terms import Kind
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook

ROUNDS = 3
FIELDS: dict[str, Kind] = {"pct": "number", "at": "time"}
RUNBOOK = """---
name: growth
key: pop
dimensions: SELECT pop, isp FROM pops
relations: {parent: "SELECT pop, parent FROM pops"}
---
## Tags
### Main
### Loss
### Change
### Rare
## Rules
"""


def network(size: int, rows: int = 1, is_a_chain: bool = False) -> dict[str, Fact]:
    """Every key alerts. Its rows are spread over so long a time that few pairs are close."""
    random, keys = Random(size), [f"pop-{number}" for number in range(size)]

    def tag() -> Fact:
        records: dict[str, list[Record]] = {
            key: [[random.randrange(1000) / 100, random.randrange(1, 10**9)] for _ in range(rows)] for key in keys
        }
        return Fact("fetched", dict.fromkeys(keys, ""), fields=FIELDS, records=records)

    parents = {key: keys[number - 1 if is_a_chain else number // 20] for number, key in enumerate(keys) if number}
    return {
        "Main": tag(),
        "Loss": tag(),
        "Change": tag(),
        "Rare": Fact("fetched", {keys[0]: ""}),
        "isp": Fact("fetched", {key: str(number % 5) for number, key in enumerate(keys)}, is_whole=True),
        "parent": Fact("fetched", parents, is_whole=True),
    }


SOON = "Change.at within 15m before Main.at"
CASES: dict[str, tuple[str, Callable[[int], dict[str, Fact]], int]] = {
    "fields, keys": ("Loss.pct > 2 * Main.pct and Loss.pct < 9", network, 3_000),
    "aggregates, rows a key": ("avg(Loss.pct) > 5 and count(Loss) > 1", lambda rows: network(1_000, rows), 10),
    "at least 2 of, keys": ("at least 2 of (Rare, Loss.pct > 5, Change.pct > 5)", network, 3_000),
    "shares, keys": ("share of (Loss.pct > 5) by isp > 50%", network, 3_000),
    "parents, keys": ("parent ∈ (Loss.pct > 5)", network, 3_000),
    "any distance, links of a chain": ("parent+ ∈ Rare", lambda size: network(size, is_a_chain=True), 1_000),
    "time order, keys": (SOON, network, 3_000),
    "time order, rows a key": (SOON, lambda rows: network(500, rows), 10),
}


def main() -> None:
    for case, (test, facts_of, size) in CASES.items():
        compiled = compile_runbook(parse_runbook(f"{RUNBOOK}if {test} then Found\notherwise Manual"))
        facts = {each: facts_of(each) for each in (size, 10 * size)}
        seconds: dict[int, list[float]] = {each: [] for each in facts}
        for _ in range(ROUNDS):
            for each, given in facts.items():
                began = time.process_time()
                result = conclude(compiled, given)
                seconds[each].append(time.process_time() - began)
                assert (result.status, result.check.ok) == ("diagnosed", True)
                del result
        small, large = map(statistics.median, seconds.values())
        print(json.dumps({"case": case, "to": 10 * size, "seconds": round(large, 2), "ratio": round(large / small, 1)}))


if __name__ == "__main__":
    main()
