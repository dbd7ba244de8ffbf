from contextlib import AsyncExitStack

import pytest

from tests.support.scripted_model import ScriptedModel
from whyset.llm.client import ModelClient
from whyset.prompts import Prompt


@pytest.fixture
def prompt():
    return Prompt("why", "7", ({"role": "system", "content": "Be brief."}, {"role": "user", "content": "Why?"}))


@pytest.fixture
async def scripted():
    """`model, server = await scripted(*replies, **settings)`"""
    async with AsyncExitStack() as stack:

        async def start(*replies, refuse=None, **settings):
            server = stack.enter_context(ScriptedModel(*replies, refuse=refuse))
            return await stack.enter_async_context(ModelClient(server.settings(**settings))), server

        yield start
