"""Settings of workers and beat."""

from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr
from pydantic_settings import SettingsConfigDict

from whyset.runbooks.times import parse_duration
from whyset.settings import EnvSettings


def _redis_url(url: SecretStr) -> SecretStr:
    if not url.get_secret_value().startswith(("redis://", "rediss://", "redis+socket://")):
        raise ValueError("it should look like redis://:password@host:6379/0")
    return url


def _zero_or_a_day_at_least(length: timedelta) -> timedelta:
    if timedelta(0) < length < timedelta(days=1):
        raise ValueError("keep runs for 1d or more (m is minutes), or for ever with 0")
    return length


Length = Annotated[timedelta, BeforeValidator(lambda text: parse_duration(text) if isinstance(text, str) else text)]


class SchedulerSettings(EnvSettings):
    model_config = SettingsConfigDict(env_prefix="WHYSET_")

    redis_url: Annotated[SecretStr, AfterValidator(_redis_url)] | None = None
    concurrency: Annotated[int, Field(ge=1, le=64)] = 4
    """Runs at once, in each worker."""
    lease: Annotated[Length, Field(ge=timedelta(seconds=2), le=timedelta(hours=1))] = timedelta(seconds=10)
    """How long after its worker dies a run is taken over."""
    max_attempts: Annotated[int, Field(ge=1)] = 5
    """A run fails once this many workers have died holding it: it may be what kills them."""
    outage_retries: Annotated[int, Field(ge=0, le=10)] = 2
    retention: Annotated[Length, AfterValidator(_zero_or_a_day_at_least)] = timedelta(days=90)
    """Zero keeps everything."""
