"""A query's rows as JSON text, within a budget. Whatever doesn't fit is left out, and that is marked."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_json

from whyset.mcp_servers.audit import CUT_MARK, cut


@dataclass(frozen=True)
class Budget:
    rows: int
    bytes: int
    # Refuse to answer through an account whose own settings could drop rows without a mark.
    exact: bool = False


@dataclass
class QueryResult:
    budget: Budget
    columns: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    row_count: int = 0
    truncation: str | None = None
    warnings: list[str] = field(default_factory=list)
    _pieces: list[bytes] = field(default_factory=list)
    _size: int = 0

    @property
    def truncated(self) -> bool:
        return self.truncation is not None

    @property
    def rows(self) -> list[list[Any]]:
        rows: list[list[Any]] = json.loads(b"[%b]" % b",".join(self._pieces))
        return rows

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def as_json(self, **extra: object) -> str:
        """An object with `columns`, `rows` and the extra keys. The rows are not encoded a second time."""
        head = to_json({"columns": self.columns, **extra})[:-1]
        return (b'%b,"rows":[%b]}' % (head, b",".join(self._pieces))).decode()

    def add(self, rows: Sequence[Sequence[Any]]) -> None:
        """Take as many of the rows as fit."""
        fitting = rows[: self.budget.rows - self.row_count]
        if fitting and not self._take(fitting):
            for row in fitting:
                if not self._take([row]):
                    self._overflow(row)
                    return
        if len(fitting) < len(rows):
            self.truncation = f"Only the first {self.row_count} rows are shown. Aggregate or filter to see the rest."

    def _take(self, rows: Sequence[Sequence[Any]]) -> bool:
        piece = to_json(rows)[1:-1]
        if self._size + len(piece) > self.budget.bytes:
            return False
        self._pieces.append(piece)
        self._size += len(piece) + 1
        self.row_count += len(rows)
        return True

    def _overflow(self, row: Sequence[Any]) -> None:
        # Half a key would be a different key, so only a reply for reading shows the start of a huge row.
        if not self.row_count and not self.budget.exact and self._take([_shortened(row, self.budget.bytes)]):
            shown = f"the first row is shown, and values that end in {CUT_MARK} are cut"
        else:
            shown = f"the first {self.row_count} rows are shown"
        self.truncation = f"The result is over {self.budget.bytes} bytes: only {shown}. Select less of each row."


def _shortened(row: Sequence[Any], room: int) -> list[Any]:
    """Keep the small values whole, and share what is left among the large ones."""
    cells = list(row)
    sizes = [len(to_json(cell)) for cell in cells]
    room -= len(cells) + 1
    for done, index in enumerate(sorted(range(len(cells)), key=sizes.__getitem__)):
        share = room // (len(cells) - done)
        if sizes[index] > share:
            cells[index] = cut(cells[index], share)
        room -= min(sizes[index], share)
    return cells
