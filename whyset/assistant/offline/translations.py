"""What a name in the data is called in the other language: “Fujian” for 福建, and 欧洲 for Europe."""

import re
from functools import cache

from whyset.assistant.offline.pieces import lower

# The provinces whose English names are not their pinyin.
_PROVINCES = {"陕西": "shaanxi", "内蒙古": "inner mongolia", "西藏": "tibet"}


def translated(name: str) -> str | None:
    """`name` is in lower case, as is the result."""
    if name in _territories():
        return _territories()[name]
    if not re.fullmatch(r"[\u3400-\u9fff]{2,5}", name):
        return None
    from pypinyin import lazy_pinyin  # Slow to load, and needless where all names are English.

    return "".join(lazy_pinyin(name))


def is_territory(name: str) -> bool:
    return name in _territories()


@cache
def _territories() -> dict[str, str]:
    """Countries and continents, both ways, from the Unicode CLDR."""
    from babel import Locale

    english, chinese = Locale("en").territories, Locale("zh").territories
    pairs = {chinese[code]: lower(name) for code, name in english.items() if code in chinese} | _PROVINCES
    return pairs | {second: first for first, second in pairs.items()}
