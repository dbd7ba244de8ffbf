"""Finds the sentences in the source. `make messages` runs this, to bring each catalogue up to date with them."""

import ast
import re

import polib

from whyset import i18n

SOURCE = i18n.FOLDER.parent
# How many of a call's first arguments are sentences.
SAYING = {"say": 1, "_say": 1, "phrase": 1, "plural": 2}


def in_python(text):
    for call in (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call)):
        given = call.args[: SAYING.get(ast.unparse(call.func).rpartition(".")[2], 0)]
        if given and all(isinstance(each, ast.Constant) for each in given):
            yield [each.value for each in given]


def in_the_console(text):
    return ([sentence] for sentence in re.findall(r'\bt\(\s*"([^"]+)"', text))


def template():
    entries = {}
    for path in sorted(SOURCE.rglob("*.*")):
        if find := {".py": in_python, ".js": in_the_console, ".html": in_the_console}.get(path.suffix):
            for one, *many in find(path.read_text(encoding="utf-8")):
                plural = {"msgid_plural": many[0], "msgstr_plural": {0: ""}} if many else {}
                entry = entries.setdefault(one, polib.POEntry(msgid=one, **plural))
                entry.occurrences = sorted({*entry.occurrences, (str(path.relative_to(SOURCE)), "")})
    return list(entries.values())


if __name__ == "__main__":
    for file in i18n.FOLDER.glob("*.po"):
        catalogue = polib.pofile(file, wrapwidth=120, encoding="utf-8")
        catalogue.merge(template())
        catalogue[:] = sorted((each for each in catalogue if not each.obsolete), key=lambda each: each.occurrences)
        catalogue.save(file)
