"""Who is calling, and what they may do."""

import base64
import hmac
from dataclasses import dataclass

from pydantic import SecretStr
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.types import Scope

from whyset.store.store import Store
from whyset.store.tokens import ROLES, Role, new_secret
from whyset.web.sessions import COOKIE, SignIns

SCOPE_KEY = "whyset.access"


@dataclass(frozen=True)
class Caller:
    name: str
    role: Role

    def has(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def refusal(self, role: Role) -> str:
        return f"This needs the {role} role, and the token of {self.name} has the {self.role} role."


LOCAL = Caller("local", "operator")


class Access:
    def __init__(self, store: Store, api_token: SecretStr | None) -> None:
        self.tokens = store.tokens
        self.sign_ins = SignIns(store, api_token)
        self.local_secret = new_secret()
        """For commands on this machine that can read `WHYSET_HOME`. It opens only `/mcp`, and ends with the process."""
        self._api_token = api_token

    async def identify(self, request: Request) -> Caller | None:
        if not (secret := _secret_in(request)):
            return await self._signed_in(request)
        if self._api_token and _is_same(secret, self._api_token.get_secret_value().strip()):
            return Caller("admin", "admin")
        if request.scope["path"] == "/mcp" and _is_same(secret, self.local_secret):
            return LOCAL
        token = await run_in_threadpool(self.tokens.verify, secret)
        return Caller(token.name, token.role) if token else None

    async def _signed_in(self, request: Request) -> Caller | None:
        """The console's cookie. Signing in replaces it, and so can't depend on it."""
        if COOKIE not in request.cookies or request.scope["path"] in ("/mcp", "/signin"):
            return None
        visitor = await run_in_threadpool(self.sign_ins.visitor, request)
        return Caller(visitor.name, visitor.role) if visitor else None


def caller_in(scope: Scope) -> Caller | None:
    """As the door found it. A client can't write to the scope."""
    caller: Caller | None = scope.get(SCOPE_KEY)
    return caller


def is_alert(scope: Scope) -> bool:
    return bool(scope["method"] == "POST" and scope["path"] in ("/api/v1/alerts", "/api/v1/alerts/mapped"))


def _secret_in(request: Request) -> str:
    """Basic is for alerts alone: a browser sends such a password again by itself, whichever site asks it to."""
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic" and is_alert(request.scope):
        try:
            return base64.b64decode(credentials).decode("latin-1").partition(":")[2].strip()
        except ValueError:
            return ""
    return credentials.strip() if scheme.lower() == "bearer" else ""


def _is_same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode("latin-1"), secret.encode())
