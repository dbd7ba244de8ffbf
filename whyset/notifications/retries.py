"""Sending a failed message again, less whatever in it has stopped being true."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from whyset.common.errors import ConflictError
from whyset.common.serial import from_json, to_json
from whyset.notifications.message import Notice
from whyset.store.key_states import KeyState
from whyset.store.outbox import Delivery
from whyset.store.store import Store


def requeue(store: Store, delivery_id: str, now: datetime) -> Delivery:
    """Raises ConflictError if it has not failed, or is out of date as a whole."""
    delivery = store.outbox.find(delivery_id)
    notice = from_json(Notice, store.outbox.body_of(delivery_id))
    if delivery.state == "failed" and notice.event not in ("test", "period"):
        current = _as_it_stands(notice, {state.key: state for state in store.key_states.wrong_now(notice.runbook)})
        is_failing = any(name == notice.runbook for name, _ in store.key_states.failures())
        if notice.event == "failed" and notice.run and not is_failing:
            raise ConflictError("This message is out of date: the diagnosis works again.")
        if current != notice and not (current.has_trouble or current.has_endings or current.incomplete):
            raise ConflictError("This message is out of date: its keys have recovered or changed since.")
        notice = current
    return store.outbox.retry(delivery_id, to_json(notice), now)


def _as_it_stands(notice: Notice, wrong: dict[str, KeyState]) -> Notice:
    def still(keys: list[str], holds: Callable[[KeyState], object]) -> list[str]:
        return [key for key in keys if key in notice.since_cleared or (key in wrong and holds(wrong[key]))]

    def having(cause: str | None, keys: list[str]) -> list[str]:
        return still(keys, lambda state: state.alerting and (cause in state.causes if cause else not state.causes))

    def by_cause(groups: dict[str, list[str]], holds: Callable[[str, KeyState], bool]) -> dict[str, list[str]]:
        kept = {
            cause: [key for key in keys if key in wrong and holds(cause, wrong[key])] for cause, keys in groups.items()
        }
        return {cause: keys for cause, keys in kept.items() if keys}

    return replace(
        notice,
        causes=[replace(group, keys=keys) for group in notice.causes if (keys := having(group.cause, group.keys))],
        incidents=[replace(each, keys=having(each.cause, each.keys)) for each in notice.incidents],
        possible=by_cause(notice.possible, lambda cause, state: cause in state.possible),
        no_longer=by_cause(notice.no_longer, lambda cause, state: state.alerting and cause not in state.causes),
        flapping=still(notice.flapping, lambda state: state.flapping),
        not_reproduced=still(notice.not_reproduced, lambda state: state.not_reproduced_at),
        no_data={key: gap for key, gap in notice.no_data.items() if key in wrong and wrong[key].no_data},
        leads=[
            replace(lead, keys=keys)
            for lead in notice.leads
            if (keys := still(lead.keys, lambda state: state.alerting))
        ],
        recovered=[key for key in notice.recovered if key not in wrong],
        resolved=[key for key in notice.resolved if key not in wrong],
        unwatched=[key for key in notice.unwatched if key not in wrong],
    )
