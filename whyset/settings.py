"""Settings, from the environment or a `.env` file in the working folder."""

import io
import re
import unicodedata
from pathlib import Path
from typing import Annotated, Self

from dotenv.parser import Binding, parse_stream
from pydantic import AfterValidator, AliasChoices, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from whyset.errors import InputError

_NOT_TEXT = ".env is not UTF-8 text. Save it as UTF-8."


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
            _check_env_file(cls._variables())
            return cls()
        except OSError as error:
            raise InputError(f"Can't read {error.filename}: {error.strerror}.") from None
        except UnicodeDecodeError as error:
            raise InputError(_NOT_TEXT) from error
        except ValidationError as error:
            faults = [f"{cls._variable(fault['loc'])}{fault['msg']}" for fault in error.errors()]
            raise InputError("Wrong setting: " + "; ".join(faults)) from None

    @classmethod
    def _variables(cls) -> list[str]:
        names: list[object] = []
        for name, field in cls.model_fields.items():
            alias = field.validation_alias or cls.model_config.get("env_prefix", "") + name
            names += alias.choices if isinstance(alias, AliasChoices) else [alias]
        return [str(name).upper() for name in names]

    @classmethod
    def _variable(cls, location: tuple[int | str, ...]) -> str:
        if not location:
            return ""
        name = str(location[0])
        prefix = cls.model_config.get("env_prefix", "") if name in cls.model_fields else ""
        return f"{prefix}{name}: ".upper()


def _check_env_file(variables: list[str]) -> None:
    """python-dotenv passes over a line that it can't read, and the default would then apply unnoticed.

    Lines for other programs are left alone.
    """
    if not (path := Path(".env")).is_file():
        return
    if "\0" in (text := path.read_text(encoding="utf-8-sig")):
        raise InputError(_NOT_TEXT)
    ours = re.compile(rf"(?i)(?<![A-Z0-9_])({'|'.join(variables)})(?![A-Z0-9_])")
    for binding in parse_stream(io.StringIO(text)):
        written = binding.original.string
        if (found := ours.search(written if binding.error else binding.key or "")) and (
            fault := _fault(binding, found[1])
        ):
            line = binding.original.line + written.count("\n", 0, len(written) - len(written.lstrip()))
            raise InputError(f".env:{line}: {found[1].upper()} {fault}")


def _fault(binding: Binding, name: str) -> str | None:
    if binding.key and binding.key.upper() == name.upper() and not binding.error:
        value = binding.value or ""
    elif "Cf" in map(unicodedata.category, binding.key or ""):
        return "has an invisible character beside its name. Type the line again."
    else:
        return "can't be read. Write NAME=value, with a plain = and nothing before the name, and close any quotation."
    if value.startswith(tuple("“”‘’＂")):
        return 'stands in curly quotes. Use straight ones ("), or none.'
    if "Cf" in map(unicodedata.category, value) or "\xa0" in value:
        return "holds an invisible character or a no-break space. Type the value again."
    if re.search(r"[\a\b\f\v]|^[A-Za-z]:(\\.*)?[\t\r\n]", value):
        return "has a backslash between double quotes, which makes a control character. Use single quotes."
    if re.search(r"\n(export )?[A-Z_]+=", value):
        return "opens a quotation that runs on over the next setting. Close it."
    return None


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
    public_url: Annotated[str, Field(max_length=200, pattern=r"^https?://[^\s<>()|?#@]+$")] | None = None
    mcp_token: SecretStr | None = None
    api_token: SecretStr | None = None
