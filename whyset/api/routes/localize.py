"""The slices that explain a metric's anomaly."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from whyset.api.bodies import Body, Time
from whyset.api.dependencies import (
    Operator,
    SourceDep,
)
from whyset.localize.measure import Localization, Measure
from whyset.localize.requests import localize_given

router = APIRouter(tags=["localize"])

Column = Annotated[str, Field(min_length=1, max_length=200, description="A column's name.")]


class GivenMetric(Body):
    query: str | None = Field(default=None, description="A ClickHouse SELECT. Its other columns are dimensions.")
    csv: str | None = Field(default=None, description="Or the rows as CSV text, with a header.")
    actual: Column | None = None
    expected: Column | None = None
    numerator: Column | None = None
    denominator: Column | None = None
    time: Column | None = None
    dimensions: list[Column] = Field(default=[], max_length=100, description="Slice by these only.")
    start: Time | None = None
    end: Time | None = None


@router.post("/localize")
async def localize_metric(given: GivenMetric, _: Operator, source: SourceDep) -> Localization:
    """For a total name `actual`, with `expected` or `time`. For a ratio name `numerator` and `denominator`."""

    measure = Measure(given.actual, given.expected, given.numerator, given.denominator, given.time)
    return await localize_given(source, given.query, given.csv, measure, given.dimensions, given.start, given.end)
