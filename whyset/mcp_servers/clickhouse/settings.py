"""Where the data is and how much a query may take. Names that mcp-clickhouse has mean the same here."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import SettingsConfigDict

from whyset.common.settings import CommaList, EnvSettings

IN_MEMORY = ":memory:"
MIB = 1024 * 1024


class QueryLimit(EnvSettings):
    """Apart, since a process that only calls an MCP server reads no other `CLICKHOUSE_*` setting."""

    query_timeout: float = Field(default=30, gt=0, le=86_400, validation_alias="CLICKHOUSE_MCP_QUERY_TIMEOUT")


class ClickHouseSettings(QueryLimit):
    """The `CLICKHOUSE_*` and `CHDB_*` settings. Without a host, the data is in chDB."""

    model_config = SettingsConfigDict(env_prefix="CLICKHOUSE_", populate_by_name=True)

    enabled: bool = True
    host: str | None = None
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    user: str = "default"
    password: SecretStr = SecretStr("")
    database: str | None = None
    role: str | None = None
    secure: bool = True
    verify: bool = True
    server_host_name: str | None = None
    proxy_path: str = ""
    connect_timeout: int = Field(default=30, gt=0)
    send_receive_timeout: Annotated[int, Field(gt=0)] | None = None
    ca_cert: str | None = None
    client_cert: str | None = None
    client_cert_key: str | None = None
    tls_mode: Literal["mutual", "proxy", "strict"] | None = None

    chdb_enabled: bool = Field(default=False, validation_alias="CHDB_ENABLED")
    chdb_data_path: str | Path = Field(default=IN_MEMORY, validation_alias="CHDB_DATA_PATH")

    max_workers: int = Field(default=10, gt=0, validation_alias="CLICKHOUSE_MCP_MAX_WORKERS")
    max_rows: int = Field(default=1_000, gt=0, validation_alias="CLICKHOUSE_MCP_MAX_ROWS")
    max_bytes: int = Field(default=MIB // 4, ge=256, validation_alias="CLICKHOUSE_MCP_MAX_BYTES")
    tag_max_rows: int = Field(default=1_000_000, gt=0, validation_alias="CLICKHOUSE_MCP_TAG_MAX_ROWS")
    tag_max_bytes: int = Field(default=128 * MIB, ge=256, validation_alias="CLICKHOUSE_MCP_TAG_MAX_BYTES")
    max_memory: int = Field(default=2048 * MIB, ge=0, validation_alias="CLICKHOUSE_MCP_MAX_MEMORY")
    max_rows_read: int = Field(default=0, ge=0, validation_alias="CLICKHOUSE_MCP_MAX_ROWS_READ")

    allowed_databases: CommaList = Field(default=(), validation_alias="CLICKHOUSE_MCP_ALLOWED_DATABASES")
    allowed_tables: CommaList = Field(default=(), validation_alias="CLICKHOUSE_MCP_ALLOWED_TABLES")
    allowed_functions: CommaList = Field(default=(), validation_alias="CLICKHOUSE_MCP_ALLOWED_FUNCTIONS")
    audit_log: Path | None = Field(default=None, validation_alias="CLICKHOUSE_MCP_AUDIT_LOG")

    @classmethod
    def embedded(cls, path: str | Path) -> "ClickHouseSettings":
        """The defaults on one chDB folder, whatever the environment and `.env` say."""
        return cls.model_construct(chdb_data_path=str(path))

    @property
    def is_embedded(self) -> bool:
        return not (self.enabled and self.host)

    @property
    def chdb_folder(self) -> Path | None:
        """None for an engine in memory."""
        return None if str(self.chdb_data_path) == IN_MEMORY else Path(self.chdb_data_path).expanduser().resolve()

    @field_validator("host")
    @classmethod
    def _bare_host(cls, host: str | None) -> str | None:
        if host and (any(mark in host for mark in "/@ ") or host.count(":") == 1):
            raise ValueError("give the host name alone; the rest goes in CLICKHOUSE_PORT and CLICKHOUSE_SECURE")
        return host

    @field_validator("tls_mode", mode="before")
    @classmethod
    def _any_case(cls, mode: object) -> object:
        return mode.strip().lower() if isinstance(mode, str) else mode

    @field_validator("allowed_tables")
    @classmethod
    def _qualified(cls, tables: tuple[str, ...]) -> tuple[str, ...]:
        if not all(all(table.partition(".")) for table in tables):
            raise ValueError("write each table as database.table")
        return tables
