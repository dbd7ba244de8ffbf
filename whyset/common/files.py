"""What runbooks, prompts and skills share as files: a limit of size, UTF-8, and front matter."""

import re
from collections.abc import Sequence
from pathlib import Path

from whyset.common.errors import InputError


class NotText(InputError):
    def __init__(self, path: Path, line: int) -> None:
        super().__init__(f"{path}:{line}: this is not UTF-8 text. Save it as UTF-8.")
        self.line = line


def read_bounded(path: Path, max_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
        if len(content) > max_bytes:
            raise InputError(f"{path} is larger than the limit of {max_bytes:,} bytes.")
        text = content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        raise NotText(path, error.object.count(b"\n", 0, error.start) + 1) from None
    if "\0" in text:
        raise NotText(path, text.count("\n", 0, text.index("\0")) + 1)
    return text


def front_matter_of(lines: Sequence[str]) -> slice | None:
    """The lines between the `---` that opens the file and the next. The body begins at `stop + 1`."""
    start = next((index for index, line in enumerate(lines) if line.strip()), 0)
    fences = (index for index, line in enumerate(lines) if _is_fence(line.lstrip() if index == start else line))
    opening, closing = next(fences, None), next(fences, None)
    return slice(start + 1, closing) if opening == start and closing else None


def _is_fence(line: str) -> bool:
    return bool(re.fullmatch(r"-{3,}\s*", line))
