"""The examples that operators keep beside a runbook, in `<runbook>.test.yaml`."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from whyset.errors import NotFoundError
from whyset.rules.result import Status
from whyset.runbooks.files import YamlText, read_text
from whyset.runbooks.model import Runbook
from whyset.runbooks.pasted import unwrapped

Causes = dict[str, list[str] | str]


class Example(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    facts: dict[str, dict[str, str | None] | list[str] | None]
    """A tag that is left out is empty."""
    verdicts: Causes
    """All of them: a key or a cause that is left out fails the example."""
    possible: Causes | None = None
    status: Status | None = None


class _Examples(BaseModel):
    model_config = ConfigDict(extra="forbid")

    tests: list[Example] = Field(min_length=1)


def examples_path(runbook: Runbook) -> Path:
    return Path(runbook.file).with_suffix(".test.yaml")


def read_examples(path: Path) -> list[Example]:
    if not path.exists():
        raise NotFoundError(f"There is no {path}. Write `tests:` there, each with `name`, `facts` and `verdicts`.")
    return parse_examples(read_text(path), str(path))


def parse_examples(text: str, file: str) -> list[Example]:
    return YamlText("\n".join(unwrapped(text)), file).validate(_Examples).tests
