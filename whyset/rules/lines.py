"""A line of rules, apart from its indentation and its bullet or number."""

import re
from dataclasses import dataclass

from whyset.rules.plan import Place
from whyset.rules.scanner import fold

# A true minus sign is no bullet, nor is a hyphen glued to a name: either could mean "without this set".
# Word's own bullets paste as private characters, or as the letters o, l and Ø before a tab.
_BULLET = re.compile(
    r"(?:[-–—－](?![->－＞—]|(?!if\b)[A-Za-z])|[*+>＊＋](?=\s)|[olnuvØ§](?=\t| {2,}[∩若])"
    r"|[•·∙●○◦▪▫■□◆◇★☆▶►▸➢➤✓✔✅☑‣⁃・\uf06c\uf06e\uf075\uf076\uf0a7\uf0b7\uf0d8\uf0fc]\ufe0f?)\s*(?:\[[ xX]\]\s+)?"
)


@dataclass(frozen=True)
class Line:
    """`place` is the text without indentation and bullet."""

    place: Place
    indent: int = 0
    bullet: str = ""
    """The same for every item of a list: a numbered one has its first number here."""
    title: str = ""
    """For a line that is a step's label, the words that describe the step."""

    @property
    def bulleted(self) -> bool:
        return bool(self.bullet)

    def after(self, length: int, bullet: str = "") -> "Line":
        """What follows the first characters."""
        text = self.place.text[length:].lstrip()
        column = self.place.column + len(self.place.text) - len(text)
        return Line(Place(self.place.line, column, text), self.indent, bullet)


def read_line(number: int, text: str) -> Line:
    start = len(text) - len(fold(text).lstrip())
    line = Line(Place(number, start + 1, text[start:].rstrip()), len(text[:start].expandtabs(4)))
    # A list that is pasted into a list has two.
    for _ in range(2):
        if bullet := _BULLET.match(line.place.text):
            line = line.after(bullet.end(), line.bullet + bullet[0][0])
    return line
