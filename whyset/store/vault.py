"""Encrypts what the state database must not hold in clear. The key is never in that database."""

import base64
import hashlib
import os
import secrets
from contextlib import suppress
from tempfile import NamedTemporaryFile

from cryptography.fernet import Fernet, InvalidToken

from whyset.common.errors import WhysetError
from whyset.common.settings import Settings

KEY_FILE = "secret.key"
_SHARING = (
    f"Every whyset process needs the same key: give them all one WHYSET_SECRET_KEY, set to the text of {KEY_FILE} in "
    "the WHYSET_HOME where they were saved. If that is lost, give each destination its URL and secret again."
)


class WrongKeyError(WhysetError):
    def __init__(self) -> None:
        super().__init__(f"This process lacks the key that the destinations' secrets are encrypted with. {_SHARING}")


class Vault:
    """The key is `WHYSET_SECRET_KEY`, or else a file in `WHYSET_HOME` that the first secret makes."""

    def __init__(self, settings: Settings) -> None:
        self._given, self._file = settings.secret_key, settings.home / KEY_FILE

    def seal(self, text: str) -> str:
        if not self._keys():
            self._make_key()
        return self._keys()[0].encrypt(text.encode()).decode()

    def open(self, sealed: str) -> str:
        for key in self._keys():
            with suppress(InvalidToken):
                return key.decrypt(sealed).decode()
        raise WrongKeyError

    def _keys(self) -> list[Fernet]:
        """The file still opens what was sealed before the setting was given."""
        texts = [self._given.get_secret_value()] if self._given else []
        with suppress(FileNotFoundError):
            texts.append(self._file.read_text(encoding="utf-8-sig"))
        return [Fernet(base64.urlsafe_b64encode(hashlib.sha256(text.strip().encode()).digest())) for text in texts]

    def _make_key(self) -> None:
        """It appears whole or not at all, and of two processes that make one at once, both use the first."""
        try:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with NamedTemporaryFile("w", dir=self._file.parent, encoding="utf-8") as file, suppress(FileExistsError):
                print(secrets.token_hex(32), file=file, flush=True)
                os.fsync(file.fileno())
                os.link(file.name, self._file)
        except OSError as error:
            message = f"Can't write {KEY_FILE} in WHYSET_HOME: {error.strerror}. Set WHYSET_SECRET_KEY instead."
            raise WhysetError(message) from None
