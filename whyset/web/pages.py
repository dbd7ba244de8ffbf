"""The console's addresses. Each serves the same frame, which a page's module fills from the REST API."""

import hashlib
import mimetypes
from collections.abc import Callable
from pathlib import Path
from typing import Annotated
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Body, FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from whyset import i18n
from whyset.i18n import Language, Words
from whyset.store.store import Store
from whyset.web.sessions import COOKIE, LIFETIME, SignIns, Visitor

FOLDER = Path(__file__).parent / "static"

# Address: the module in static/js/pages, and the entry of the menu that it belongs to.
PAGES = {
    "/": ("overview", "/"),
    "/incidents": ("incidents", "/incidents"),
    "/incidents/{subject}": ("incident", "/incidents"),
    "/runs": ("runs", "/runs"),
    "/runs/{subject}": ("run", "/runs"),
    "/runbooks": ("runbooks", "/runbooks"),
    "/runbooks/{subject}": ("editor", "/runbooks"),
    "/new-runbook": ("editor", "/runbooks"),
    "/ask": ("ask", "/ask"),
    "/schedules": ("schedules", "/schedules"),
    "/alerts": ("alerts", "/alerts"),
    "/destinations": ("destinations", "/destinations"),
    "/silences": ("silences", "/silences"),
    "/sources": ("sources", "/sources"),
    "/reports": ("reports", "/reports"),
    "/reports/{subject}": ("report", "/reports"),
    "/localize": ("localize", "/localize"),
    "/audit": ("audit", "/audit"),
    "/tokens": ("tokens", "/tokens"),
}
# Trusted types with no policy: the browser itself refuses to parse a string as HTML.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {"Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer", "Cache-Control": "no-store"}


class Assets(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=FOLDER)
        # Some systems' own tables call it text/plain, which a browser won't run as a module.
        mimetypes.add_type("text/javascript", ".js")
        contents = b"".join(path.read_bytes() for path in sorted([*FOLDER.rglob("*.*"), *i18n.FOLDER.glob("*.po")]))
        self.address = f"/static/{hashlib.sha256(contents).hexdigest()[:12]}"

    async def get_response(self, path: str, scope: Scope) -> Response:
        if path == "zh.json":
            found = i18n.catalogue("zh")
            words = {text: forms[0] for text, forms in found.forms.items()}
            response: Response = JSONResponse({"words": words, "messages": found.messages})
        else:
            response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response


class Console:
    def __init__(self, sign_ins: SignIns, store: Store) -> None:
        self._sign_ins, self._store, self._assets = sign_ins, store, Assets()
        self._templates = Environment(loader=PackageLoader("whyset.web"), autoescape=True, undefined=StrictUndefined)

    def add_to(self, app: FastAPI) -> None:
        router = APIRouter(include_in_schema=False)
        for address, (module, section) in PAGES.items():
            router.add_api_route(address, self._page(module, section), name=f"page_{module}")
        router.add_api_route("/signin", self.page_signin)
        router.add_api_route("/signin", self.sign_in, methods=["POST"])
        router.add_api_route("/signout", self.sign_out, methods=["POST"])
        app.include_router(router)
        app.mount(self._assets.address, self._assets, name="static")

    def page_signin(self, request: Request) -> Response:
        return self._render(request, "signin.html", None, module="signin")

    def sign_in(self, request: Request, token: Annotated[str, Body(embed=True, max_length=2_000)]) -> Response:
        """The body is JSON, which no other site can make a browser send."""
        if (secret := self._sign_ins.open(token.strip())) is None:
            raise HTTPException(401, "That token is wrong, expired or revoked.")
        self._sign_ins.close(request)
        # Links in messages will lead there, so a viewer's word won't do.
        if self._sign_ins.role_of(secret) != "viewer":
            self._store.addresses.note("browser", request.headers.get("origin", ""))
        response = Response(status_code=204)
        # A proxy that ends TLS may not say so, but the browser does.
        secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https://")
        # Lax, so that a link in a chat message opens signed in.
        response.set_cookie(COOKIE, secret, int(LIFETIME.total_seconds()), secure=secure, httponly=True, samesite="lax")
        return response

    def sign_out(self, request: Request) -> Response:
        response = Response(status_code=204)
        if self._sign_ins.visitor(request):
            self._sign_ins.close(request)
            response.delete_cookie(COOKIE)
        return response

    def _page(self, module: str, section: str) -> Callable[[Request], Response]:
        def page(request: Request) -> Response:
            if (visitor := self._sign_ins.visitor(request)) is None:
                return _to_sign_in(request)
            subject = request.path_params.get("subject", "")
            return self._render(request, "console.html", visitor, module=module, section=section, subject=subject)

        return page

    def _render(self, request: Request, template: str, visitor: Visitor | None, **values: str) -> Response:
        say = Words(_language_of(request))
        html = self._templates.get_template(template).render(
            t=say,
            language=say.language,
            theme=request.cookies.get("whyset_theme"),
            static=self._assets.address,
            visitor=visitor,
            **values,
        )
        return HTMLResponse(html, headers=_HEADERS)


def _language_of(request: Request) -> Language:
    wanted = request.cookies.get("whyset_language") or request.headers.get("accept-language", "")
    return "zh" if wanted.lower().startswith("zh") else "en"


def _to_sign_in(request: Request) -> Response:
    wanted = f"{quote(request.scope['path'])}?{request.url.query}".removesuffix("?")
    return RedirectResponse(f"/signin?{urlencode({'next': wanted})}", 303)
