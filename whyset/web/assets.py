"""The static files, under an address that changes whenever one of them does, so that a browser may keep them."""

import hashlib
import mimetypes
from pathlib import Path

from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

FOLDER = Path(__file__).parent / "static"


class Assets(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=FOLDER)
        # Some systems' own tables call it text/plain, which a browser won't run as a module.
        mimetypes.add_type("text/javascript", ".js")
        contents = b"".join(path.read_bytes() for path in sorted(FOLDER.rglob("*.*")))
        self.address = f"/static/{hashlib.sha256(contents).hexdigest()[:12]}"

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response
