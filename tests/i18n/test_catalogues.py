"""A phrase is looked up only when it is said, so one with no Chinese would fail in front of a user."""

import ast
import re
from pathlib import Path
from string import Formatter

import pytest

from whyset.notifications.words import SchedulerWords
from whyset.reports.words import Words

SOURCE = Path(__file__).parents[2] / "whyset"
PACKAGES = pytest.mark.parametrize(("package", "kind"), [("reports", Words), ("scheduler", SchedulerWords)])


def texts_in(node):
    """Leaving out the pieces of f-strings."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.JoinedStr) and isinstance(child, ast.Constant)):
            yield from texts_in(child)


def phrases_said(tree):
    """Those given to the wording outright, and those with a placeholder, which may get there by way of a name."""
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call) and node.args):
        if re.search(r"(^|\.)_?(words|say)$", ast.unparse(call.func)):
            first = call.args[0]
            choices = [first.body, first.orelse] if isinstance(first, ast.IfExp) else [first]
            yield from (each.value for each in choices if isinstance(each, ast.Constant))
    yield from (text for text in texts_in(tree) if re.search(r"\{[a-z]+[}:]", text) and text != "{label}: {url}")


def fields(phrase):
    return {name for _, name, _, _ in Formatter().parse(phrase) if name}


@PACKAGES
def test_every_phrase_has_its_chinese_and_none_is_left_over(package, kind):
    sources = [path.read_text(encoding="utf-8") for path in (SOURCE / package).rglob("*.py") if path.stem != "words"]
    trees = [ast.parse(source) for source in sources if re.search(r"Words\b", source)]
    assert {phrase for tree in trees for phrase in phrases_said(tree)} - kind.chinese.keys() == set()
    statuses = {"normal", "diagnosed", "partial", "failed"}
    assert kind.chinese.keys() - {text for tree in trees for text in texts_in(tree)} <= statuses <= Words.chinese.keys()


@PACKAGES
def test_both_languages_say_the_same_values(package, kind):
    for english, chinese in kind.chinese.items():
        assert fields(english) == fields(chinese), english
        assert re.search("[\u4e00-\u9fff]", chinese), english


def test_english_agrees_with_its_counts():
    said = [Words("en")("{count:,} {count:token|tokens}", count=count) for count in (0, 1, 2_000)]
    assert said == ["0 tokens", "1 token", "2,000 tokens"]
