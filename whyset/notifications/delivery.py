"""Sends what waits in the outbox. Any number of workers may do so at once."""

import hashlib
import logging
import random
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import UTC, datetime, timedelta

from whyset.common.errors import NotFoundError
from whyset.common.serial import from_json
from whyset.common.settings import NotificationSettings
from whyset.notifications.channels import SERVICES, Letter, Refusal, send
from whyset.notifications.message import Notice
from whyset.store.destinations import Destination
from whyset.store.outbox import Delivery, DeliveryClaim
from whyset.store.store import Store
from whyset.store.vault import WrongKeyError

logger = logging.getLogger(__name__)

Clock = Callable[[], datetime]

_SIDE_BY_SIDE = 16
_TURN_SECONDS = 2
_POLL_SECONDS = 0.5
_LEASE_MARGIN = timedelta(seconds=5)
_MAX_BACKOFF_SECONDS = 300


def _now() -> datetime:
    return datetime.now(UTC)


def deliver_due(store: Store, settings: NotificationSettings, clock: Clock = _now) -> int:
    """Sends what can go now, without waiting for a rate limit. Returns how many attempts it made."""
    attempts = 0
    stop = time.monotonic() + _TURN_SECONDS
    under_way: dict[Future[bool], tuple[str, float]] = {}
    refused: set[str] = set()
    with ThreadPoolExecutor(_SIDE_BY_SIDE, "deliver") as pool:
        # The turn goes on while an early attempt does, so that a destination that hangs holds up no other.
        while time.monotonic() < stop or any(started < stop for _, started in under_way.values()):
            passed_over = refused.union(delivery_id for delivery_id, _ in under_way.values())
            if due := [each for each in store.outbox.due(clock()) if each.id not in passed_over]:
                courier = Courier(store, settings, clock)
                under_way |= {pool.submit(courier.deliver, each): (each.id, time.monotonic()) for each in due}
            if not under_way:
                break
            done, _ = wait(under_way, _POLL_SECONDS, FIRST_COMPLETED)
            if not done:
                refused.clear()
            for future in done:
                delivery_id, _ = under_way.pop(future)
                if future.result():
                    attempts += 1
                else:
                    refused.add(delivery_id)
    return attempts + sum(future.result() for future in under_way)


class Courier:
    def __init__(self, store: Store, settings: NotificationSettings, clock: Clock = _now) -> None:
        self._store, self._outbox = store, store.outbox
        self._destinations = {each.id: each for each in store.destinations.all()}
        self._settings = settings
        self._clock = clock

    def deliver(self, delivery: Delivery) -> bool:
        """Returns whether it made an attempt."""
        destination, now = self._destinations.get(delivery.destination), self._clock()
        if destination is None or not (destination.enabled or delivery.event == "test"):
            reason = f"The destination was {'disabled' if destination else 'removed'}."
            self._outbox.abandon(delivery.destination, reason, now)
            return False
        try:
            destination = self._store.destinations.opened(destination)
        except NotFoundError:
            return False
        except WrongKeyError as error:
            # It stays in the queue, for a worker that has the key.
            self._outbox.hold_up(delivery.id, str(error))
            return False
        lease = self._settings.notify_timeout + _LEASE_MARGIN
        # By URL, since the limit is the bot's however many destinations name it.
        lane = hashlib.sha256(destination.url.encode()).hexdigest()
        if not (claim := self._outbox.claim(delivery.id, lane, now, now + lease)):
            return False
        self._record(claim, destination, self._send(claim, destination))
        return True

    def outcome_of(self, delivery_id: str) -> Delivery:
        """Sends it now. A worker may have been quicker to take it, and then its attempt is waited for."""
        self.deliver(self._outbox.find(delivery_id))
        stop = time.monotonic() + self._settings.notify_timeout.total_seconds()
        while (
            (found := self._outbox.find(delivery_id)).state == "pending" and found.attempts and time.monotonic() < stop
        ):
            time.sleep(_POLL_SECONDS)
        return found

    def _send(self, claim: DeliveryClaim, destination: Destination) -> Refusal | None:
        delivery, base = claim.delivery, self._settings.public_url or self._store.addresses.best()
        try:
            notice = from_json(Notice, claim.body)
            link = f"{base.rstrip('/')}{notice.path}" if base and notice.path else None
            letter = Letter(delivery.id, destination, notice, link, self._clock())
            return send(letter, self._settings.notify_timeout.total_seconds())
        except Exception as error:  # noqa: BLE001 - A worker's top level; the error's text may hold the URL.
            return Refusal(f"Could not send ({type(error).__name__}). Check the URL and any proxy settings.")

    def _record(self, claim: DeliveryClaim, destination: Destination, refusal: Refusal | None) -> None:
        delivery, now = claim.delivery, self._clock()
        free_at = now + timedelta(seconds=max(SERVICES[destination.kind].gap, refusal.wait if refusal else 0))
        if refusal is None:
            self._outbox.record(claim, "sent", None, now, free_at)
            logger.info("Delivery %s went to %s.", delivery.id, destination.name)
            return
        expired = now - delivery.created_at >= self._settings.notify_give_up_after
        if refusal.final or delivery.event == "test":
            self._outbox.record(claim, "failed", refusal.reason, now, free_at)
        elif expired:
            self._outbox.record(
                claim, "failed", f"Gave up after attempt {delivery.attempts}. {refusal.reason}", now, free_at
            )
        else:
            backoff = min(2 ** min(delivery.attempts, 10), _MAX_BACKOFF_SECONDS) * random.uniform(0.75, 1)
            self._outbox.record(
                claim, "pending", refusal.reason, max(free_at, now + timedelta(seconds=backoff)), free_at
            )
        logger.warning(
            "Delivery %s to %s failed on attempt %d. %s",
            delivery.id,
            destination.name,
            delivery.attempts,
            refusal.reason,
        )
