"""Putting a client under our limits, as far as its account permits, and learning what it doesn't."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from whyset.mcp_servers.clickhouse.connection import explained_failures
from whyset.mcp_servers.clickhouse.errors import QueryError
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings

if TYPE_CHECKING:
    from clickhouse_connect.driver.client import Client

LIMITS = ("max_execution_time", "max_memory_usage", "max_rows_to_read")
STOP_ON_HANG_UP = "cancel_http_readonly_queries_on_client_close"

# In any mode but 'throw', reaching one of these limits gives part of the answer as if it were all of it.
_OVERFLOW_MODES = {
    "read_overflow_mode": ("max_rows_to_read", "max_bytes_to_read"),
    "read_overflow_mode_leaf": ("max_rows_to_read_leaf", "max_bytes_to_read_leaf"),
    "group_by_overflow_mode": ("max_rows_to_group_by",),
    "sort_overflow_mode": ("max_rows_to_sort", "max_bytes_to_sort"),
    "result_overflow_mode": ("max_result_rows", "max_result_bytes"),
    "timeout_overflow_mode": ("max_execution_time",),
    "timeout_overflow_mode_leaf": ("max_execution_time_leaf",),
    "set_overflow_mode": ("max_rows_in_set", "max_bytes_in_set"),
    "join_overflow_mode": ("max_rows_in_join", "max_bytes_in_join"),
    "transfer_overflow_mode": ("max_rows_to_transfer", "max_bytes_to_transfer"),
    "distinct_overflow_mode": ("max_rows_in_distinct", "max_bytes_in_distinct"),
}
# The same goes for these, unless they are 0.
_SILENT_CUTS = ("limit", "offset", "skip_unavailable_shards")


@dataclass(frozen=True)
class Account:
    """The settings in force for a client's queries."""

    values: dict[str, str]
    locked: frozenset[str]
    unapplied_limits: tuple[str, ...]
    silent_cuts: tuple[str, ...]

    @property
    def warnings(self) -> list[str]:
        warnings = []
        if self.unapplied_limits:
            warnings.append(f"The account's profile doesn't let us apply {', '.join(self.unapplied_limits)}.")
        if self.silent_cuts:
            warnings.append(f"The account's {', '.join(self.silent_cuts)} can cut a result short without a mark.")
        return warnings


def restrict(client: Client, settings: ClickHouseSettings, *, level_2: bool) -> Account:
    """Make the client read-only and limited. `level_2` leaves a query room for a SETTINGS clause."""
    values = {name: setting.value for name, setting in client.server_settings.items()}
    locked = {name for name, setting in client.server_settings.items() if setting.readonly}
    ours = dict(zip(LIMITS, (settings.query_timeout, settings.max_memory, settings.max_rows_read), strict=True))
    wanted = {name: str(limit) for name, limit in ours.items() if limit and not 0 < float(values[name]) <= limit}
    wanted |= {mode: "throw" for mode in _OVERFLOW_MODES if values.get(mode, "throw") != "throw"}
    wanted |= {name: "0" for name in _SILENT_CUTS if _is_set(values, name)}
    if not settings.is_embedded:
        wanted[STOP_ON_HANG_UP] = "1"

    possible = {name: value for name, value in wanted.items() if name in values and name not in locked}
    if not settings.is_embedded and not _accepts(client, possible):
        possible = {name: value for name, value in possible.items() if _accepts(client, {name: value})}
    if values["readonly"] == "0":
        if "readonly" in locked:
            raise QueryError("unavailable", "The account's profile fixes readonly at 0. Use a read-only account.")
        possible["readonly"] = "2" if level_2 else "1"  # Last: it locks the others.
    for name, value in possible.items():
        client.set_client_setting(name, value)

    values |= possible
    cuts = [
        mode
        for mode, limits in _OVERFLOW_MODES.items()
        if values.get(mode, "throw") != "throw" and any(_is_set(values, limit) for limit in limits)
    ]
    return Account(
        values=values,
        locked=frozenset(locked),
        unapplied_limits=tuple(name for name in LIMITS if name in wanted and name not in possible),
        silent_cuts=(*cuts, *(name for name in _SILENT_CUTS if _is_set(values, name))),
    )


def _is_set(values: dict[str, str], name: str) -> bool:
    return values.get(name, "0") not in ("0", "")


def _accepts(client: Client, changes: dict[str, str]) -> bool:
    """A profile can bound a setting without locking it, which shows only when we try."""
    try:
        with explained_failures():
            if changes:
                client.raw_query("SELECT 1", settings=changes)
    except QueryError as error:
        if error.kind != "refused":
            raise
        return False
    return True
