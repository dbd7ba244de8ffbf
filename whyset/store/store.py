"""The state database, subject by subject."""

from typing import Self

from whyset.settings import Settings
from whyset.store.acts import Acts
from whyset.store.alerts import Alerts
from whyset.store.answers import Answers
from whyset.store.database import open_database
from whyset.store.heartbeats import Heartbeats
from whyset.store.jobs import Jobs
from whyset.store.runs import Runs
from whyset.store.schedules import Schedules
from whyset.store.versions import Versions


class Store:
    def __init__(self, settings: Settings) -> None:
        self.engine = open_database(settings)
        self.runs = Runs(self.engine)
        self.jobs = Jobs(self.engine)
        self.answers = Answers(self.engine)
        self.schedules = Schedules(self.engine)
        self.alerts = Alerts(self.engine)
        self.heartbeats = Heartbeats(self.engine)
        self.acts = Acts(self.engine)
        self.versions = Versions(self.engine)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()
