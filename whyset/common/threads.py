"""For blocking code that must await something, and may itself be called from an event loop."""

from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import anyio

Value = TypeVar("Value")


def run_apart(work: Callable[[], Awaitable[Value]]) -> Value:
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(lambda: anyio.run(work)).result()
