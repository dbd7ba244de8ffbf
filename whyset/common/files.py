"""What a user's files share: their encoding, a limit of size, and front matter."""

import codecs
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from whyset.common.errors import InputError

_GBK = "gb18030"
_ENCODINGS = ["utf_8", "utf_16", _GBK]
_GIBBERISH = 0.2


class NotText(InputError):
    fault, fix = "is not text in UTF-8, GBK, or UTF-16 with a BOM.", "Save it as plain text or CSV, in UTF-8."

    def __init__(self, name: Path | str) -> None:
        super().__init__(f"{name} {self.fault} {self.fix}")


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(content: bytes, name: Path | str) -> Decoded:
    """`name` is the file's, for an error."""
    # The score tells GBK from Latin-1. It must not count against UTF-8, which it can if that is full of symbols.
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    likely = (each for each in readings if each.encoding != _GBK or each.chaos < _GIBBERISH)
    found = min(likely, key=lambda each: each.encoding == _GBK, default=None)
    if found is None or "\0" in str(found):
        raise NotText(name)
    return Decoded(str(found), found.encoding)


def read_bounded(path: Path, max_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
    if len(content) > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes:,} bytes.")
    return decode(content, path).text


def append_text(path: Path, text: str, max_bytes: int) -> bool:
    """In the file's own encoding. Says whether it fits."""
    content = path.read_bytes() if path.exists() else b""
    byte_orders = {codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}
    addition = text.encode(byte_orders.get(content[:2]) or decode(content, path).encoding)
    if fits := len(content) + len(addition) <= max_bytes:
        with path.open("ab") as file:
            file.write(addition)
    return fits


def front_matter_of(lines: Sequence[str]) -> slice | None:
    """The lines between the `---` that opens the file and the next. The body begins at `stop + 1`."""
    start = next((index for index, line in enumerate(lines) if line.strip()), 0)
    fences = (index for index, line in enumerate(lines) if _is_fence(line.lstrip() if index == start else line))
    opening, closing = next(fences, None), next(fences, None)
    return slice(start + 1, closing) if opening == start and closing else None


def _is_fence(line: str) -> bool:
    return bool(re.fullmatch(r"-{3,}\s*", line))
