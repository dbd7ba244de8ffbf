"""Settings, from the environment or a `.env` file in the working folder."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, SecretStr, ValidationError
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


Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser())]


class HomeSettings(EnvSettings):
    """Just `WHYSET_HOME`, for what must work whatever the other settings are."""

    model_config = SettingsConfigDict(env_prefix="WHYSET_")

    home: Folder = Field(default_factory=lambda: Path.home() / ".whyset")


class Settings(HomeSettings):
    """The `WHYSET_*` settings."""

    runbooks: Folder = Path("runbooks")
    database_url: SecretStr | None = None
    mcp_url: Annotated[str, Field(pattern=r"^https?://\S+$")] | None = None
    mcp_token: SecretStr | None = None
    api_token: SecretStr | None = None
