"""Other people's MCP servers. An administrator lists them in a file, each with the tools that tags may call."""

import json
import os
import re
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Literal, Self

from dotenv import dotenv_values
from mcp import Client, StdioServerParameters, stdio_client
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from whyset.common.errors import InputError
from whyset.common.files import read_bounded
from whyset.common.settings import read_env_file
from whyset.mcp_servers.client import Remote, guarded

SETTING = "WHYSET_MCP_SERVERS"
_MAX_FILE_BYTES = 1_000_000
_REFERENCE = re.compile(r"\$\{(\w+)\}")
# A shorter one would strike out ordinary words, and so give itself away.
_SHORTEST_SECRET = 6


class OtherServer(BaseModel):
    """As MCP clients configure one, with `tools` and `timeout` added."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    tools: list[str] = Field(min_length=1)
    timeout: float = Field(default=30, gt=0, le=3_600)
    type: Literal["stdio", "http", "streamable-http"] | None = None
    url: str | None = Field(default=None, pattern=r"^https?://\S+$", repr=False)
    headers: dict[str, str] = Field(default={}, repr=False)
    command: str | None = None
    args: list[str] = Field(default=[], repr=False)
    env: dict[str, str] = Field(default={}, repr=False)
    cwd: str | None = None
    _secrets: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise ValueError("give either url or command")
        return self

    def connect(self, name: str) -> AbstractAsyncContextManager[Client]:
        """Raises QueryError."""
        about, timeout = f"The MCP server {name}", f"its timeout in {SETTING}"
        if self.url:
            address = f"the url and headers of {name} in {SETTING}"
            return Remote(self.url, self.headers, self.timeout, about, address, timeout).connect()
        return self._start(about, timeout)

    def without_secrets(self, text: str) -> str:
        """A server may quote what it was given."""
        given = [*self._secrets, *self.env.values(), *(each.rpartition(" ")[2] for each in self.headers.values())]
        for secret in sorted(given, key=len, reverse=True):
            text = text.replace(secret, "***") if len(secret) >= _SHORTEST_SECRET else text
        return text

    @asynccontextmanager
    async def _start(self, about: str, timeout: str) -> AsyncIterator[Client]:
        """It gets `env` and the SDK's few harmless variables, and none of ours. What it logs may hold its secrets."""
        program = StdioServerParameters(command=str(self.command), args=self.args, env=self.env, cwd=self.cwd)
        with guarded(about, self.timeout, timeout), Path(os.devnull).open("w") as nowhere:
            async with Client(stdio_client(program, nowhere), validate_tool_results=False, cache=None) as client:
                yield client


def read_servers(path: Path | None) -> dict[str, OtherServer]:
    """Read for each use, so that an edit needs no restart. Raises InputError, which shows no value."""
    if path is None:
        return {}
    try:
        listed = json.loads(read_bounded(path, _MAX_FILE_BYTES))["mcpServers"].items()
    except json.JSONDecodeError as error:
        raise InputError(f"{SETTING}: line {error.lineno} of its file is not valid JSON: {error.msg}.") from None
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(f'{SETTING}: its file should be like {{"mcpServers": {{"NAME": {{…}}}}}}.') from None
    return {name: _server(name, fields) for name, fields in listed}


def _server(name: str, fields: object) -> OtherServer:
    text, known = json.dumps(fields), dotenv_values(".env", encoding=read_env_file().encoding) | dict(os.environ)
    if unset := [each for each in _REFERENCE.findall(text) if not known.get(each)]:
        raise InputError(f"{SETTING}: {name} refers to ${{{unset[0]}}}, which is not set.")
    try:
        server = OtherServer.model_validate_json(_REFERENCE.sub(lambda found: json.dumps(known[found[1]])[1:-1], text))
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, (name, *fault["loc"])))
        hint = " List the tools that tags may call." if fault["loc"] == ("tools",) else ""
        raise InputError(f"{SETTING}: {place}: {fault['msg'].removeprefix('Value error, ')}.{hint}") from None
    server._secrets = tuple(str(known[each]) for each in _REFERENCE.findall(text))
    return server
