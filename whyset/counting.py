"""Counts in English sentences."""


def plural(count: int, one: str, many: str = "") -> str:
    return one if count == 1 else many or one + "s"


def counted(count: int, one: str, many: str = "") -> str:
    """As in “1 key” and “2,000 keys”. Give `many` where adding an s won't do."""
    return f"{count:,} {plural(count, one, many)}"
