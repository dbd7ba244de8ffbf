"""Agent Skills: folders with a `SKILL.md`, read afresh for each question."""

import logging
import os
import re
import signal
import subprocess
import sys
import tempfile
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import anyio
import yaml

from whyset.common.errors import InputError, NotFoundError, WhysetError, did_you_mean
from whyset.common.files import front_matter_of, read_bounded
from whyset.common.settings import AssistantSettings

logger = logging.getLogger(__name__)

SHIPPED = Path(__file__).parent / "shipped_skills"
MAX_FILE_BYTES = 100_000
MAX_OUTPUT_BYTES = 20_000
_MOST_FILES_LISTED = 100
_LONGEST_DESCRIPTION = 1_024


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    folder: Path
    may_run: bool

    def files(self) -> list[str]:
        paths = (path.relative_to(self.folder) for path in self.folder.rglob("*") if path.is_file())
        shown = (path.as_posix() for path in paths if not _is_hidden(path) and path.name != "SKILL.md")
        return sorted(islice(shown, _MOST_FILES_LISTED))

    def read(self, name: str) -> str:
        try:
            return read_bounded(self.file(name), MAX_FILE_BYTES)
        except NotFoundError:
            raise
        except InputError:
            raise InputError(f"{name} is not UTF-8 text of at most {MAX_FILE_BYTES:,} bytes.") from None

    def file(self, name: str) -> Path:
        """Never one outside the folder, by `..` or by a link."""
        with suppress(OSError, ValueError, RuntimeError):
            path, folder = (self.folder / name).resolve(), self.folder.resolve()
            if path.is_relative_to(folder) and path.is_file() and not _is_hidden(path.relative_to(folder)):
                return path
        raise NotFoundError(f"The skill {self.name} has no file {name}. {did_you_mean(name, self.files())}")


class Skills:
    def __init__(self, settings: AssistantSettings) -> None:
        """A user's skill replaces a shipped one of the same name."""
        self._seconds = settings.skill_seconds
        if settings.skills and not settings.skills.is_dir():
            raise InputError("WHYSET_SKILLS is not a folder.")
        allowed = {name.strip() for name in settings.skill_scripts.split(",")}
        self.all: dict[str, Skill] = {}
        self.problems: list[str] = []
        for root in (SHIPPED, settings.skills or settings.home / "skills"):
            for path in sorted(root.glob("*/SKILL.md")):
                try:
                    skill = self._read(path, allowed)
                    self.all[skill.name] = skill
                except InputError as error:
                    self.problems.append(f"{path.parent.name} is skipped: {str(error).replace(str(path), 'SKILL.md')}")
        for problem in self.problems:
            logger.warning("Skill %s", problem)

    def named(self, name: str) -> Skill:
        if name not in self.all:
            raise NotFoundError(f"No skill is named {name}. {did_you_mean(name, self.all)}")
        return self.all[name]

    async def run(self, name: str, script: str, arguments: Sequence[str]) -> str:
        """With no shell, no input and none of whyset's environment, in an empty folder."""
        skill = self.named(name)
        if not skill.may_run:
            raise InputError(f"The scripts of {name} may not run. An admin can allow them in WHYSET_SKILL_SCRIPTS.")
        path = skill.file(script)
        if not path.is_relative_to(skill.folder.resolve() / "scripts"):
            raise InputError("Only files in the skill's scripts folder can run.")
        command = [sys.executable, "-I", "-X", "utf8", str(path)] if path.suffix == ".py" else [str(path)]
        with tempfile.TemporaryDirectory() as folder:
            try:
                process = await anyio.open_process(
                    [*command, *arguments],
                    stdin=subprocess.DEVNULL,
                    stderr=subprocess.STDOUT,
                    cwd=folder,
                    env={"PATH": os.defpath, "LANG": "C.UTF-8", "HOME": folder},
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                raise InputError(f"{script} can't start: {getattr(error, 'strerror', error)}.") from error
            output = b""
            assert process.stdout
            try:
                with anyio.move_on_after(self._seconds) as deadline:
                    async for chunk in process.stdout:
                        if len(output := output + chunk) > MAX_OUTPUT_BYTES:
                            raise WhysetError(f"{script} was stopped: it wrote over {MAX_OUTPUT_BYTES:,} bytes.")
                    await process.wait()
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)  # With whatever it has started.
                with anyio.CancelScope(shield=True):
                    await process.aclose()
        if deadline.cancelled_caught:
            raise WhysetError(f"{script} was stopped after {self._seconds:g} s (WHYSET_SKILL_SECONDS).")
        text = output.decode(errors="replace").replace(f"{skill.folder.resolve()}/", "")
        if process.returncode:
            raise WhysetError(f"{script} exited with {process.returncode}: {text}")
        return text

    def _read(self, path: Path, allowed: set[str]) -> Skill:
        lines = read_bounded(path, MAX_FILE_BYTES).splitlines()
        if (front := front_matter_of(lines)) is None:
            raise InputError("it does not start with front matter between two lines of ---.")
        fields = _fields("\n".join(lines[front]))
        description = fields.get("description")
        if not isinstance(description, str) or not description.strip():
            raise InputError("it needs a description.")
        # The folder names it, so that no SKILL.md can claim a name whose scripts are allowed.
        name = unicodedata.normalize("NFKC", path.parent.name)
        if (
            fields.get("name") != name
            or name != name.lower()
            or not re.fullmatch(r"(?=.{1,64}$)[^\W_]+(-[^\W_]+)*", name)
        ):
            self.problems.append(f"{name}: its name should be the folder's, in lower case with single hyphens.")
        description = " ".join(description.split())
        if len(description) > _LONGEST_DESCRIPTION:
            self.problems.append(f"{name}: its description is cut at {_LONGEST_DESCRIPTION:,} characters.")
        body = "\n".join(lines[front.stop + 1 :]).strip()
        return Skill(name, description[:_LONGEST_DESCRIPTION], body, path.parent, name in allowed)


def _fields(front_matter: str) -> dict[str, object]:
    # Skills in the wild have unquoted colons. Folded, a plain value is text whatever it holds.
    quoted = re.sub(r"(?m)^([\w-]+:) +([^'\"|>\[{#\s].*(?:\n +\S.*)*)", _folded, front_matter)
    try:
        fields = yaml.load(quoted, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        raise InputError("its front matter is not YAML.") from None
    return fields if isinstance(fields, dict) else {}


def _folded(field: re.Match[str]) -> str:
    return f"{field[1]} >-\n  {' '.join(field[2].split())}"


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") or part == "__pycache__" for part in path.parts)
