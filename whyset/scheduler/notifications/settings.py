"""The settings of notifications."""

from datetime import timedelta
from typing import Annotated

from pydantic import Field
from pydantic_settings import SettingsConfigDict

from whyset.scheduler.settings import Length
from whyset.settings import EnvSettings

Pause = Annotated[Length, Field(le=timedelta(days=30))]


class NotificationSettings(EnvSettings):
    model_config = SettingsConfigDict(env_prefix="WHYSET_")

    notify_flap_changes: Annotated[int, Field(ge=2)] = 4
    notify_flap_within: Pause = timedelta(hours=1)
    notify_settle_after: Pause = timedelta(minutes=15)
    notify_failure_every: Pause = timedelta(hours=1)
    notify_give_up_after: Pause = timedelta(hours=6)
    notify_timeout: Annotated[Length, Field(gt=timedelta(0), le=timedelta(minutes=2))] = timedelta(seconds=10)
