"""The state database, subject by subject."""

from typing import Self

from whyset.settings import Settings
from whyset.store.acts import Acts
from whyset.store.alerts import Alerts
from whyset.store.answers import Answers
from whyset.store.database import open_database
from whyset.store.destinations import Destinations
from whyset.store.feedback import Feedback
from whyset.store.heartbeats import Heartbeats
from whyset.store.jobs import Jobs
from whyset.store.key_states import KeyStates
from whyset.store.outbox import Outbox
from whyset.store.runs import Runs
from whyset.store.schedules import Schedules
from whyset.store.sessions import Sessions
from whyset.store.silences import Silences
from whyset.store.threads import Threads
from whyset.store.tokens import Tokens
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
        self.tokens = Tokens(self.engine)
        self.threads = Threads(self.engine)
        self.feedback = Feedback(self.engine)
        self.outbox = Outbox(self.engine)
        self.destinations = Destinations(self.engine)
        self.silences = Silences(self.engine)
        self.key_states = KeyStates(self.engine)
        self.sessions = Sessions(self.engine)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()
