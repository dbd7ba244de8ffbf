"""Settings, from the environment or a `.env` file in the working folder."""

from pathlib import Path
from typing import Self

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from whyset.errors import InputError


class EnvSettings(BaseSettings):
    """Base of every group of settings, so that all are read and reported alike."""

    model_config = SettingsConfigDict(
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        hide_input_in_errors=True,
    )

    @classmethod
    def load(cls) -> Self:
        """Read the settings. A wrong one is named, and its value is not shown: it may be a secret."""
        try:
            return cls()
        except UnicodeDecodeError as error:
            raise InputError(".env is not UTF-8 text. Save it as UTF-8.") from error
        except ValidationError as error:
            faults = [f"{cls._variable(fault['loc'])}{fault['msg']}" for fault in error.errors()]
            raise InputError("Wrong setting: " + "; ".join(faults)) from None

    @classmethod
    def _variable(cls, location: tuple[int | str, ...]) -> str:
        if not location:
            return ""
        name = str(location[0])
        prefix = cls.model_config.get("env_prefix", "") if name in cls.model_fields else ""
        return f"{prefix}{name}: ".upper()


class Settings(EnvSettings):
    """The `WHYSET_*` settings."""

    model_config = SettingsConfigDict(env_prefix="WHYSET_")

    home: Path = Field(default_factory=lambda: Path.home() / ".whyset")
    runbooks: Path = Path("runbooks")
    database_url: SecretStr | None = None
    mcp_url: str | None = None
    api_token: SecretStr | None = None

    @field_validator("home", "runbooks")
    @classmethod
    def _expand_home(cls, path: Path) -> Path:
        return path.expanduser()
