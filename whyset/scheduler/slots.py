"""When a schedule fires. Slots are in UTC, and each is later than the one before."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from whyset.rules.scanner import fold

_MACROS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
# A Monday, so that weeks start on one.
_ORIGIN = datetime(2024, 1, 1, tzinfo=UTC)


def checked_cron(written: str) -> str:
    """In its plain five fields. Raises ValueError."""
    expression = " ".join(fold(written).split())
    expression = _MACROS.get(expression.lower(), expression)
    advice = "Give minute, hour, day of month, month and day of week, as in */5 * * * *"
    if len(expression.split()) != 5:
        raise ValueError(f"A cron expression has 5 fields, not {len(expression.split())}. {advice}")
    try:
        next(CronSim(expression, _ORIGIN))
    except CronSimError as error:
        raise ValueError(f"{error}. {advice}") from None
    except StopIteration:
        raise ValueError("No date ever matches this cron expression") from None
    return expression


def cron_slots(expression: str, zone: ZoneInfo, after: datetime) -> Iterator[datetime]:
    """As Debian's cron: a fixed time that the clocks skip fires as they change, and one that they repeat fires once."""
    for local in CronSim(expression, after.astimezone(zone)):
        # Within a repeated hour, cronsim starts from its first pass.
        if (slot := local.astimezone(UTC)) > after:
            yield slot
            after = slot


def interval_slots(every: timedelta, zone: ZoneInfo, after: datetime) -> Iterator[datetime]:
    """Evenly spaced whatever the clocks do, and counted from a midnight of the zone's standard time."""
    local = _ORIGIN.astimezone(zone)
    origin = _ORIGIN - (local.utcoffset() or timedelta(0)) + (local.dst() or timedelta(0))
    return (origin + every * number for number in count((after - origin) // every + 1))
