"""The numbers in a text, and whether a number is one of them in other units."""

import math
import re
from collections.abc import Iterable

# Between units of time and of data. Powers of ten are allowed besides.
_FACTORS = [
    unit * 10.0**power
    for unit in (1, 60, 1 / 60, 3600, 86400, 8, 1 / 8, 1024, 1024**2, 1024**3)
    for power in range(-12, 13)
]
_SCALES = (1, 0.01, 60, 3600, 86400, 604800, 1e-3, 1e3, 1e4, 1e6, 1e8, 1e9, 1024, 1024**2, 1024**3)
_NUMBER = re.compile(r"(?<![A-Za-z\d.])(\d{1,3}(?:,\d{3})+(?!\d)|\d+)(\.\d+)?(?!\d*xx)")


def numbers_in(text: str) -> list[float]:
    """Not the digits of a name, such as ipv6 or 5xx."""
    return [float(whole.replace(",", "") + rest) for whole, rest in _NUMBER.findall(text)]


def is_among(value: float, stated: Iterable[float]) -> bool:
    """Also as a complement: a fall by 30% leaves 0.7."""
    return any(
        math.isclose(value, each * factor)
        for number in stated
        for each in (number, 100 - number, 100 + number)
        for factor in _FACTORS
    )


def is_restated(value: float, stated: Iterable[float]) -> bool:
    """Stricter, for where no column's unit is in play: a percentage, a duration, thousands, or a complement."""
    return any(
        math.isclose(value, each)
        for number in stated
        for each in (100 - number, 1 - number / 100, 1 + number / 100, *(number * scale for scale in _SCALES))
    )


def not_found_in(answer: str, sources: str) -> list[str]:
    """The answer's numbers that the sources don't hold: as they are, rounded, or as a percentage."""
    known = numbers_in(sources.replace("T", " ").replace(",", ", "))
    missing = []
    for whole, rest in _NUMBER.findall(re.sub(r"(?m)^\s*\d+[.)、]\s", "", answer)):
        value, leeway = float(whole.replace(",", "") + rest), 0.5 * 10.0 ** -len(rest[1:]) + 1e-9
        if not any(
            abs(value - each * scale) <= leeway for each in known for scale in (1, 100) if scale == 1 or each <= 1
        ):
            missing.append(whole + rest)
    return list(dict.fromkeys(missing))
