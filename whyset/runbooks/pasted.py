"""Undoes what pasting does to a whole file, and what a Chinese keyboard types into YAML."""

import re
import textwrap
from contextlib import suppress

import yaml

from whyset.rules.pasting import as_seen, split_lines, without_quote_marks

_FENCE = re.compile(r"\s*(`{3,}|~{3,})[ \w]*")
_LITERAL = re.compile(r"(?<!\\)'(?:\\.|[^'\\])*+'")
# In a list, `- 丢包：运营商` is one item.
_FIELD = r" {0,80}(?:- [a-z_]+|[\w-]+)"
_ONE_LINE = re.compile(r"( {0,80}(?:- )?(?:[^\s'\"{(:#-][^'\"{(:]{0,200}: +|(?<=- )))([{\[【].*[}\]】])( +#.*)?")
_FLOW_PIECE = re.compile(r"""(?<![^\s,:{\[])(?:"(?:\\.|[^"\\])*"|'[^']*')|“[^“”]*”|.""")
_NAME_AHEAD = re.compile(r" ?[^\s,，:：{}\[\]]{1,200}[:：]")


def unwrapped(text: str) -> list[str]:
    """Lines are blanked, never removed, so that their numbers hold."""
    lines = without_quote_marks([_outside_literals(line).rstrip() for line in split_lines(text.rstrip("\x1a"))])
    lines = textwrap.dedent("\n".join(lines)).split("\n")
    written = [index for index, line in enumerate(lines) if line]
    if len(written) > 1 and _FENCE.fullmatch(lines[written[0]]) and _FENCE.fullmatch(lines[written[-1]]):
        lines[written[0]] = lines[written[-1]] = ""
    return lines


def plain_yaml(text: str) -> str:
    lines = text.split("\n")
    plain = list(map(_plain_line, lines))
    if plain != lines:
        # Text that runs over several lines, in quotes or after `|`, stays as it is.
        with suppress(yaml.YAMLError):
            for token in yaml.scan(text, yaml.BaseLoader):
                if isinstance(token, yaml.ScalarToken) and token.style:
                    inside = slice(token.start_mark.line + 1, token.end_mark.line + (token.style in "'\""))
                    plain[inside] = lines[inside]
    return "\n".join(plain)


def _outside_literals(line: str) -> str:
    """SQL may mean the odd space in `'　'`, unless the rest of its line was given them too."""
    seen = as_seen(line)
    if seen == line or as_seen(code := _LITERAL.sub("", line)) == code:
        return line
    return seen


def _plain_line(line: str) -> str:
    line = re.sub(r"^[ \t]+", lambda indent: indent[0].replace("\t", "  "), line)
    line = re.sub(r"(?<!\s)[ \t]+#", lambda gap: gap[0].replace("\t", " "), line)
    if not line.endswith(":"):
        line = re.sub(rf"^({_FIELD})(?:：(?![^\s{{\[]*: )|:\t)[ \t]*|^([a-z]+):(?=[^\s:])", r"\1\2: ", line)
    found = _ONE_LINE.fullmatch(line)
    return found[1] + _plain_flow(found[2]) if found else line


def _plain_flow(text: str) -> str:
    """In a map, a full-width comma or colon is text unless a name goes with it: `{action: 先切流，再扩容}`."""
    if text[0] + text[-1] == "【】":
        text = f"[{text[1:-1]}]"
    brackets: list[str] = []
    plain, in_name = [], False
    for found in _FLOW_PIECE.finditer(text):
        piece, in_list = found[0], brackets[-1:] == ["["]
        if piece in ("，", "、") and (in_list or _NAME_AHEAD.match(text, found.end())):
            piece = ","
        if piece in ("{", "["):
            brackets.append(piece)
        elif piece in ("}", "]"):
            del brackets[-1:]
        if piece in ("{", "[", ","):
            in_name = brackets[-1:] == ["{"]
        # The colon of `{host:80: down}` is part of the name.
        elif piece in (":", "：") and in_name and not re.match(r"[^\s,，{}\[\]]*: ", text[found.end() :][:200]):
            piece, in_name = ": ", False
        plain.append(piece)
    return "".join(plain)
