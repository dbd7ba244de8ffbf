"""The settings of the HTTP service."""

from pydantic import Field
from pydantic_settings import SettingsConfigDict

from whyset.settings import EnvSettings


class ServiceSettings(EnvSettings):
    model_config = SettingsConfigDict(env_prefix="WHYSET_")

    rate_limit: int = Field(default=3_000, ge=0)
    """Requests a minute, for each caller. 0 is no limit."""
    max_body_bytes: int = Field(default=10_000_000, ge=1_000)
