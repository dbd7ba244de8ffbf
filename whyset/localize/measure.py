"""What is asked and what is answered. The fields are the public JSON. Nothing here needs NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from whyset.common.errors import InputError, did_you_mean

MAX_DIMENSIONS = 10
MAX_ROWS = 2_000_000


@dataclass(frozen=True)
class Measure:
    """Which columns hold the metric. Every other column is a dimension."""

    actual: str | None = None
    expected: str | None = None
    numerator: str | None = None
    denominator: str | None = None
    time: str | None = None

    def __post_init__(self) -> None:
        is_total = self.actual and (self.expected or self.time) and not (self.numerator or self.denominator)
        is_ratio = self.numerator and self.denominator and not (self.actual or self.expected)
        if not (is_total or is_ratio):
            raise InputError(
                "Name the metric's columns. For a total: actual, with expected or time. "
                "For a ratio: numerator and denominator, with time if there is history."
            )
        if twice := [name for name in self.columns if self.columns.count(name) > 1]:
            raise InputError(f"The column “{twice[0]}” is named twice. Each part of the metric needs its own.")

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.actual, self.expected, self.numerator, self.denominator, self.time) if name]

    @property
    def amounts(self) -> list[str]:
        return [name for name in self.columns if name != self.time]

    def dimensions_among(self, columns: Sequence[str], only: Sequence[str] = ()) -> list[str]:
        for name in (*self.columns, *only):
            if name not in columns:
                raise InputError(f"There is no column “{name}”. {did_you_mean(name, filter(None, columns))}")
        dimensions = [name for name in dict.fromkeys(only or columns) if name and name not in self.columns]
        if twice := [name for name in (*self.columns, *dimensions) if columns.count(name) > 1]:
            raise InputError(f"Two columns are called “{twice[0]}”. Rename one.")
        if not dimensions:
            raise InputError("There is no dimension to slice by. Add a column such as isp or province.")
        if len(dimensions) > MAX_DIMENSIONS:
            raise InputError(
                f"{len(dimensions)} dimensions are too many: the limit is {MAX_DIMENSIONS}. "
                f"Choose among {', '.join(dimensions[:30])}."
            )
        return dimensions


@dataclass
class Figures:
    actual: float
    expected: float
    """For a ratio, both are rates."""
    share: float
    """Of the whole change, from 0 to 1. Rows that two slices have in common count for one of them."""


@dataclass
class Slice(Figures):
    where: dict[str, str]


@dataclass
class Localization:
    actual: float
    expected: float
    ratio: bool = False
    period: str | None = None
    """The period examined, which is the last one."""
    common_change: float = 0.0
    """By how much the rows outside every cause have moved together: -0.3 is a fall of 30%."""
    causes: list[dict[str, str]] = field(default_factory=list)
    """Largest share first. Empty if nothing stands out."""
    alternatives: list[list[dict[str, str]]] = field(default_factory=list)
    """Other whole answers, likeliest first."""
    figures: list[list[Figures]] = field(default_factory=list)
    """For each slice of `causes`, and then of each alternative, in their order."""
    warnings: list[str] = field(default_factory=list)

    @property
    def explanations(self) -> list[list[Slice]]:
        """The answer and then each alternative, each slice with its figures."""
        return [
            [Slice(each.actual, each.expected, each.share, where) for where, each in zip(answer, figures, strict=True)]
            for answer, figures in zip([self.causes, *self.alternatives], self.figures, strict=False)
        ]
