"""Settings, from the environment or a `.env` file in the working folder. ClickHouse and the model have their own."""

import io
import re
import unicodedata
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal, Self

from dotenv.parser import Binding, parse_stream
from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from whyset.common.errors import InputError
from whyset.common.files import Decoded, NotText, decode
from whyset.common.times import parse_duration

_any_case = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class EnvSettings(BaseSettings):
    """Base of every group of settings, so that all are read and reported alike."""

    model_config = SettingsConfigDict(
        env_prefix="WHYSET_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        hide_input_in_errors=True,
        # Most commands read few of the groups.
        defer_build=True,
    )

    @classmethod
    def load(cls) -> Self:
        """Read the settings. A wrong one is named, and its value is not shown: it may be a secret."""
        try:
            text, encoding = read_env_file()
            _check_env_file(text, cls._variables())
            return cls(_env_file_encoding=encoding)
        except OSError as error:
            raise InputError(f"Can't read {error.filename}: {error.strerror}.") from None
        except UnicodeDecodeError:  # From a pipe, which only python-dotenv reads.
            raise NotText(".env") from None
        except ValidationError as error:
            faults = [f"{cls._variable(fault['loc'])}{fault['msg']}" for fault in error.errors()]
            raise InputError("Wrong setting: " + "; ".join(faults)) from None

    @classmethod
    def _variables(cls) -> list[str]:
        names: list[object] = []
        for name, field in cls.model_fields.items():
            alias = field.validation_alias or cls.model_config.get("env_prefix", "") + name
            names += alias.choices if isinstance(alias, AliasChoices) else [alias]
        return [str(name).upper() for name in names]

    @classmethod
    def _variable(cls, location: tuple[int | str, ...]) -> str:
        if not location:
            return ""
        name = str(location[0])
        prefix = cls.model_config.get("env_prefix", "") if name in cls.model_fields else ""
        return f"{prefix}{name}: ".upper()


def read_env_file() -> Decoded:
    """With the encoding in which python-dotenv is to open it."""
    path = Path(".env")
    text, encoding = decode(path.read_bytes() if path.is_file() else b"", path)
    return Decoded(re.sub(r"\r\n?", "\n", text), "utf-8-sig" if encoding == "utf_8" else encoding)


def _check_env_file(text: str, variables: list[str]) -> None:
    """python-dotenv passes over a line that it can't read, and the default would then apply unnoticed.

    Lines for other programs are left alone.
    """
    ours = re.compile(rf"(?i)(?<![A-Z0-9_])({'|'.join(variables)})(?![A-Z0-9_])")
    for binding in parse_stream(io.StringIO(text)):
        written = binding.original.string
        if (found := ours.search(written if binding.error else binding.key or "")) and (
            fault := _fault(binding, found[1])
        ):
            line = binding.original.line + written.count("\n", 0, len(written) - len(written.lstrip()))
            raise InputError(f".env:{line}: {found[1].upper()} {fault}")


def _fault(binding: Binding, name: str) -> str | None:
    if binding.key and binding.key.upper() == name.upper() and not binding.error:
        value = binding.value or ""
    elif "Cf" in map(unicodedata.category, binding.key or ""):
        return "has an invisible character beside its name. Type the line again."
    else:
        return "can't be read. Write NAME=value, with a plain = and nothing before the name, and close any quotation."
    if value.startswith(tuple("“”‘’＂")):
        return 'stands in curly quotes. Use straight ones ("), or none.'
    if "Cf" in map(unicodedata.category, value) or "\xa0" in value:
        return "holds an invisible character or a no-break space. Type the value again."
    if re.search(r"[\a\b\f\v]|^[A-Za-z]:(\\.*)?[\t\r\n]", value):
        return "has a backslash between double quotes, which makes a control character. Use single quotes."
    if re.search(r"\n(export )?[A-Z_]+=", value):
        return "opens a quotation that runs on over the next setting. Close it."
    return None


Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser())]


