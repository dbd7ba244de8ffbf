"""Undoes what Word, wikis and chat programs do to text, none of which its author can see or meant."""

import html
import re
from collections.abc import Sequence

_LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_INVISIBLE = "\xad\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
_SPACES = "\xa0\u2000-\u200a\u202f\u205f\u3000"
_ESCAPE = r"\\[-_*\[\]>#.|]"
_MARKUP = r"&(?:nbsp|ensp|emsp|lt|gt|amp|quot|rarr|#x20|#32|#39|#160);|<br ?/?>"

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

ALTERED = re.compile(f"[{_LINE_BREAKS}{_INVISIBLE}{_SPACES}]|{_MARKUP}|\\s(?=\\s{{100}})")
"""What does not survive in rules, so that a quotation must spell its first character as `\\uXXXX`."""

# One character for one, so that a column in the folded line is a column in the original.
_FOLD = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "＂＇＼"}
_FOLD |= dict.fromkeys(map(ord, "−–—‐‑﹣"), ord("-"))
_FOLD |= dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff\ufe0e\ufe0f"), ord(" "))
# Word turns a typed arrow into a private character of its Wingdings font.
_FOLD |= dict.fromkeys(map(ord, "⇒⟶➔➜➡➞➝⇨⟹⮕\uf0e0\uf0e8"), ord("→"))


def split_lines(text: str) -> list[str]:
    return re.split(f"\r\n|[{_LINE_BREAKS}]", text)


def visible(text: str) -> str:
    return text if text.isascii() else re.sub(f"[{_INVISIBLE}]", "", text)


def printable(text: str) -> str:
    """Without what would move a terminal's cursor, or turn text round."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def as_seen(text: str) -> str:
    """Without invisible characters, and with one kind of space."""
    return text if text.isascii() else re.sub(f"[{_SPACES}]", " ", visible(text))


def without_quote_marks(lines: Sequence[str]) -> list[str]:
    """Text that is a block quotation from end to end, as when it is copied from a reply."""
    if all(line.lstrip().startswith(">") for line in lines if line.strip()):
        return [re.sub(r"^\s*> ?", "", line) for line in lines]
    return list(lines)


def as_typed(lines: Sequence[str]) -> list[str]:
    """Lines of rules, also without the escapes and entities that an export to Markdown leaves."""
    return without_quote_marks([_as_typed(line) for line in lines])


def _as_typed(line: str) -> str:
    line = as_seen(line)
    if "&" in line or "<" in line:
        line = as_seen(re.sub(_MARKUP, lambda found: html.unescape(found[0]) if found[0][0] == "&" else " ", line))
    if "\\" in line:
        line = re.sub(rf"(\\\\)|{_ESCAPE}|\\$", lambda found: found[1] or found[0][1:], line)
    # No layout needs more, and patterns that look past spaces would slow down.
    return re.sub(r"(\s{100})\s+", r"\1", line) if len(line) > 100 else line


def fold(text: str) -> str:
    """Full-width letters and punctuation as their ASCII twins, and one kind of dash and of arrow."""
    return text.translate(_FOLD)
