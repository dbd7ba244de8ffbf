"""A token is traded once for a cookie. The session has the token's role, and ends when the token does."""

import hmac
import secrets
from dataclasses import dataclass
from datetime import timedelta

from pydantic import SecretStr
from starlette.exceptions import HTTPException
from starlette.requests import Request

from whyset.store.store import Store
from whyset.store.tokens import Role, new_secret

COOKIE = "whyset_session"
LIFETIME = timedelta(days=14)


@dataclass(frozen=True)
class Visitor:
    name: str
    role: Role
    csrf: str


class SignIns:
    """Every method but `invite` blocks."""

    def __init__(self, store: Store, api_token: SecretStr | None) -> None:
        self._sessions, self._tokens = store.sessions, store.tokens
        self._admins = {"admin": api_token.get_secret_value().strip()} if api_token else {}
        """By name, the secrets that are not stored tokens."""

    def invite(self, name: str) -> str:
        """An admin's secret that is good only for signing in, and only while this process lives."""
        self._admins[name] = new_secret()
        return self._admins[name]

    def open(self, token: str) -> str | None:
        """The cookie's value, if the token is valid."""
        secret = secrets.token_urlsafe(32)
        if any(hmac.compare_digest(_seal(secret, token), _seal(secret, each)) for each in self._admins.values()):
            credential = _seal(secret, token)
        elif stored := self._tokens.verify(token):
            credential = stored.id
        else:
            return None
        self._sessions.add(secret, credential, LIFETIME)
        return secret

    def role_of(self, secret: str) -> Role | None:
        return holder[1] if (holder := self._holder(secret)) else None

    def close(self, request: Request) -> None:
        self._sessions.remove(request.cookies.get(COOKIE, ""))

    def visitor(self, request: Request) -> Visitor | None:
        """Raises 403 for a change that lacks the CSRF token: a browser adds the cookie whichever site asks."""
        if not (secret := request.cookies.get(COOKIE)) or not (holder := self._holder(secret)):
            return None
        csrf, given = _seal(secret, "csrf"), request.headers.get("x-csrf-token", "")
        if request.method not in ("GET", "HEAD") and not hmac.compare_digest(given.encode(), csrf.encode()):
            raise HTTPException(403, "This page is from an earlier sign-in, or another site. Reload the console.")
        return Visitor(*holder, csrf)

    def _holder(self, secret: str) -> tuple[str, Role] | None:
        if (credential := self._sessions.credential(secret)) is None:
            return None
        for name, each in self._admins.items():
            if hmac.compare_digest(credential, _seal(secret, each)):
                return name, "admin"
        token = self._tokens.valid(credential)
        return (token.name, token.role) if token else None


def _seal(secret: str, text: str) -> str:
    return hmac.new(secret.encode(), text.encode(errors="replace"), "sha256").hexdigest()
