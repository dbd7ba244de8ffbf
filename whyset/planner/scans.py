"""Which of a run's tags share a scan, and their parts of its rows."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import anyio

from whyset.executor.agent import Stuck, Subtask
from whyset.executor.arrivals import Execute
from whyset.executor.shared_scans import JointQuery, Sharer, sharer_of
from whyset.executor.source import Table


@dataclass
class _Scan:
    query: JointQuery
    lock: anyio.Lock = field(default_factory=anyio.Lock)
    asked: object = None
    table: Table | Stuck | None = None


class SharedScans:
    """The first tag that is needed reads the others' columns too: they cost far less than a scan of their own."""

    def __init__(self, subtasks: Iterable[tuple[Subtask, object]] = ()) -> None:
        """These will be wanted for the same keys, if at all. Each comes with whatever else sharers must agree on."""
        groups: defaultdict[object, dict[str, Sharer]] = defaultdict(dict)
        tags = {}
        for place, (subtask, terms) in enumerate(subtasks):
            sharer = sharer_of(subtask.sql or "", subtask.width, prefix := f"whyset_{place}_")
            # Rules read fields by name.
            if sharer and not (subtask.every_row and None in sharer.names):
                groups[sharer.scan, terms][prefix] = sharer
                tags[prefix] = subtask.name, subtask.sql
        scans = [_Scan(JointQuery(group)) for group in groups.values() if len(group) > 1]
        self._members = {tags[prefix]: (prefix, scan) for scan in scans for prefix in scan.query.sharers}

    async def rows_of(self, subtask: Subtask, execute: Execute) -> Table | None:
        """None if it must run alone."""
        if (subtask.name, subtask.sql) not in self._members:
            return None
        (prefix, scan), asked = self._members[subtask.name, subtask.sql], (subtask.keys, subtask.has_the_keys)
        async with scan.lock:
            if scan.table is None:
                scan.asked, scan.table = asked, await execute(replace(subtask, sql=scan.query.sql, every_row=True))
        return scan.query.part(prefix, scan.table) if scan.asked == asked and isinstance(scan.table, Table) else None
