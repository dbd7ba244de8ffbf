"""The one place where errors become replies. Each is a `Failure`, and names none of the server's folders."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.routing import iter_route_contexts
from pydantic import BaseModel, Field
from sqlalchemy.exc import DataError, InterfaceError, OperationalError, SQLAlchemyError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from whyset.common.errors import ConflictError, InputError, NotFoundError, WhysetError
from whyset.common.settings import Settings
from whyset.rules.problems import Problem
from whyset.runbooks.model import RunbookError

logger = logging.getLogger(__name__)

_MAX_FIELDS = 20
_MAX_MESSAGE = 4_000


class WrongField(BaseModel):
    field: str
    message: str


class Failure(BaseModel):
    error: str = Field(description="What is wrong and what to do, for a person.")
    fields: list[WrongField] = Field(default=[], description="The parts of the request that are wrong.")
    problems: list[Problem] = Field(default=[], description="What is wrong in a runbook or a prompt, by line.")


def unauthorised() -> HTTPException:
    message = "Send a valid token in the header `Authorization: Bearer TOKEN`. `whyset token create` makes one."
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def wrong_field(field: str, message: str) -> RequestValidationError:
    return RequestValidationError([{"type": "value_error", "loc": ("body", field), "msg": message}])


def handle_errors(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, WhysetError, SQLAlchemyError, OverflowError, Exception):
        app.add_exception_handler(kind, error_response)


def error_response(request: Request, error: Exception) -> Response:
    status, failure = _explain(request, error)
    headers = error.headers if isinstance(error, HTTPException) else None
    if status == 405 and (methods := _methods_at(request)):
        headers = {"Allow": ", ".join(sorted(methods))}
    return Response(failure.model_dump_json(), status, headers, "application/json")


def _methods_at(request: Request) -> set[str]:
    """Starlette names only those of the first route that has the path."""
    routes = [route for route in iter_route_contexts(request.app.routes) if route.methods]
    path = next((route.path for route in routes if route.path_regex.match(request.scope["path"])), None)
    return {method for route in routes if route.path == path for method in route.methods or ()}


def _explain(request: Request, error: Exception) -> tuple[int, Failure]:
    if isinstance(error, HTTPException):
        return error.status_code, Failure(error=_text(error.detail))
    if isinstance(error, RequestValidationError):
        fields = [_wrong(fault) for fault in error.errors()[:_MAX_FIELDS]]
        return 422, Failure(error=" ".join(f"{each.field}: {each.message}" for each in fields), fields=fields)
    if isinstance(error, WhysetError):
        settings = request.app.state.services.settings
        problems = problems_without_paths(error.problems, settings) if isinstance(error, RunbookError) else []
        statuses = ((NotFoundError, 404), (ConflictError, 409), (InputError, 422), (WhysetError, 503))
        status = next(status for kind, status in statuses if isinstance(error, kind))
        return status, Failure(error=_text(without_paths(str(error), settings)), problems=problems)
    if isinstance(error, DataError) or isinstance(getattr(error, "orig", error), OverflowError):
        return 422, Failure(error="A number, a time or a text in the request is too large to store.")
    if isinstance(error, OperationalError | InterfaceError | PoolTimeoutError):
        logger.error("The state database failed: %s", getattr(error, "orig", error))
        return 503, Failure(error="The state database is not answering. Try again, or run `whyset doctor`.")
    if isinstance(error, SQLAlchemyError):
        logger.error("A statement failed", exc_info=error)
    return 500, Failure(error="whyset met a fault of its own. The server's log has the details.")


def _wrong(fault: Mapping[str, Any]) -> WrongField:
    """The value is never repeated: it may be a secret."""
    place, *path = fault["loc"]
    message = str(fault["msg"]).removeprefix("Value error, ")
    if fault["type"] == "json_invalid":
        path, message = [], f"This is not valid JSON: {fault['ctx']['error']}, at character {path[0] if path else 0}"
    elif isinstance(fault.get("input"), bytes):
        message = "Send JSON, with the header `Content-Type: application/json`"
    elif fault["type"] == "union_tag_invalid":
        message = f"{fault['ctx']['discriminator']} should be one of {fault['ctx']['expected_tags']}"
    field = ".".join(str(part)[:100] for part in path) or place
    return WrongField(field=_text(field), message=_text(message if message.endswith((".", "?")) else f"{message}."))


def _text(message: object) -> str:
    text = str(message).encode(errors="replace").decode()
    return text if len(text) <= _MAX_MESSAGE else f"{text[: _MAX_MESSAGE - 500]}…{text[-500:]}"


def without_paths(text: str, settings: Settings) -> str:
    """A runbook's file is named from the runbooks folder down."""
    for folder, name in ((settings.runbooks, ""), (settings.home, "WHYSET_HOME/")):
        if folder.is_absolute() and folder.name:
            text = text.replace(f"{folder}/", name)
    return text


def problems_without_paths(problems: Iterable[Problem], settings: Settings) -> list[Problem]:
    return [
        replace(
            each, message=without_paths(each.message, settings), file=each.file and without_paths(each.file, settings)
        )
        for each in problems
    ]
