"""Availability, burn rate and the share of an error budget that a window used."""

import argparse
import json

parser = argparse.ArgumentParser(prog="budget.py", description=__doc__)
for name in ("target_percent", "failed", "total", "window_minutes"):
    parser.add_argument(name, type=float)
parser.add_argument("period_days", type=float, nargs="?", default=30)
given = parser.parse_args()
if not (0 < given.target_percent < 100 and 0 <= given.failed <= given.total):
    parser.error("the target must be between 0 and 100, and failed between 0 and total")
if min(given.total, given.window_minutes, given.period_days) <= 0:
    parser.error("total, the window and the period must be above 0")

failing = given.failed / given.total
burn_rate = failing / (1 - given.target_percent / 100)
figures = {
    "availability_percent": 100 * (1 - failing),
    "burn_rate": burn_rate,
    "budget_used_percent": 100 * burn_rate * given.window_minutes / (given.period_days * 1440),
}
print(json.dumps({name: round(value, 4) for name, value in figures.items()}))
