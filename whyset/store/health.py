"""Whether the state can be written. A full disk or a read-only replica answers a read as well as ever."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryFile

from whyset.common.errors import WhysetError
from whyset.store.store import Store

LEAST_FREE_BYTES = 16 * 1024 * 1024


def require_writable(store: Store) -> None:
    """Raises WhysetError, or the database's own error."""
    if store.engine.dialect.name == "sqlite":
        # SQLite reuses its log, so a small write can succeed on a disk that has no room for the next run.
        _require_room(Path(str(store.engine.url.database)).parent)
    store.heartbeats.mark("probe", "probe")


def _require_room(folder: Path) -> None:
    try:
        if (free := shutil.disk_usage(folder).free) < LEAST_FREE_BYTES:
            raise WhysetError(f"The disk of the state database is full: {free:,} bytes are free. Make room.")
        with TemporaryFile(dir=folder, buffering=0) as file:
            os.write(file.fileno(), bytes(4096))
    except OSError as error:
        raise WhysetError(f"The folder of the state database can't be written: {error.strerror}.") from None
