"""Tells data that is late from data that has stopped, and says how long a run waits for it."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from whyset.executor.freshness import Reach
from whyset.store.lags import Lags

UNKNOWN_LAG, LONGEST_LAG = timedelta(minutes=10), timedelta(hours=2)
_MARGIN = timedelta(minutes=3)
FIRST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=5), timedelta(minutes=5)


class Patience:
    def __init__(self, lags: Lags) -> None:
        self._lags = lags

    def is_late(self, reach: Reach, is_main: bool) -> bool:
        """Only the main tag is worth a long wait. Without another, a run still has something to say."""
        usual = self._lags.usual(reach.table)
        longest = UNKNOWN_LAG if usual is None else min(2 * usual + _MARGIN, LONGEST_LAG if is_main else UNKNOWN_LAG)
        return datetime.now(UTC) - reach.to <= longest

    def learn(self, reaches: Iterable[Reach]) -> None:
        now = datetime.now(UTC)
        for reach in reaches:
            # A window of long ago shows where the table stood then, and nothing of its lag.
            if now - reach.to <= LONGEST_LAG:
                self._lags.note(reach.table, reach.to, now)


def pause_after(waited: timedelta) -> timedelta:
    """Before the next look."""
    return min(max(waited / 4, FIRST_PAUSE), _LONGEST_PAUSE)
