"""Wherever a parameter stands, or doesn't yet, moving it gives a text with that value and nothing else changed."""

import pytest

from tests.support.telemetry import runbook_text
from whyset.authoring.thresholds import thresholds_in
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.reader import parse_runbook, with_prompt

RULE = "A: if Loss.level > limit → Lossy\n"
LOSS = "SELECT pop, loss AS level FROM metrics"


def moved(text, threshold, value):
    return f"{text[: threshold.start]}{threshold.before}{value}{threshold.after}{text[threshold.end :]}"


@pytest.mark.parametrize(
    "header",
    [
        "",
        "---\naliases: {L: Loss}\n---\n",
        "---\nparams: {grace: 5m}\n---\n",
        "---\nparams:\n  grace: 5m\n---\n",
        "---\nparams:\n  limit: '6%'\n---\n",
        "---\nparams:  # ours\n\n  # limit: 3% was too low\n  limit: 6%\n---\n",
        "---\r\nparams:\r\n  grace: 5m\r\n---\r\n",
    ],
)
def test_a_variants_parameter(header):
    base = parse_runbook(runbook_text(RULE, "params: {limit: 5%, grace: 5m, isp: 移动}", Loss=LOSS))
    found = thresholds_in(text := header + RULE, compile_runbook(with_prompt(base, text)))
    assert [(each.name, each.unit) for each in found] == [("limit", "%"), ("grace", "m")]
    params = compile_runbook(with_prompt(base, moved(text, found[0], 7.5))).plan.params
    assert (params["limit"].value, params["grace"].value) == (0.075, 300)


def test_numbers_in_rules_and_queries_but_not_in_notes():
    loss = f"{LOSS} WHERE cpu <> 5 AND pop != 'a > 4' -- It was loss > 9."
    text = runbook_text("A: if Loss.level >= -2.5 and Cpu -> Lossy\n## Notes\nAsk at > 3 POPs.", Loss=loss)
    found = thresholds_in(text, compile_runbook(parse_runbook(text)))
    assert [(each.name, each.value) for each in found] == [("traffic <", 70), ("cpu >", 90), ("Loss.level >=", -2.5)]
    assert moved(text, found[2], 4) == text.replace("-2.5", "4")
