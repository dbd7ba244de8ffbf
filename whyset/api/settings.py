"""The settings of the HTTP service."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field
from pydantic_settings import SettingsConfigDict

from whyset.settings import EnvSettings

_any_case = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class ServiceSettings(EnvSettings):
    model_config = SettingsConfigDict(env_prefix="WHYSET_")

    rate_limit: int = Field(default=3_000, ge=0)
    """Requests a minute, for each caller. 0 is no limit."""
    max_body_bytes: int = Field(default=10_000_000, ge=1_000)
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _any_case] = "info"
    log_format: Annotated[Literal["auto", "json", "text"], _any_case] = "auto"
