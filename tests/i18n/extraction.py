"""Finds the sentences in the source. `make messages` runs this, to bring each catalogue up to date with them."""

import ast
import re

import polib

from whyset import i18n

SOURCE = i18n.FOLDER.parent
# How many of a call's first arguments are sentences.
SAYING = {"say": 1, "_say": 1, "phrase": 1, "plural": 2}
# What these say never reaches the console, or reaches it in a language that they choose themselves.
ELSEWHERE = re.compile(
    r"(cli|demo|evaluation|prompts|reports|authoring/(imports|examples)|mcp_servers/(diagnosis|transport|\w+/server)"
    r"|assistant/(?!images|conversation)|api/(app|mcp|metrics|server)|public|common/tables|localize/files"
    r"|notifications/message|runbooks/(examples|given)|store/migrations|llm/(tools|loop|masking)"
    r"|__init__|rules/printer|executor/shared_scans|scheduler/(celery_app|worker))"
)
NOT_FOR_PEOPLE = re.compile(r"^(logger|logging|re)\.|^(AssertionError|_words)$|\.(startswith|removeprefix)$")
VALUE = "\ue000"
# A value before a capital, or right after a full stop, is a sentence of its own.
BETWEEN_SENTENCES = re.compile(rf"(?<=[.?])\s+|\n|(?<=^{VALUE}) (?=[A-Z][a-z])|(?<=[a-z`{VALUE}]\.)(?={VALUE}$)")
CODE = re.compile(r"\b(SELECT|WHERE|GROUP BY|ORDER BY|INSERT|PRAGMA|AS)\b(?![.,;:])[^`]*$|^(\w+ )?(by|on) \(| == |\w\|")
PROSE = re.compile(rf"(^|[ {VALUE}])[A-Za-z][a-z']+ [a-z]{{2}}|[A-Za-z][a-z]{{2,}}\b.*[.?]$|^[A-Z]\w+ \w+\.$")
# What pydantic says of a wrong field.
OF_LIBRARIES = [
    "Field required",
    "Extra inputs are not permitted",
    "Input should be {expected}",
    "Input should be a valid {kind}",
    "Input should be greater than {least}",
    "Input should be greater than or equal to {least}",
    "Input should be less than or equal to {most}",
    "String should have at least {least} character",
    "String should have at most {most} characters",
    "String should match pattern {pattern}",
    "List should have at most {most} items after validation, not {count}",
]
# These only look like messages: they are notation, names in the code, or said to a model.
NO_MESSAGES = {
    *("whyset-{id}.", "and on ({labels}) {the_key}", "(?=.*reasoning[_.", "whyset for {context}", "too many samples"),
    *("by hand", "ruled out", "as it is", "all labels", "mostly empty", "Part of beat's round"),
    *("not assigned_{step}", "if {test}, report {message} and stop", "{main} is empty"),
    *("none of these", "causes that the rules looked for in vain", "Only when the call failed, and then alone."),
    *("How many errors has the POP fra-1?", "Use the tool.", "Counts the errors at a POP.", "What is 2 + 3?"),
    *('Reply in JSON, as {{"sum": NUMBER}}.', "Reply with one word: ok"),
}
BRACES = str.maketrans({"{": "{{", "}": "}}"})


def in_python(text):
    for call in (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call)):
        given = call.args[: SAYING.get(ast.unparse(call.func).rpartition(".")[2], 0)]
        if given and all(isinstance(each, ast.Constant) for each in given):
            yield [each.value for each in given]


def messages_in(text):
    """The sentences of plain strings and f-strings, with a name for each value."""
    pending = [ast.parse(text)]
    while pending:
        match node := pending.pop():
            case ast.Expr(value=ast.Constant()) | ast.Compare() | ast.Subscript(value=ast.Name(id="Literal")):
                pass
            case ast.keyword(arg="description" | "examples"):
                pass
            case ast.Call(func=called) if NOT_FOR_PEOPLE.search(ast.unparse(called)):
                pass
            case ast.Call(func=ast.Name(id="counted"), args=[_, ast.Constant(value=one), *many]):
                yield [f"{{count}} {one}", f"{{count}} {many[0].value if many else one + 's'}"]
            case ast.Call(func=called) if ast.unparse(called).rpartition(".")[2] in SAYING:
                pending += [each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.Constant)]
            case ast.JoinedStr(values=parts):
                pending += [each.value for each in parts if isinstance(each, ast.FormattedValue)]
                yield from sentences_of(parts)
            case ast.Constant(value=str()):
                yield from sentences_of([node])
            case _:
                pending += ast.iter_child_nodes(node)


def sentences_of(parts):
    values = [name_for(each.value) for each in parts if isinstance(each, ast.FormattedValue)]
    text = "".join(each.value.translate(BRACES) if isinstance(each, ast.Constant) else VALUE for each in parts)
    for sentence in BETWEEN_SENTENCES.split(text) if not CODE.search(text) else ():
        names = [values.pop(0) for _ in range(sentence.count(VALUE))]
        if PROSE.search(sentence):
            for at, name in enumerate(names):
                repeat = names[: at + 1].count(name)
                sentence = sentence.replace(VALUE, f"{{{name}{repeat if repeat > 1 else ''}}}", 1)
            yield [sentence.strip()]


def name_for(value):
    if isinstance(value, ast.Call) and value.args:
        return name_for(value.args[0])
    if isinstance(value, ast.Name | ast.Attribute):
        return (value.id if isinstance(value, ast.Name) else value.attr).strip("_").lower()
    return next((name_for(each) for each in ast.iter_child_nodes(value) if isinstance(each, ast.expr)), "value")


def in_the_console(text):
    return ([sentence] for sentence in re.findall(r'\bt\(\s*"([^"]+)"', text))


def template():
    entries = {each: polib.POEntry(msgid=each, occurrences=[("api/errors.py", "")]) for each in OF_LIBRARIES}
    for path in sorted(each for each in SOURCE.rglob("*.*") if "vendor" not in each.parts):
        if find := {".py": in_python, ".js": in_the_console, ".html": in_the_console}.get(path.suffix):
            text, place = path.read_text(encoding="utf-8"), str(path.relative_to(SOURCE))
            is_told = path.suffix == ".py" and not ELSEWHERE.match(place)
            for one, *many in (*find(text), *(messages_in(text) if is_told else ())):
                plural = {"msgid_plural": many[0], "msgstr_plural": {0: ""}} if many else {}
                entry = entries.setdefault(one, polib.POEntry(msgid=one, **plural))
                entry.occurrences = sorted({*entry.occurrences, (place, "")})
    return [each for each in entries.values() if each.msgid not in NO_MESSAGES]


if __name__ == "__main__":
    for file in i18n.FOLDER.glob("*.po"):
        catalogue = polib.pofile(file, wrapwidth=120, encoding="utf-8")
        catalogue.merge(template())
        catalogue[:] = sorted((each for each in catalogue if not each.obsolete), key=lambda each: each.occurrences)
        catalogue.save(file)
