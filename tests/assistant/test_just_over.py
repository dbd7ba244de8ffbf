"""The limits on open questions and skills, at their defaults: taken at the limit, and stopped one past it."""

from itertools import count

import anyio
import pytest

from tests.support.scripted_model import calls
from whyset.assistant.skills import MAX_FILE_BYTES, MAX_OUTPUT_BYTES, Skills
from whyset.common.errors import WhysetError
from whyset.common.settings import AssistantSettings

QUESTION = "which POP had the worst cpu today?"
FRONT = "---\nname: mine\ndescription: Mine.\n---\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine" / "scripts").mkdir(parents=True)
    (tmp_path / "mine" / "SKILL.md").write_text(FRONT)
    return tmp_path / "mine"


def skills(folder):
    return Skills(AssistantSettings(skills=folder.parent, skill_scripts="mine"))


def test_a_skills_files_are_read_up_to_their_limit(folder):
    for name in ("SKILL.md", "notes.md"):
        (folder / name).write_text(FRONT.ljust(MAX_FILE_BYTES, "x"))
    skill = skills(folder).named("mine")
    assert len(skill.read("notes.md")) == MAX_FILE_BYTES
    for name in ("SKILL.md", "notes.md"):
        (folder / name).write_text(FRONT.ljust(MAX_FILE_BYTES + 1, "x"))
    with pytest.raises(WhysetError, match=f"{MAX_FILE_BYTES:,}"):
        skill.read("notes.md")
    (problem,) = skills(folder).problems
    assert f"{MAX_FILE_BYTES:,}" in problem


def test_a_script_may_write_up_to_its_limit(folder):
    (folder / "scripts" / "do.py").write_text("import sys; print('x' * int(sys.argv[1]), end='')")
    run = skills(folder).run
    assert len(anyio.run(run, "mine", "scripts/do.py", [str(MAX_OUTPUT_BYTES)])) == MAX_OUTPUT_BYTES
    with pytest.raises(WhysetError, match=f"{MAX_OUTPUT_BYTES:,}"):
        anyio.run(run, "mine", "scripts/do.py", [str(MAX_OUTPUT_BYTES + 1)])


def test_an_open_question_gets_no_reply_past_its_steps(ask, model):
    numbers = count(1)
    server = model(lambda _: calls(("run_query", {"query": f"SELECT '{'x' * next(numbers)}'"})))
    reply = ask(QUESTION)
    assert (reply.kind, len(server.requests)) == ("failed", AssistantSettings().ask_steps)


def test_the_fourth_repeat_of_a_call_ends_the_question_and_keeps_its_sql(ask, model):
    server = model(lambda _: calls(("run_query", {"query": "SELECT 1"})))
    reply = ask(QUESTION)
    assert (reply.kind, len(server.requests)) == ("failed", 4)
    assert all(each in reply.answer for each in ("repeated", "SELECT 1"))
