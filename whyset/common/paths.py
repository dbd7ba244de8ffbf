"""Paths into somebody else's JSON, as in `data.items[0].host`. They are JMESPath."""

import json
from functools import lru_cache
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.parser import ParsedResult

MAX_PATH_CHARACTERS = 500


def checked_path(path: str) -> str:
    """Raises ValueError."""
    _compiled(path)
    return path


def at_path(path: str, value: object) -> Any:
    """None where there is nothing. Raises ValueError, as for a function that is given the wrong type."""
    try:
        return _compiled(path).search(value)
    except (JMESPathError, TypeError, RecursionError) as error:
        raise ValueError(f"The path {path} doesn't fit what is there ({type(error).__name__}).") from None


@lru_cache(maxsize=1024)
def _compiled(path: str) -> ParsedResult:
    names = path.split(".")
    # JMESPath wants quotes round 主机 or alert-name, and nobody would guess that.
    is_plain = all(name.replace("-", "").replace("_", "").isalnum() for name in names)
    try:
        if len(path) <= MAX_PATH_CHARACTERS:
            return jmespath.compile(".".join(map(json.dumps, names)) if is_plain else path)
    except (JMESPathError, RecursionError):
        pass
    raise ValueError(f"“{path[:100]}” is not a path. Write it like data.items[0].host, in JMESPath.")
