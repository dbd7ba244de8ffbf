import pytest

from whyset.evaluation.rule_cases import difference
from whyset.rules.compiler import compile_rules
from whyset.rules.layout import numbered
from whyset.rules.names import Vocabulary

STOP = 'if Main is empty, report "Fine" and stop\n'


def plan(text):
    return compile_rules(numbered(text), Vocabulary("Main", ["Main", "P", "Q", "R"], dimensions=None)).plan


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("P - (Q ∪ R) → x", "if key ∉ R and key ∈ P and key ∉ Q → x"),
        ("P ∪ Q → x", "Q → x; Main ∩ P → x"),
        ("A (first match):\nP → x\nQ → y", "P → x; Q - P → y"),
        ("P → x; otherwise → y", "A: P → x\nB: every key in (Main - assigned_A) → y"),
        ('P - {"a", "b"} → x', 'P - {"b"} - {"a"} → x'),
        ('P contains "in" → x', 'P contains "in" or "inbound" → x'),
    ],
)
def test_other_wordings_of_the_same_verdicts_are_equal(one, other):
    assert difference(plan(one), plan(other)) is None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("P ∩ Q → x", "P ∪ Q → x"),
        ("P → x", "P → y"),
        ("P → x", "P → x; Q → y"),
        ('P - {"a", "b"} → x', 'P - {"a"} → x'),
        ('isp = "a" → x', 'isp = "b" → x'),
        ("P → x; otherwise → y", "P → x; not P → y"),
        (STOP + "P → x", "P → x"),
    ],
)
def test_any_other_verdict_is_a_difference_either_way(one, other):
    assert difference(plan(one), plan(other))
    assert difference(plan(other), plan(one))


def test_a_difference_names_a_key_that_shows_it():
    found = difference(plan("P - Q → x"), plan("P → x"))

    assert found == "A key with just key ∈ Main, key ∈ P, key ∈ Q should not be given “x”."
