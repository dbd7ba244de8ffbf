from contextlib import ExitStack

import pytest

from tests.support.chat_mocks import ChatMock
from tests.support.notifying import Clock, Desk
from whyset.bootstrap import Services


@pytest.fixture
def desk(request, monkeypatch):
    if getattr(request, "param", "sqlite") == "postgres":
        monkeypatch.setenv("WHYSET_DATABASE_URL", request.getfixturevalue("postgres_url"))
    monkeypatch.setenv("WHYSET_PUBLIC_URL", "https://whyset.example/")
    with Services() as services:
        yield Desk(services)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def chat(clock):
    with ExitStack() as opened:
        yield lambda kind: opened.enter_context(ChatMock(kind, clock.seconds))
