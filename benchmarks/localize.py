"""False alarms, cross-validation and scaling of `localize`: python benchmarks/localize.py [FOLDER OF LABELLED CASES]"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from whyset.localize import method, noise
from whyset.localize.files import read_file
from whyset.localize.measure import Measure
from whyset.localize.table import Labels, Table

TOTAL = Measure("real", "predict")
MEASURES = {
    "video-stalls": Measure(numerator="value", denominator="cnt", time="min"),
    "injected": TOTAL,
    "synthetic": TOTAL,
}
VARIANTS = [
    (module, name, value)
    for module, name, values in (
        (method, "MARGIN", (method.MARGIN, 3, 8)),
        (noise, "UNEVENNESS", (0.2, 0.4)),
        (noise, "SPARED", (0.01, 0.1)),
        (method, "HOLDS", (0.9, 1)),
        (method, "WANDERS", (1, 3)),
    )
    for value in values
]
Case = tuple[Table, list[dict[str, str]]]


def rows_of(table: Table, kept: np.ndarray) -> Table:
    dimensions = {name: replace(labels, codes=labels.codes[kept]) for name, labels in table.dimensions.items()}
    periods = None
    if table.periods:
        codes = table.periods.codes[kept]
        periods = Labels(table.periods.values[: codes.max() + 1], codes)
    return Table(table.measure, dimensions, {name: each[kept] for name, each in table.amounts.items()}, periods)


def without_the_anomaly(cases: list[Case], calm_only: bool) -> Iterator[Table]:
    """Each earlier minute that has four before it. Where there are no minutes, the rows outside every true cause."""
    for table, causes in cases:
        if table.periods:
            events, trials = (np.bincount(table.periods.codes, each) for each in table.amounts.values())
            rates = events / trials
            for minute in range(4, len(rates) - 1):
                if not calm_only or abs(rates[minute] / np.median(rates[:minute]) - 1) < 0.15:
                    yield rows_of(table, table.periods.codes <= minute)
        else:
            labels = {name: np.array(each.values)[each.codes] for name, each in table.dimensions.items()}
            inside = [np.all([labels[name] == value for name, value in each.items()], axis=0) for each in causes]
            yield rows_of(table, ~np.any(inside, axis=0))


def false_alarms(tables: Iterator[Table]) -> str:
    alarms = [bool(method.localize(table).causes) for table in tables]
    return f"{sum(alarms)} of {len(alarms)}"


def tallies(cases: list[Case]) -> list[tuple[int, int]]:
    """The top and the bottom of F1, for each case."""
    found = [(method.localize(table).causes, truth) for table, truth in cases]
    return [(2 * sum(each in truth for each in causes), len(causes) + len(truth)) for causes, truth in found]


def f1(counts: np.ndarray) -> np.ndarray:
    return counts[..., 0].sum(axis=-1) / counts[..., 1].sum(axis=-1)


def cross_validate(folders: dict[str, list[Case]]) -> dict[str, object]:
    """Five folds, twenty times: the variant with the best mean F1 on four is scored on the fifth."""
    runs = []
    for variant in VARIANTS:
        with patch.object(*variant):
            runs.append([tallies(cases) for cases in folders.values()])
    counts = [np.array(each) for each in zip(*runs, strict=True)]
    random = np.random.default_rng(0)
    held_out = np.zeros((len(folders), 2))
    for _ in range(20):
        folds = [random.permutation(each.shape[1]) % 5 for each in counts]
        for fold in range(5):
            best = np.argmax(sum(f1(each[:, own != fold]) for each, own in zip(counts, folds, strict=True)))
            held_out += [each[best, own == fold].sum(axis=0) for each, own in zip(counts, folds, strict=True)]
    return {
        name: {
            "f1": f1(each[0]).round(3),
            "held out": round(top / bottom, 3),
            "worst and best variant": np.quantile(f1(each), [0, 1]).round(3).tolist(),
            "90% bootstrap": np.quantile(f1(random.choice(each[0], (2000, each.shape[1]))), [0.05, 0.95])
            .round(2)
            .tolist(),
        }
        for name, each, (top, bottom) in zip(folders, counts, held_out, strict=True)
    }


def scaling(rows: int) -> dict[str, float]:
    """The whole command, on six dimensions with two causes."""
    random = np.random.default_rng(rows)
    codes = random.integers(0, [[8], [30], [12], [20], [6], [40]], (6, rows))
    expected = random.lognormal(4, 1, rows)
    is_hit = (codes[0] == 1) | ((codes[1] == 2) & (codes[2] == 3))
    actual = expected * random.lognormal(0, 0.1, rows) * np.where(is_hit, 0.4, 1)
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        table, header = np.c_[codes.T, actual, expected], "a,b,c,d,e,f,real,predict"
        np.savetxt(file.name, table, "%g", ",", header=header, comments="")
        options = ["--actual", "real", "--expected", "predict", "--json"]
        with subprocess.Popen([sys.executable, "-m", "whyset", "localize", file.name, *options], stdout=-1) as child:
            causes = json.load(child.stdout)["causes"]
            usage = os.wait4(child.pid, 0)[2]
    assert causes == [{"a": "1"}, {"b": "2", "c": "3"}], causes
    return {"cpu seconds": round(usage.ru_utime + usage.ru_stime, 2), "peak MB": usage.ru_maxrss // 1024}


def main() -> None:
    for rows in (50_000, 150_000, 500_000):
        print(rows, "rows:", scaling(rows), flush=True)
    if len(sys.argv) > 1:
        folders = {}
        for name, measure in MEASURES.items():
            folder = Path(sys.argv[1], name)
            labels = json.loads((folder / "labels.json").read_text(encoding="utf-8"))
            folders[name] = [(read_file(folder / file, measure), causes) for file, causes in labels.items()]
            print(name, "false alarms:", false_alarms(without_the_anomaly(folders[name], calm_only=True)), flush=True)
        print("all earlier minutes:", false_alarms(without_the_anomaly(folders["video-stalls"], calm_only=False)))
        print(json.dumps(cross_validate(folders)))


if __name__ == "__main__":
    main()
