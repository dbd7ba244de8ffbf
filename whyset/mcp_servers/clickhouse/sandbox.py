"""The barrier behind the guard: on Linux, the threads that run chDB can open only the files that chDB needs.

chDB has no barrier of its own, for neither `readonly` nor grants stop its `file()` function. Landlock binds a thread
and all that it starts, for good. So it holds only if every call into the engine comes from a thread made here.
"""

from __future__ import annotations

import ctypes
import logging
import os
import re
import struct
import sys
import sysconfig
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings

logger = logging.getLogger(__name__)

Outcome = TypeVar("Outcome")

# From linux/landlock.h and linux/prctl.h. These system calls have the same numbers on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_READ_FILE, _REFER, _PATH_BENEATH, _ASK_VERSION, _NO_NEW_PRIVS = 1 << 2, 1 << 13, 1, 1, 38

# Not all of /proc: a process's environment, with its secrets, is there.
_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share", "/sys", "/dev/null", "/dev/urandom"),
    *("/etc/hosts", "/etc/resolv.conf", "/etc/nsswitch.conf", "/etc/localtime", "/etc/ld.so.cache"),
    *("/etc/ssl/certs", "/etc/pki/tls/certs", "/proc/cpuinfo", "/proc/meminfo", "/proc/sys"),
    *("/proc/self/statm", "/proc/self/cgroup", "/proc/self/maps", "/proc/self/mounts"),
)
_PATH_IN_DEFINITION = re.compile(r"(?i)\b(?:(?:file|filesystem|sqlite|\w+Local)\((?:'?\w+'?, )?|PATH )'([^']+)'")

_is_on = False


def turn_on() -> None:
    """For a process of whyset's own. In another program's, the engine's threads also run that program's queries."""
    global _is_on
    _is_on = True


def engine_threads(settings: ClickHouseSettings, count: int, name: str) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, name, initializer=confine_thread, initargs=(settings,))


def on_engine_thread(settings: ClickHouseSettings, work: Callable[[], Outcome]) -> Outcome:
    with engine_threads(settings, 1, "whyset-engine") as thread:
        return thread.submit(work).result()


def confine_thread(settings: ClickHouseSettings) -> None:
    if not (_is_on and (settings.is_embedded or settings.chdb_enabled) and is_available()):
        return
    # Unless it is granted, Landlock forbids moving a file to another folder, as the engine does with its own.
    ruleset = _call(_CREATE_RULESET, struct.pack("Q", _READ_FILE | _REFER), 8, 0)
    try:
        for path in _readable(settings):
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                _allow(ruleset, path)
        ctypes.CDLL(None).prctl(_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        _call(_RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


@cache
def is_available() -> bool:
    with suppress(OSError):
        if sys.platform == "linux" and _call(_CREATE_RULESET, None, 0, _ASK_VERSION) >= 2:
            return True
    logger.info("This system has no Landlock (Linux 5.19), so only the SQL guard keeps queries from local files.")
    return False


def _readable(settings: ClickHouseSettings) -> Iterator[Path]:
    yield from map(Path, _SYSTEM)
    yield from (Path(file) for file in (settings.ca_cert, settings.client_cert, settings.client_cert_key) if file)
    # The driver imports chDB, and both import more as they go.
    yield from (Path(sysconfig.get_path(name)) for name in ("stdlib", "platlib", "purelib"))
    yield Path(sys.base_prefix, "lib")
    yield Path(__file__).parents[2]
    if (engine := find_spec("chdb")) and engine.origin:
        yield Path(engine.origin).parents[1]
    if folder := settings.chdb_folder:
        with suppress(OSError):  # Opening the engine says what is wrong.
            folder.mkdir(parents=True, exist_ok=True)
        yield folder
        yield from _read_by_tables(folder)


def _read_by_tables(folder: Path) -> Iterator[Path]:
    """A table or a view may read the files that its maker named. For a pattern, that is all of its folder."""
    for definition in (*folder.glob("metadata/*.sql"), *folder.glob("metadata/*/*.sql")):
        with suppress(OSError):
            for written in _PATH_IN_DEFINITION.findall(definition.read_text(encoding="utf-8", errors="replace")):
                fixed, *pattern = re.split(r"[*?{]", written.partition(" :: ")[0])
                yield Path(f"{fixed}_").parent if pattern else Path(fixed)


def _allow(ruleset: int, path: Path) -> None:
    place = os.open(path, os.O_PATH)
    try:
        _call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", _READ_FILE | _REFER * path.is_dir(), place), 0)
    finally:
        os.close(place)


def _call(*arguments: int | bytes | None) -> int:
    wide = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    outcome: int = ctypes.CDLL(None, use_errno=True).syscall(*wide)
    if outcome < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return outcome
