"""Fills in the starter runbook, from a real table if one is named, and writes it."""

import re
from pathlib import Path
from typing import Any

import anyio
import yaml
from jinja2 import Environment

from whyset.bootstrap import Services
from whyset.cli.csv_tables import identifier
from whyset.common.errors import InputError, did_you_mean
from whyset.mcp_servers.errors import QueryError
from whyset.runbooks.columns import kind_of_type

_HERE = Path(__file__).parent
_MOST_SIGNALS = 30
_UNIX_SECONDS = range(10**9, 4 * 10**9)


def write_starter(services: Services, name: str, table: str | None, key: str | None) -> list[Path]:
    if not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise InputError(f"“{name}” won't do as a name. Use up to 60 letters, digits and hyphens.")
    if key is not None and not re.fullmatch(r"\w+", key):
        raise InputError(f"--key “{key}” must be one word.")
    library = services.library
    runbook, examples = library.folder / f"{name}.md", library.folder / f"{name}.test.yaml"
    namesakes = [path for path, each in library.sound_files().items() if each.name == name]
    if taken := [path for path in (runbook, examples, *namesakes) if path.exists()]:
        raise InputError(f"{taken[0]} exists. Choose another name: `whyset init NAME`.")
    values = {"name": _in_yaml(name), "key": key or "pop"} | (_about(services, table, key) if table else {})
    template = Environment(trim_blocks=True, keep_trailing_newline=True).from_string(_text("runbook.md.j2"))
    files = {runbook: template.render(values), examples: _text("examples.yaml")}
    # Where there are runbooks already, a .env would hide their runs and versions behind a new WHYSET_HOME.
    if not (library.read_all() or Path(".env").exists()):
        files[Path(".env")] = _text("env")
        if not Path(".gitignore").exists():
            files[Path(".gitignore")] = ".env\n.whyset/\n"
    try:
        library.folder.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            path.touch(0o600 if path.name == ".env" else 0o666, exist_ok=False)
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Can't write {error.filename}: {error.strerror}.") from None
    return list(files)


def _about(services: Services, table: str, key: str | None) -> dict[str, Any]:
    if not services.data.has_data():
        raise InputError("--table needs CLICKHOUSE_HOST or CHDB_DATA_PATH. Run `whyset init` alone to get a .env.")
    try:
        described = anyio.run(services.source.call, "describe_table", {"table": table})
    except QueryError as error:
        raise InputError(str(error)) if error.kind == "query" else error from None
    columns = {column["name"]: column for column in described["columns"]}
    if key not in columns:
        wrong = f"{table} has no column {key}." if key else "--table needs --key, the column that a verdict is about."
        raise InputError(f"{wrong} {did_you_mean(key or '', columns)}")
    times = [_in_sql(name) for name, column in columns.items() if "DateTime" in column["type"]]
    times += [f"toDateTime({_in_sql(name)})" for name, column in columns.items() if name != key and _is_seconds(column)]
    if not times:
        raise InputError(f"{table} has no column of times or Unix seconds. Start from your table of metrics.")
    numbers = [
        _in_sql(name)
        for name, column in columns.items()
        if name != key and kind_of_type(column["type"]) == "number" and not _is_seconds(column)
    ]
    return {
        "numbers": numbers[:_MOST_SIGNALS],
        "table": f"{_in_sql(described['database'])}.{_in_sql(described['name'])}",
        "key_column": _in_sql(str(key)),
        "time": times[0],
        "columns": [" ".join(f"{name} {column['type']}".split()) for name, column in columns.items()],
    }


def _is_seconds(column: dict[str, Any]) -> bool:
    samples = [each for each in column["samples"] if each is not None]
    return bool(samples) and all(isinstance(each, int) and each in _UNIX_SECONDS for each in samples)


def _in_sql(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else identifier(name)


def _in_yaml(name: str) -> str:
    return yaml.safe_dump(name, allow_unicode=True).splitlines()[0]


def _text(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")
