"""Completes the OpenAPI document with what all routes share. Declared on each route, it would slow every start."""

from typing import Any

from fastapi import FastAPI

from whyset.api.errors import Failure

DESCRIPTION = (
    "Checked root causes for network and CDN alerts. Each operation's security names the role that it needs: "
    "a viewer reads, an operator also runs and edits, and an admin also manages tokens and destinations."
)

_FAILURES = {
    "400": "The body can't be read.",
    "401": "The token is missing, wrong, expired or revoked.",
    "403": "The token's role doesn't allow this.",
    "404": "Something that the request names doesn't exist.",
    "409": "The request doesn't fit the present state.",
    "413": "The body is too large.",
    "422": "A field is wrong.",
    "429": "Too many requests. See Retry-After.",
    "503": "A part that this needs is down.",
}


class DocumentedApp(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        schemas = document["components"]["schemas"]
        failure = Failure.model_json_schema(ref_template="#/components/schemas/{model}", mode="serialization")
        schemas.update(failure.pop("$defs"), Failure=failure)
        for replaced in ("HTTPValidationError", "ValidationError"):
            schemas.pop(replaced, None)
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Failure"}}}
        for operation in (operation for path in document["paths"].values() for operation in path.values()):
            for status in _FAILURES if "security" in operation else ["503"]:
                operation["responses"][status] = {"description": _FAILURES[status], "content": content}
        return document
