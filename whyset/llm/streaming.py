"""Handing a reply's text to a listener as it comes."""

from collections.abc import Awaitable, Callable
from typing import TypeAlias

from whyset.llm.replies import Reply

OnText: TypeAlias = Callable[[str], Awaitable[None]]


class TextStream:
    def __init__(self, on_text: OnText | None) -> None:
        self._on_text = on_text
        self._shown = ""

    @property
    def started(self) -> bool:
        return bool(self._shown)

    async def show_part(self, reply: Reply, *, thinks_unopened: bool) -> None:
        if self._on_text is not None:
            await self.show(reply.text_so_far(thinks_unopened=thinks_unopened))

    async def show(self, text: str) -> None:
        """Send what is new in `text`, the whole text so far."""
        if self._on_text is not None and not self._shown.startswith(text):
            # The text starts afresh only when a late `</think>` shows that all before it was reasoning.
            new = text.removeprefix(self._shown) if text.startswith(self._shown) else f"\n\n{text}"
            self._shown = text
            await self._on_text(new)
