"""Screenshots, as the data URLs that a model takes. None is ever fetched from an address."""

import base64
import binascii
import re
from pathlib import Path

from whyset.common.errors import InputError

MAX_IMAGES = 4
MAX_IMAGE_BYTES = 5_000_000
_SIGNATURES = {
    "png": rb"\x89PNG\r\n\x1a\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"(?s)RIFF....WEBP",
}


def from_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return _as_url(file.read(MAX_IMAGE_BYTES + 1), str(path))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def from_text(encoded: str) -> str:
    """From base64, bare or as a data URL."""
    try:
        content = base64.b64decode("".join(re.sub(r"^data:[\w/+.-]*;base64,", "", encoded).split()), validate=True)
    except (binascii.Error, ValueError):
        raise InputError("An image must be base64 or a data URL. Links are not fetched.") from None
    return _as_url(content, "The image")


def _as_url(content: bytes, name: str) -> str:
    if len(content) > MAX_IMAGE_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_IMAGE_BYTES:,} bytes.")
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, content):
            return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    raise InputError(f"{name} is not a PNG, JPEG, GIF or WebP image.")
