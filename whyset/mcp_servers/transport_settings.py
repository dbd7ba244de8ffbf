"""How an MCP server is reached. The names are those of mcp-clickhouse."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, SecretStr, field_validator
from pydantic_settings import NoDecode, SettingsConfigDict

from whyset.settings import EnvSettings


def _split_at_commas(value: object) -> object:
    if not isinstance(value, str):
        return value
    if items := tuple(item.strip() for item in value.split(",") if item.strip()):
        return items
    # An allowlist that came out empty must not quietly allow everything.
    raise ValueError("the list names nothing")


CommaList = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_at_commas)]


class TransportSettings(EnvSettings):
    """The `CLICKHOUSE_MCP_*` settings about listening."""

    model_config = SettingsConfigDict(env_prefix="CLICKHOUSE_MCP_")

    server_transport: Literal["stdio", "http", "sse"] = "stdio"
    bind_host: str = "127.0.0.1"
    bind_port: int = Field(default=8000, ge=0, le=65535)
    auth_token: SecretStr | None = None
    auth_disabled: bool = False
    allowed_hosts: CommaList = ()
    allowed_origins: CommaList = ()

    @field_validator("server_transport", mode="before")
    @classmethod
    def _any_case(cls, transport: object) -> object:
        return transport.strip().lower() if isinstance(transport, str) else transport
