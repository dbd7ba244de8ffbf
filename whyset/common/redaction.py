"""Strikes secrets out of text: those that are configured, and whatever has the shape of one."""

import os
import re
from urllib.parse import unquote

from dotenv import dotenv_values

from whyset.common.settings import read_env_file

_SECRET_SETTING = re.compile(r"(?i)(WHYSET|CLICKHOUSE|PROMETHEUS|LLM)_\w*(TOKEN|PASSWORD|SECRET|_KEY)")
_IN_URL = re.compile(r"(?<=://)[^/\s:@]*:([^\s]+)(?=@)")
_SHAPES = (r"whyset_[\w-]{43}", r"(?<=Bearer )\S+", _IN_URL.pattern, r"(?:(?<=token=)|(?<=key=)|(?<=sign=))[^\s&'\"]+")
# A shorter one would strike out ordinary words, and so give itself away.
_MIN_SECRET = 6


class Redactor:
    def __init__(self) -> None:
        known = sorted((each for each in _configured_secrets() if len(each) >= _MIN_SECRET), key=len, reverse=True)
        self._pattern = re.compile("|".join([*map(re.escape, known), *_SHAPES]))

    def clean(self, text: str) -> str:
        return self._pattern.sub("***", text)


def _configured_secrets() -> list[str]:
    secrets = []
    for name, value in [*dotenv_values(".env", encoding=read_env_file().encoding).items(), *os.environ.items()]:
        if value and _SECRET_SETTING.fullmatch(name):
            secrets.append(value.strip())
        elif value and name.upper().startswith(("WHYSET_", "PROMETHEUS_", "LLM_")) and (found := _IN_URL.search(value)):
            secrets += [found[1], unquote(found[1])]
    return secrets
