"""Tells which tool a file comes from."""

import json
from pathlib import Path

import yaml

from whyset.authoring.imports.catalogue import Catalogue
from whyset.authoring.imports.grafana import import_dashboard, is_dashboard
from whyset.authoring.imports.prometheus import import_rules, rules_in
from whyset.common.errors import InputError
from whyset.common.files import read_bounded
from whyset.runbooks.files import unwrapped

MAX_FILE_BYTES = 10_000_000


def import_file(path: Path, key: str | None) -> Catalogue:
    text = read_bounded(path, MAX_FILE_BYTES).replace("\r\n", "\n")
    text = "\n".join(unwrapped(text)) if text.lstrip().startswith("```") else text
    try:
        is_json = text.lstrip().startswith("{")
        documents = [json.loads(text)] if is_json else list(yaml.load_all(text, _WithoutAliasBombs))
        if documents and is_dashboard(documents[0]):
            return import_dashboard(documents[0], key)
        if rules := rules_in(documents):
            return import_rules(rules, key)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: this is not valid JSON: {error.msg}.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}:{line}: this is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{path} nests too deep, or holds control characters.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    raise InputError(
        f"{path} is neither a Grafana dashboard, with `panels`, nor Prometheus rules, with `groups`. "
        "Export a dashboard as JSON, in the Classic model."
    )


class _WithoutAliasBombs(yaml.BaseLoader):
    """Each use of an alias is built anew and counted, so a small file can't stand for a huge one."""

    _built = 0

    def construct_object(self, node: yaml.Node, deep: bool = False) -> object:
        self._built += 1
        if self._built > MAX_FILE_BYTES // 10:
            raise yaml.MarkedYAMLError(problem="its aliases repeat too much", problem_mark=node.start_mark)
        self.constructed_objects.pop(node, None)
        return super().construct_object(node, deep)
