"""The settings of notifications."""

import logging
from typing import Annotated

from pydantic import Field
from pydantic_settings import SettingsConfigDict

from whyset.errors import InputError
from whyset.settings import EnvSettings

logger = logging.getLogger(__name__)

Minutes = Annotated[float, Field(ge=0, le=60 * 24 * 30)]


class NotificationSettings(EnvSettings):
    model_config = SettingsConfigDict(env_prefix="WHYSET_")

    public_url: Annotated[str, Field(max_length=200, pattern=r"^https?://[^\s<>()|?#@]+$")] | None = None
    notify_flap_changes: Annotated[int, Field(ge=2)] = 4
    notify_flap_minutes: Minutes = 60
    notify_settle_minutes: Minutes = 15
    notify_failure_minutes: Minutes = 60
    notify_give_up_minutes: Minutes = 360
    notify_timeout_seconds: Annotated[float, Field(gt=0, le=120)] = 10

    @classmethod
    def load_or_default(cls) -> "NotificationSettings":
        """A slip in a setting must not keep a result from being stored, or a message from being sent."""
        try:
            return cls.load()
        except InputError as error:
            logger.error("Notifications use their default settings. %s", error)
            return cls.model_construct()
