"""Writes down whyset's public surface. At a release: `python -m tests.releases.surface`.

A subject, such as a route, has an entry for each thing that it takes (`in`) or gives (`out`). In an entry's name,
`[]` is an item of a list and `.*` is a value of a mapping. Its words are types, `=values`, and `required`.
"""

import contextlib
import dataclasses
import importlib
import inspect
import json
import os
import pkgutil
import tempfile
from importlib.metadata import version
from pathlib import Path

import anyio
import typer
from pydantic import TypeAdapter

import whyset
from tests.conftest import SETTING_PREFIXES
from whyset.api.app import create_app
from whyset.api.mcp import ServiceTools
from whyset.authoring.examples import ExamplesOutcome
from whyset.bootstrap import Workspace
from whyset.cli.app import app as command_line
from whyset.cli.checkup import Finding
from whyset.common.settings import EnvSettings
from whyset.evaluation.trials import Evaluation
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings
from whyset.scheduler.service import Scheduler
from whyset.store.tokens import ROLES

# What the other commands print is the reply of some route.
OWN_JSON = {
    "doctor": ("checks[]", Finding),
    "test": ("runbooks[]", ExamplesOutcome),
    "eval": ("", Evaluation),
}


def take():
    """`{part: {subject: {entry: words}}}`"""
    every_tool = ClickHouseSettings.load().model_copy(update={"chdb_enabled": True})
    with Workspace(clickhouse=every_tool) as workspace:
        return {
            "routes": _routes(create_app(workspace, Scheduler(workspace)).openapi()),
            "commands": dict(_commands("whyset", typer.main.get_command(command_line))),
            "mcp": _tools(anyio.run(ServiceTools(workspace).list_tools)),
            "settings": {"environment": _settings()},
            "python": dict(_python()),
        }


def _routes(document):
    found = {"any route": entries("out failure", {"$ref": "#/components/schemas/Failure"}, document)}
    for address, path in document["paths"].items():
        for method, operation in path.items():
            route = found[f"{method.upper()} {address}"] = {"out operationId": f"={operation['operationId']}"}
            if needed := [ROLES.index(role) for each in operation.get("security", ()) for role in each["token"]]:
                route["in role"] = _words(["required", *(f"={role}" for role in ROLES[max(needed) :])])
            for each in operation.get("parameters", ()):
                route |= entries(f"in {each['in']} {each['name']}", each["schema"], document, each.get("required"))
            if (body := operation.get("requestBody")) and address != "/ag-ui":  # That one is its protocol's.
                route |= entries(
                    "in body", body["content"]["application/json"]["schema"], document, body.get("required")
                )
            for status, reply in operation["responses"].items():
                if status.startswith("2"):
                    for kind, content in reply.get("content", {"empty": {}}).items():
                        name = f"out {status}" if kind == "application/json" else f"out {status} {kind}"
                        route |= entries(name, content.get("schema", {}), document)
    return found


def _commands(name, command):
    found, position = {}, 0
    for each in command.params:
        words = ["required"] * each.required + ["flag" if getattr(each, "is_flag", False) else "value"]
        words += ["several"] * (each.multiple or each.nargs == -1)
        words += [f"={choice}" for choice in each.type_descriptor.choices or ()]
        position += (is_argument := each.param_type_name == "argument")
        for spelling in [f"argument {position}"] if is_argument else [*each.opts, *each.secondary_opts]:
            found[f"in {spelling}"] = _words(words)
    if printed := OWN_JSON.get(name.removeprefix("whyset ")):
        found |= _fields(f"out json.{printed[0]}".rstrip("."), printed[1])
    yield name, found
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", subcommand)


def _tools(tools):
    return {
        tool.name: entries("in arguments", tool.input_schema, tool.input_schema)
        | (entries("out result", tool.output_schema, tool.output_schema) if tool.output_schema else {})
        for tool in tools
    }


def _settings():
    for module in pkgutil.walk_packages(whyset.__path__, "whyset."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    groups = [EnvSettings]
    for group in groups:
        groups += [each for each in group.__subclasses__() if each.__module__.startswith("whyset.")]
    found = {f"in {name}": "value" for group in groups for name in group._variables()}
    for group in groups:
        found |= {f"in {name}": "required" for name, field in group.model_fields.items() if field.is_required()}
    return dict(sorted(found.items()))


def _python():
    for name in whyset.__all__:
        kind = getattr(whyset, name)
        if dataclasses.is_dataclass(kind):
            yield name, _fields("out fields", kind)
        elif issubclass(kind, Exception):
            yield name, {"out bases": _words(f"={base.__name__}" for base in kind.__mro__[1:-1])}
        else:
            for member, function in inspect.getmembers(kind, inspect.isfunction):
                if not member.startswith("_") or member.endswith("__"):
                    yield f"{name}.{member}", dict(_parameters(function))
    yield "Result.ok", {"out value": type(whyset.Result.ok).__name__}


def _parameters(function):
    signature = inspect.signature(function)
    for position, each in enumerate(signature.parameters.values()):
        if position and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            words = ["required"] * (each.default is each.empty) + ["by name"] * (each.kind != each.POSITIONAL_ONLY)
            yield f"in {each.name}", _words(words + [f"at {position}"] * (each.kind != each.KEYWORD_ONLY))
    yield "out value", str(signature.return_annotation)


def _fields(name, kind):
    schema = TypeAdapter(kind).json_schema(mode="serialization")
    return entries(name, schema, schema)


def entries(name, schema, root, is_required=False, within=frozenset()):
    """A JSON schema, flattened. Class names are left out: they are not on the wire."""
    references = set()
    branches = list(_branches(schema, root, within, references))
    words = ["required"] if is_required and name.startswith("in ") else []
    for branch in branches:
        values = branch.get("enum", [branch["const"]] if "const" in branch else [])
        words += [branch.get("type", "any"), *(f"={value}" for value in values)]
    objects = [branch for branch in branches if branch.get("type") == "object"]
    parts = {}
    for branch in branches:
        for suffix, keyword in (("[]", "items"), (".*", "additionalProperties")):
            if isinstance(branch.get(keyword), dict):
                parts.setdefault(suffix, []).append(branch[keyword])
        for field, part in branch.get("properties", {}).items():
            parts.setdefault(f".{field}", []).append(part)
    found = {name: _words(words)}
    for suffix, schemas in parts.items():
        is_needed = bool(objects) and all(suffix[1:] in each.get("required", ()) for each in objects)
        found |= entries(name + suffix, {"anyOf": schemas}, root, is_needed, within | references)
    return found


def _branches(schema, root, within, references):
    if reference := schema.get("$ref"):
        target = root
        for step in reference.split("/")[1:]:
            target = target[step]
        references.add(reference)
        yield from _branches({} if reference in within else target, root, within, references)
    elif choices := schema.get("anyOf") or schema.get("oneOf"):
        for choice in choices:
            yield from _branches(choice, root, within, references)
    else:
        yield schema


def _words(words):
    return ", ".join(dict.fromkeys(words))


def main():
    folder = Path(__file__).resolve().parent / version("whyset") / "surface"
    folder.mkdir(parents=True, exist_ok=True)
    for name in [name for name in os.environ if name.startswith(SETTING_PREFIXES)]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as home, contextlib.chdir(home):
        os.environ["WHYSET_HOME"] = home
        surface = take()
    for part, subjects in surface.items():
        text = json.dumps(dict(sorted(subjects.items())), indent=2, ensure_ascii=False)
        (folder / f"{part}.json").write_text(f"{text}\n", encoding="utf-8")
    print(f"Wrote {folder}")


if __name__ == "__main__":
    main()
