"""The runbook `drop` on real chDB, and a way to ask about it."""

from contextlib import ExitStack

import anyio
import pytest

from tests.support.scripted_model import ScriptedModel
from tests.support.telemetry import END, parts_of, runbook_text
from whyset.assistant.conversation import Conversation


@pytest.fixture
def runbooks(tmp_path):
    folder = tmp_path / "runbooks"
    folder.mkdir()
    text = runbook_text(front="description: Why a POP's traffic fell. 节点带宽突降的根因。")
    (folder / "drop.md").write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def threads(services):
    return services.store.threads


@pytest.fixture
def ask(runbooks, services, threads):
    """All questions of a test are in one thread."""

    def ask(question, images=(), **options):
        conversation = Conversation(*parts_of(services), threads.labelled("test", "only"), now=END, **options)
        return anyio.run(conversation.ask, question, images).reply

    return ask


@pytest.fixture
def model(monkeypatch):
    with ExitStack() as stack:

        def serve(*replies, **options):
            server = stack.enter_context(ScriptedModel(*replies, **options))
            for name, value in server.env.items():
                monkeypatch.setenv(name, value)
            return server

        yield serve