class HomeSettings(EnvSettings):
    """Just `WHYSET_HOME`, for what must work whatever the other settings are."""

    home: Folder = Field(default_factory=lambda: Path.home() / ".whyset")


class LinkSettings(EnvSettings):
    public_url: Annotated[str, Field(max_length=200, pattern=r"^https?://[^\s<>()|?#@]+$")] | None = None


class Settings(HomeSettings, LinkSettings):
    """Where things are, and the tokens."""

    runbooks: Folder = Path("runbooks")
    database_url: SecretStr | None = None
    mcp_url: Annotated[str, Field(pattern=r"^https?://\S+$")] | None = None
    mcp_token: SecretStr | None = None
    mcp_timeout: Annotated[float, Field(gt=0, le=86_400)] | None = None
    """Seconds for one call to another process's MCP server. By default a little over the limit on a query."""
    mcp_servers: Folder | None = None
    """The file that lists other MCP servers."""
    api_token: SecretStr | None = None
    secret_key: Annotated[SecretStr, Field(min_length=16)] | None = None
    second_approver: bool = False
    """No edit goes live until somebody other than its author has approved it."""


class LogSettings(EnvSettings):
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _any_case] = "info"
    log_format: Annotated[Literal["auto", "json", "text"], _any_case] = "auto"


class ServiceSettings(EnvSettings):
    rate_limit: int = Field(default=3_000, ge=0)
    """Requests a minute, for each caller. 0 is no limit."""
    max_body_bytes: int = Field(default=10_000_000, ge=1_000)


class AssistantSettings(HomeSettings):
    ask_steps: int = Field(default=10, ge=1, le=100)
    """Replies of the model, for one question that no runbook covers."""
    history_tokens: int = Field(default=3_000, ge=100)
    skills: Folder | None = None
    skill_scripts: str = ""
    """The skills whose scripts may run, by name, with commas between."""
    skill_seconds: float = Field(default=20, gt=0, le=600)


def _redis_url(url: SecretStr) -> SecretStr:
    if not url.get_secret_value().startswith(("redis://", "rediss://", "redis+socket://")):
        raise ValueError("it should look like redis://:password@host:6379/0")
    return url


def _zero_or_a_day_at_least(length: timedelta) -> timedelta:
    if timedelta(0) < length < timedelta(days=1):
        raise ValueError("keep runs for 1d or more (m is minutes), or for ever with 0")
    return length


Length = Annotated[timedelta, BeforeValidator(lambda text: parse_duration(text) if isinstance(text, str) else text)]


class RunSettings(EnvSettings):
    concurrency: Annotated[int, Field(ge=1, le=64)] = 4
    """Runs at once in each process, whoever started them."""
    lease: Annotated[Length, Field(ge=timedelta(seconds=2), le=timedelta(hours=1))] = timedelta(seconds=10)
    """How long after its worker dies a run is taken over."""
    max_attempts: Annotated[int, Field(ge=1)] = 5
    """A run fails once this many workers have died holding it: it may be what kills them."""
    outage_retries: Annotated[int, Field(ge=0, le=10)] = 2


class SchedulerSettings(EnvSettings):
    redis_url: Annotated[SecretStr, AfterValidator(_redis_url)] | None = None
    retention: Annotated[Length, AfterValidator(_zero_or_a_day_at_least)] = timedelta(days=90)
    """Zero keeps everything."""


Pause = Annotated[Length, Field(le=timedelta(days=30))]


class NotificationSettings(LinkSettings):
    notify_flap_changes: Annotated[int, Field(ge=2)] = 4
    notify_flap_within: Pause = timedelta(hours=1)
    notify_settle_after: Pause = timedelta(minutes=15)
    notify_gather: Pause = timedelta(minutes=5)
    notify_failure_every: Pause = timedelta(hours=1)
    notify_give_up_after: Pause = timedelta(hours=6)
    notify_timeout: Annotated[Length, Field(gt=timedelta(0), le=timedelta(minutes=2))] = timedelta(seconds=10)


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
