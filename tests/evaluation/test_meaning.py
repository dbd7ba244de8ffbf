import pytest

from whyset.evaluation import worlds
from whyset.rules.compiler import compile_rules
from whyset.rules.layout import numbered
from whyset.rules.names import Vocabulary

STOP = 'if Main is empty, report "Fine" and stop\n'


def difference(one, other):
    return worlds.difference(one, other, {"P": {"n": "number", "at": "time"}, "Q": {"at": "time"}})


def plan(text):
    return compile_rules(
        numbered(text), Vocabulary("Main", ["Main", "P", "Q", "R"], dimensions=None, relations={"up"})
    ).plan


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("P - (Q ∪ R) → x", "if key ∉ R and key ∈ P and key ∉ Q → x"),
        ("if P.n > 5 → x", "if max(P.n) > 5 → x"),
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
        ("if P.n > 5 → x", "if P.n >= 5 → x"),
        ("if P.n > 5 → x", "if avg(P.n) > 5 → x"),
        ("if P.at within 15m before Q.at → x", "if P.at within 15m of Q.at → x"),
        ("if share of P by isp > 30% → x", "if share of P by isp > 40% → x"),
        ("if up ∈ P → x", "if up+ ∈ P → x"),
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

    assert found == "A key in Main, P, Q should get no cause, not “x”."
