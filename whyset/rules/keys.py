"""A key of several columns as one text: `example.com / fj-1`."""

import re
from collections.abc import Sequence

_SEPARATOR = " / "


def joined(parts: Sequence[str]) -> str:
    """A slash that stands alone in a part gets a backslash, so that no two keys have one text."""
    if len(parts) == 1:
        return parts[0]
    return _SEPARATOR.join(re.sub(r"(?<!\S)(\\*/)(?!\S)", r"\\\1", part) if "/" in part else part for part in parts)


def split(key: str, width: int) -> list[str]:
    """A key with too few parts gets empty ones."""
    if width == 1:
        return [key]
    parts = key.split(_SEPARATOR, width - 1)
    if "\\" in key:
        parts = [re.sub(r"(?<!\S)\\(\\*/)(?!\S)", r"\1", part) for part in parts]
    return parts + [""] * (width - len(parts))


def projected(key: str, parts: Sequence[str], by: Sequence[str]) -> str:
    """The key's values in some of its parts."""
    values = split(key, len(parts))
    return joined([values[parts.index(name)] for name in by])
