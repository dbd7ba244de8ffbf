"""What a release made public still works. Add beside it; never edit a released snapshot to make this pass."""

import json
import re
from pathlib import Path
from typing import Literal

import pytest
from pydantic import create_model

from tests.releases.surface import entries, take

SNAPSHOTS = sorted(Path(__file__).parent.glob("*/surface/*.json"))


def breaches(released, present):
    for subject, before in released.items():
        if (now := present.get(subject)) is None:
            yield f"{subject} is gone"
            continue
        for entry, words in before.items():
            if entry not in now:
                yield f"{subject}: {entry} is gone"
            elif not still_holds(entry, set(words.split(", ")), set(now[entry].split(", "))):
                yield f"{subject}: {entry} was [{words}], and is [{now[entry]}]"
        for entry in now.keys() - before.keys():
            parent = re.sub(r"\.[^.]*$", "", entry)
            if "required" in now[entry].split(", ") and (parent == entry or parent in before):
                yield f"{subject}: {entry} is new, and required"


def still_holds(entry, before, now):
    """An input may take more than it did. An output may have more values, but no new type, such as null."""
    if "required" in now - before:
        return False
    values_before, values_now = ({word for word in words if word.startswith("=")} for words in (before, now))
    kinds_before, kinds_now = before - values_before - {"required"}, now - values_now
    if values_now and not values_before <= values_now:
        return False
    if entry.startswith("out "):
        return kinds_now <= kinds_before or "any" in kinds_before
    return (kinds_before <= kinds_now or "any" in kinds_now) and bool(values_before or not values_now)


def test_nothing_released_is_removed_renamed_or_newly_required():
    present = take()
    assert {file.stem for file in SNAPSHOTS} == present.keys()
    found = [
        f"{file.parents[1].name}, {file.stem}: {breach}"
        for file in SNAPSHOTS
        for breach in breaches(json.loads(file.read_text(encoding="utf-8")), present[file.stem])
    ]
    assert not found, "\n".join(found)


FIELDS = {"name": (str, ...), "limit": (int, 5), "kind": (Literal["a", "b"], "a")}


@pytest.mark.parametrize(
    ("change", "broken"),
    [
        ({}, []),
        ({"more": (int, 0)}, []),
        ({"more": (create_model("More", needed=(int, ...)) | None, None)}, []),
        ({"kind": (Literal["a", "b", "c"], "a")}, []),
        ({"name": (str, "")}, []),
        ({"more": (int, ...)}, ["in"]),
        ({"limit": (int, ...)}, ["in"]),
        ({"name": (Literal["x"], ...)}, ["in"]),
        ({"limit": (int | None, 5)}, ["out"]),
        ({"limit": (str, "5")}, ["in", "out"]),
        ({"kind": (Literal["a", "c"], "a")}, ["in", "out"]),
        ({"limit": None, "count": (int, 5)}, ["in", "out"]),
    ],
)
def test_an_addition_passes_and_a_breach_is_found(change, broken):
    def surface(side, fields):
        schema = create_model("Body", **{name: field for name, field in fields.items() if field}).model_json_schema()
        return {"POST /": entries(f"{side} body", schema, schema)}

    def is_broken(side):
        return any(breaches(surface(side, FIELDS), surface(side, FIELDS | change)))

    assert list(filter(is_broken, ("in", "out"))) == broken


def test_a_subject_may_come_but_not_go():
    assert list(breaches({"old": {}}, {"new": {"in x": "required"}})) == ["old is gone"]
