"""The `LLM_*` settings."""

import json
import re
from dataclasses import dataclass, field
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import (
    Field,
    HttpUrl,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    field_validator,
    model_validator,
)
from pydantic_settings import NoDecode, SettingsConfigDict

from whyset.common.errors import InputError
from whyset.common.settings import EnvSettings


@dataclass(frozen=True)
class Target:
    """One model at one endpoint."""

    model: str
    base_url: str = field(repr=False)
    api_key: SecretStr | None
    extra_body: dict[str, Any] = field(repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    @property
    def hostname(self) -> str:
        return urlsplit(self.base_url).hostname or ""


class ModelSettings(EnvSettings):
    model_config = SettingsConfigDict(env_prefix="LLM_", str_strip_whitespace=True, allow_inf_nan=False)

    base_url: str | None = Field(default=None, repr=False)
    api_key: SecretStr | None = None
    model: str | None = None
    extra_body: Annotated[dict[str, Any], NoDecode] = Field(default={}, repr=False)

    fallback_model: str | None = None
    fallback_base_url: str | None = Field(default=None, repr=False)
    fallback_api_key: SecretStr | None = None
    fallback_extra_body: Annotated[dict[str, Any] | None, NoDecode] = Field(default=None, repr=False)

    localhost: str | None = None
    """What `localhost` in a model's URL stands for. In a container, that is the machine that it runs on."""

    timeout: PositiveFloat = 120
    connect_timeout: PositiveFloat = 10
    retries: NonNegativeInt = 2
    max_output_tokens: PositiveInt = 4096
    context_tokens: PositiveInt | None = None

    budget_steps: PositiveInt = 200
    budget_tokens: PositiveInt = 500_000
    budget_seconds: PositiveFloat = 900
    budget_repeats: PositiveInt = 3

    mask_columns: Annotated[tuple[str, ...], NoDecode] = ()
    mask_patterns: Annotated[tuple[re.Pattern[str], ...], NoDecode] = ()

    @property
    def configured(self) -> bool:
        return bool(self.base_url and self.model)

    def require(self, purpose: str = "This") -> None:
        """Without a model, raise an error that names the settings to add: "<purpose> needs a model. …"."""
        missing = [name for name, value in (("LLM_BASE_URL", self.base_url), ("LLM_MODEL", self.model)) if not value]
        if missing:
            key = "" if self.api_key else " Add LLM_API_KEY if the endpoint asks for one."
            raise InputError(f"{purpose} needs a model. Set {', '.join(missing)}.{key}")

    def targets(self) -> list[Target]:
        """The model, then its fallback. A key is never sent to an endpoint other than its own."""
        if not (self.base_url and self.model):
            return []
        first = Target(self.model, self._reachable(self.base_url), self.api_key, self.extra_body)
        if not self.fallback_model:
            return [first]
        url = self.fallback_base_url or self.base_url
        key, body = (self.api_key, self.extra_body) if url == self.base_url else (None, {})
        if self.fallback_extra_body is not None:
            body = self.fallback_extra_body
        return [first, Target(self.fallback_model, self._reachable(url), self.fallback_api_key or key, body)]

    def _reachable(self, url: str) -> str:
        parts = urlsplit(url)
        if not self.localhost or parts.hostname not in ("localhost", "127.0.0.1", "::1"):
            return url
        user, at, _ = parts.netloc.rpartition("@")
        return parts._replace(netloc=f"{user}{at}{self.localhost}" + (f":{parts.port}" if parts.port else "")).geturl()

    @field_validator("base_url", "fallback_base_url")
    @classmethod
    def _endpoint(cls, url: str | None) -> str | None:
        if not url:
            return None
        try:
            parsed = HttpUrl(url)
        except ValueError:
            raise ValueError("give a URL such as http://localhost:11434/v1") from None
        parts = urlsplit(str(parsed))
        return parts._replace(path=parts.path.rstrip("/").removesuffix("/chat/completions"), fragment="").geturl()

    @field_validator("api_key", "fallback_api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("a key holds printable ASCII only")
        return SecretStr(text) if text else None

    @field_validator("extra_body", "fallback_extra_body", mode="before")
    @classmethod
    def _json_object(cls, value: object) -> object:
        try:
            return json.loads(value) if isinstance(value, str) else value
        except ValueError:
            raise ValueError('give a JSON object such as {"enable_thinking": false}') from None

    @field_validator("mask_columns", mode="before")
    @classmethod
    def _names(cls, value: object) -> object:
        return _listed(value, r"[,，;\s]+")

    @field_validator("mask_patterns", mode="before")
    @classmethod
    def _expressions(cls, value: object) -> object:
        return _listed(value, r"\r?\n")

    @model_validator(mode="after")
    def _fallback_is_named(self) -> Self:
        if self.fallback_base_url and not self.fallback_model:
            raise ValueError("LLM_FALLBACK_BASE_URL needs LLM_FALLBACK_MODEL")
        return self


def _listed(value: object, separator: str) -> object:
    if not isinstance(value, str):
        return value
    if not re.match(r'\s*\[\s*("|\]\s*$)', value):
        return [item.strip() for item in re.split(separator, value) if item.strip()]
    try:
        return json.loads(value)
    except ValueError:
        # Taken for one pattern, a broken list would mask the wrong text without a word.
        raise ValueError("this starts like a JSON list but is not one; in JSON, write \\ as \\\\") from None
