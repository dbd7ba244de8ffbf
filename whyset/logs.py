"""Logs on stderr, a JSON object a line, or text on a terminal. Secrets are struck out of every line."""

import logging
import os
import re
import sys
from typing import Annotated, Literal
from urllib.parse import unquote

import structlog
from dotenv import dotenv_values
from pydantic import BeforeValidator
from pydantic_settings import SettingsConfigDict
from structlog.typing import EventDict, Processor

from whyset.settings import EnvSettings

_SECRET_SETTING = re.compile(r"(?i)(WHYSET|CLICKHOUSE|LLM)_\w*(TOKEN|PASSWORD|SECRET|API_KEY)")
_IN_URL = re.compile(r"(?<=://)[^/\s:@]*:([^\s]+)(?=@)")
_SHAPES = (r"whyset_[\w-]{43}", r"(?<=Bearer )\S+", _IN_URL.pattern, r"(?:(?<=token=)|(?<=key=)|(?<=sign=))[^\s&'\"]+")
# A shorter one would strike out ordinary words, and so give itself away.
_MIN_SECRET = 6
_any_case = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class LogSettings(EnvSettings):
    model_config = SettingsConfigDict(env_prefix="WHYSET_")

    log_level: Annotated[Literal["debug", "info", "warning", "error"], _any_case] = "info"
    log_format: Annotated[Literal["auto", "json", "text"], _any_case] = "auto"


class Redactor:
    def __init__(self) -> None:
        known = sorted((each for each in _configured_secrets() if len(each) >= _MIN_SECRET), key=len, reverse=True)
        self._pattern = re.compile("|".join([*map(re.escape, known), *_SHAPES]))

    def clean(self, text: str) -> str:
        return self._pattern.sub("***", text)

    def __call__(self, _: object, __: str, event: EventDict) -> EventDict:
        return {name: self.clean(each) if isinstance(each, str) else each for name, each in event.items()}


def configure_logging() -> None:
    settings = LogSettings.load()
    as_text = settings.log_format == "text" or (settings.log_format == "auto" and sys.stderr.isatty())
    renderer: Processor = (
        structlog.dev.ConsoleRenderer(colors=False)
        if as_text
        else structlog.processors.JSONRenderer(ensure_ascii=False)
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[
                structlog.processors.TimeStamper("iso", key="time"),
                structlog.stdlib.add_log_level,
                structlog.stdlib.add_logger_name,
                structlog.stdlib.ExtraAdder(),
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                structlog.processors.format_exc_info,
                Redactor(),
                renderer,
            ]
        )
    )
    # Libraries stay at WARNING: below it they log whole URLs, and a chat bot's URL is a secret.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("whyset").setLevel(settings.log_level.upper())
    logging.captureWarnings(True)


def _configured_secrets() -> list[str]:
    secrets = []
    for name, value in [*dotenv_values(".env", encoding="utf-8-sig").items(), *os.environ.items()]:
        if value and _SECRET_SETTING.fullmatch(name):
            secrets.append(value.strip())
        elif value and name.upper().startswith(("WHYSET_", "LLM_")) and (found := _IN_URL.search(value)):
            secrets += [found[1], unquote(found[1])]
    return secrets
