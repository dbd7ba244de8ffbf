"""Markdown as a tree of a few harmless elements, for the browser to build. Raw HTML, links and images stay text."""

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from pydantic import JsonValue

# An address in a model's reply may come from the data, and following it could carry other data away.
_PARSER = MarkdownIt("commonmark").enable("table").disable(["link", "image", "autolink", "reference", "html_block"])


def markdown_tree(text: str) -> list[JsonValue]:
    """Each item is a string, or a list of an element's name and its children."""
    return _children(SyntaxTreeNode(_PARSER.parse(text)))


def _children(parent: SyntaxTreeNode) -> list[JsonValue]:
    items: list[JsonValue] = []
    for node in parent.children:
        # A table's cell has no other way to break a line than the tag.
        if node.type in ("softbreak", "hardbreak") or (node.type, node.content) == ("html_inline", "<br>"):
            items.append(["br"])
        elif node.type in ("text", "html_inline"):
            items.append(node.content)
        elif node.type in ("code_inline", "code_block", "fence"):
            items.append(["code" if node.type == "code_inline" else "pre", node.content])
        elif node.type == "inline":
            items += _children(node)
        else:
            items.append(["h3" if node.type == "heading" else node.tag, *_children(node)])
    return items
