"""Keys that two sources spell in different ways. They are not taken for the same: what hinges on them is unknown."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from whyset.common.text import visible
from whyset.i18n import phrase

MISSPELT = phrase("It gives “{other}” where the key is “{key}”. Make its query spell keys as the main tag does.")

_NUMBER = re.compile(r"[+-]?\d{1,40}(\.\d{0,40})?")
_PORT = re.compile(r"(?<=[^:]):\d{2,5}\Z")


@lru_cache(maxsize=100_000)
def plain(key: str) -> str:
    """Without case, padding or the marks of its type: `FJ-1 ` is `fj-1`, and `007` and `7.0` are `7`."""
    text = unicodedata.normalize("NFKC", visible(key)).replace("\0", "").strip().casefold()
    return str(Decimal(text).as_integer_ratio()) if _NUMBER.fullmatch(text) else text


def lookalikes(keys: Iterable[str], others: Iterable[str]) -> dict[str, str]:
    """For each key that has one, another spelling of it among `others`."""
    if not (spellings := {plain(other): other for other in others}):
        return {}
    # Prometheus names a host with its port, and an inventory doesn't. Two ports of a host are two keys.
    spellings = {_PORT.sub("", each): other for each, other in spellings.items()} | spellings
    found = {key: spellings.get(plain(key)) or spellings.get(_PORT.sub("", plain(key))) for key in keys}
    return {key: other for key, other in found.items() if other and other != key and not _are_ports(key, other)}


def _are_ports(key: str, other: str) -> bool:
    return plain(key) != plain(other) and bool(_PORT.search(key) and _PORT.search(other))
