"""Stores runs of a small runbook from given facts, as a worker would, and reads what they queued."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from sqlalchemy import select

from tests.support.telemetry import RULES, TAGS, runbook_text
from whyset.common.serial import from_json
from whyset.common.settings import NotificationSettings
from whyset.notifications.message import Notice
from whyset.planner.verdicts import conclude
from whyset.rules.facts import Fact
from whyset.rules.result import Usage
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook
from whyset.scheduler.endings import notify_of_run
from whyset.store.destinations import Destination
from whyset.store.jobs import Order
from whyset.store.key_states import KeyStates
from whyset.store.outbox import Outbox, deliveries
from whyset.store.runs import Alerted, Request, record_result
from whyset.versions.format import keep_version

EIGHT = datetime(2026, 3, 1, 8, tzinfo=UTC)
CAUSES = """\
causes:
  Packet loss: {owner: Network, action: Call the carrier}
  Overload: {owner: Systems}"""
COMPILED = compile_runbook(parse_runbook(runbook_text(RULES, front=CAUSES)))


class Clock:
    """Stands still until a test moves it. It starts ahead, so that whatever the test queues is due."""

    def __init__(self):
        self._now = datetime.now(UTC) + timedelta(minutes=10)

    def __call__(self):
        return self._now

    def seconds(self):
        return self().timestamp()

    def advance(self, seconds):
        self._now += timedelta(seconds=seconds)


class Desk:
    def __init__(self, services, compiled=COMPILED):
        self.services, self.store, self.engine = services, services.store, services.store.engine
        self.compiled = compiled
        keep_version(self.store, compiled)
        self._read = 0

    def destination(self, name="all", mock=None, **options):
        """Without a mock it is never sent to."""
        to = {"kind": mock.kind, "url": mock.url, "secret": mock.secret} if mock else {"kind": "slack", "url": "unused"}
        return self.store.destinations.add(Destination(name, **(to | options)))

    def prepare(self, minute, keys, *, unknown=(), covered=None, trigger="schedule", alerted=(), not_reproduced=()):
        """`keys` gives each alerting key its other tags, such as `{"a": "Loss Cpu"}`. The window ends at `minute`."""
        end = EIGHT + timedelta(minutes=minute)
        request = Request(end - timedelta(minutes=15), end, alerted=Alerted(list(alerted)) if alerted else None)
        claim = self.store.jobs.reserve(
            Order(self.compiled.runbook.name, self.compiled.runbook.version, request, trigger, None), timedelta(hours=1)
        )
        facts = {tag: Fact("fetched", {key: "" for key in keys if tag in keys[key].split()}) for tag in TAGS}
        facts["Alerting"] = Fact("fetched", dict.fromkeys(keys, ""), frozenset(covered) if covered else None)
        facts["isp"] = Fact("fetched", {key: key.partition("-")[0] for key in keys})
        facts |= {tag: Fact.unknown("timed out") for tag in unknown}
        self.store.jobs.add_fact(claim, "Alerting", facts["Alerting"], Usage())
        result = conclude(self.compiled, facts)
        result.not_reproduced = list(not_reproduced)
        return claim.run, result

    def finish(self, run, result):
        with self.engine.begin() as connection:
            record_result(connection, run.id, result)
            notify_of_run(connection, run, result, NotificationSettings.load())

    def run(self, minute, keys, **options):
        """Returns all that it told each destination, as one notice."""
        self.finish(*self.prepare(minute, keys, **options))
        told = {}
        for name, notice in self.queued():
            told[name] = _joined(told[name], notice) if name in told else notice
        return told

    def queued(self):
        """Since the last call."""
        with self.engine.connect() as connection:
            query = select(deliveries).where(deliveries.c.number > self._read).order_by(deliveries.c.number)
            rows = connection.execute(query).all()
        self._read = rows[-1].number if rows else self._read
        return [(row.destination_name, from_json(Notice, row.body)) for row in rows]

    def wrong_now(self):
        return {state.key: list(state.causes) for state in KeyStates(self.engine).wrong_now()}


def _joined(first, second):
    lists = {name: [*value, *getattr(second, name)] for name, value in vars(first).items() if isinstance(value, list)}
    maps = {name: value | getattr(second, name) for name, value in vars(first).items() if isinstance(value, dict)}
    return replace(first, **lists, **maps)


def delivery_states(engine):
    return Counter(each.state for each in Outbox(engine).latest(10_000))


def listed(notice):
    return {group.cause: group.keys for group in notice.causes}
