"""Where Prometheus is, and how much a query may take."""

from typing import Annotated

from pydantic import Field, SecretStr
from pydantic_settings import SettingsConfigDict

from whyset.common.settings import EnvSettings

_MIB = 1024 * 1024


class PrometheusSettings(EnvSettings):
    model_config = SettingsConfigDict(env_prefix="PROMETHEUS_", str_strip_whitespace=True)

    url: Annotated[str, Field(pattern=r"^https?://[^\s?#]+$")] | None = Field(default=None, repr=False)
    username: str | None = None
    password: SecretStr = SecretStr("")
    token: SecretStr | None = None
    org_id: Annotated[str, Field(pattern=r"^[ -~]+$")] | None = None
    """The tenant, for Mimir and Cortex."""
    ca_cert: str | None = None
    query_timeout: float = Field(default=30, gt=0, le=3_600)
    max_points: int = Field(default=2_000, gt=0)
    """In a reply that a model reads."""
    max_bytes: int = Field(default=128 * _MIB, ge=256)
    """Of any one reply from Prometheus."""
