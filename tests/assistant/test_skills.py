import json
import re

import anyio
import pytest

from tests.support.scripted_model import calls
from whyset.assistant.skills import Skills
from whyset.common.errors import InputError, NotFoundError, WhysetError
from whyset.common.settings import AssistantSettings


@pytest.fixture
def install(tmp_path):
    def install(script="", front="name: mine\ndescription: Use when: asked about peering."):
        folder = tmp_path / "home" / "skills" / "mine"
        (folder / "scripts").mkdir(parents=True)
        (folder / "SKILL.md").write_bytes(f"\ufeff---\n{front}\n---\nRead notes.md.".replace("\n", "\r\n").encode())
        (folder / "notes.md").write_text("Peers are in the wiki.")
        (folder / "scripts" / "do.py").write_text(script)
        return folder

    return install


def skills(**settings):
    return Skills(AssistantSettings(**settings))


def test_a_new_skill_is_listed_with_no_restart_and_loaded_only_on_demand(ask, model, install):
    loads = calls(("load_skill", {"name": "mine"}), ("load_skill", {"name": "mine", "file": "notes.md"}))
    server = model("No idea.", loads, "In the wiki.")
    ask("who are our top peers?")
    install()
    ask("who are our top peers?")
    before, listed, loaded = map(json.dumps, server.requests)
    assert ("mine: Use when: asked" in before, "mine: Use when: asked" in listed) == (False, True)
    assert ("Read notes.md" in listed, "run_skill_script" in listed) == (False, False)
    assert all(each in loaded for each in ("Read notes.md", "scripts/do.py", "Peers are in the wiki"))


def test_a_skill_with_no_description_is_skipped_with_a_reason(install):
    install(front="name: mine")
    found = skills()
    assert sorted(found.all) == ["compare-with-baseline", "error-budget"]
    assert found.problems == ["mine is skipped: it needs a description."]


@pytest.mark.parametrize(
    "front",
    [
        "name: mine\ncompatibility: Requires: python 3\ndescription: Use when: asked about peering.",
        "name: mine\ndescription: Use when:\n  asked about peering.\nmetadata:\n  team: network",
        "name: mine\ndescription: Use\n  when: asked about peering.",
        'name: mine\ndescription: "Use when: asked about peering."',
        "name: mine\ndescription: |\n  Use when: asked\n  about peering.",
    ],
)
def test_a_colon_in_the_front_matter_needs_no_quotes(install, front):
    install(front=front)
    assert skills().named("mine").description == "Use when: asked about peering."


def test_only_files_inside_the_skill_can_be_read(install, tmp_path):
    (outside := tmp_path / "outside.txt").write_text("private")
    (install() / "link.md").symlink_to(outside)
    for name in ("../../../outside.txt", str(outside), "link.md", "\0"):
        with pytest.raises(NotFoundError):
            skills().named("mine").read(name)


def test_a_script_runs_only_where_allowed_with_no_shell_and_no_secrets(install, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "secret")
    install("import os, sys; print(sys.argv[1:], 'LLM_API_KEY' in os.environ)")
    with pytest.raises(InputError, match="WHYSET_SKILL_SCRIPTS"):
        anyio.run(skills(skill_scripts="other").run, "mine", "scripts/do.py", [])
    allowed = skills(skill_scripts="other, mine")
    assert anyio.run(allowed.run, "mine", "scripts/do.py", ["$HOME; echo"]) == "['$HOME; echo'] False\n"
    with pytest.raises(InputError, match="scripts folder"):
        anyio.run(allowed.run, "mine", "notes.md", [])


@pytest.mark.parametrize(
    ("script", "seconds", "message"),
    [
        ("import signal; signal.pause()", 0.2, "after 0.2 s"),
        ("while True: print('x' * 999)", 30, "wrote over"),
        ("raise SystemExit('no data')", 30, "exited with 1: no data"),
    ],
)
def test_a_script_that_hangs_floods_or_fails_is_stopped_and_named(install, script, seconds, message):
    install(script)
    with pytest.raises(WhysetError, match=message):
        anyio.run(skills(skill_scripts="mine", skill_seconds=seconds).run, "mine", "scripts/do.py", [])


def test_the_error_budget_script_does_its_sums():
    run = skills(skill_scripts="error-budget").run
    output = anyio.run(run, "error-budget", "scripts/budget.py", ["99.9", "1200", "400000", "432"])
    assert json.loads(output) == {"availability_percent": 99.7, "burn_rate": 3, "budget_used_percent": 3}


def test_the_baseline_queries_find_the_key_that_changed(services):
    table = (
        "(SELECT 'k' || toString(number % 2) AS k, toDateTime('2026-03-04 08:00:00', 'UTC') - 86400 * intDiv(number, 2)"
    )
    table += " AS t, if(number = 1, 40, 10) AS v, 100 AS n FROM numbers(8))"
    start = "toDateTime('2026-03-04 08:00:00', 'UTC')"
    words = {"TABLE": table, "TS": "t", "KEY": "k", "METRIC": "v", "PART": "v", "WHOLE": "n"}
    words |= {"START": start, "END": f"{start} + 60"}
    text = skills().named("compare-with-baseline").read("references/queries.md")
    queries = [
        re.sub(r"\w+", lambda word: words.get(word[0], word[0]), sql) for sql in re.findall(r"(?s)```sql(.*?)```", text)
    ]
    level, rate = (anyio.run(services.source.query, sql, {}).rows[0] for sql in queries)
    assert (level, rate) == (["k1", 40, 10, 30, 3], ["k1", 0.4, 0.1, pytest.approx(30), 3])
