"""chDB lets one process hold a folder. While `serve` holds it, a marker in `WHYSET_HOME` leads commands to its /mcp."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import NamedTemporaryFile

_MARKER = "serve.json"


@dataclass(frozen=True)
class Holder:
    url: str
    token: str = field(repr=False)
    folder: str
    database: str | None


@contextmanager
def announced(home: Path, holder: Holder) -> Iterator[None]:
    """The marker counts only while it is locked, and the lock ends with the process, however that ends."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    marker = home / _MARKER
    with NamedTemporaryFile("w", encoding="utf-8", dir=home, prefix=_MARKER, delete=False) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        json.dump(asdict(holder), file)
        file.flush()
        Path(file.name).replace(marker)
        try:
            yield
        finally:
            if marker.exists() and os.path.samestat(marker.stat(), os.fstat(file.fileno())):
                marker.unlink()


def find_holder(home: Path) -> Holder | None:
    try:
        with (home / _MARKER).open(encoding="utf-8") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return Holder(**json.load(file))
    except OSError:
        pass
    return None
