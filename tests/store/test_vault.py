from datetime import UTC, datetime

import pytest

from tests.support.notifying import Clock, Desk
from whyset.bootstrap import Services
from whyset.common.settings import NotificationSettings
from whyset.notifications.delivery import deliver_due
from whyset.store.destinations import Destination
from whyset.store.vault import WrongKeyError

HOOK = Destination("hook", "webhook", "http://127.0.0.1/token-in-the-url", "signing-secret")


def test_secrets_are_kept_under_a_key_that_makes_itself(tmp_path):
    with Services() as services:
        destinations = services.store.destinations
        destinations.add(HOOK)
        [listed] = destinations.all()
        assert (listed.url, listed.secret, listed.signed) == ("", None, True)
        assert (destinations.opened(listed).url, destinations.opened(listed).secret) == (HOOK.url, HOOK.secret)
    stored = b"".join(path.read_bytes() for path in (tmp_path / "home").iterdir())
    assert (b"token-in-the-url" in stored, b"signing-secret" in stored) == (False, False)
    assert (tmp_path / "home/secret.key").stat().st_mode & 0o777 == 0o600


def test_a_process_without_the_key_says_how_to_share_it_and_loses_no_message(tmp_path, monkeypatch, whyset):
    monkeypatch.setenv("WHYSET_DATABASE_URL", f"sqlite:///{tmp_path}/shared.db")
    with Services() as first:
        first.store.destinations.add(HOOK)
        Desk(first).run(0, {"a": "Loss"})
    monkeypatch.setenv("WHYSET_HOME", str(tmp_path / "other"))
    with Services() as second:
        assert deliver_due(second.store, NotificationSettings.load(), Clock()) == 0
        [waiting] = second.store.outbox.due(datetime.now(UTC))
        assert (waiting.attempts, "WHYSET_SECRET_KEY" in waiting.error) == (0, True)
        assert second.store.outbox.troubles(waiting.created_at) == (0, 1)
        with pytest.raises(WrongKeyError):
            second.store.destinations.add(Destination("other", "slack", "http://127.0.0.1/"))
    assert whyset("doctor", "--only", "notifications").code == 1
    monkeypatch.setenv("WHYSET_SECRET_KEY", (tmp_path / "home/secret.key").read_text().strip())
    with Services() as third:
        assert third.store.destinations.opened(HOOK).url == HOOK.url
