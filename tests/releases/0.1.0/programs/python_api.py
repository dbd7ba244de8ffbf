"""Follows docs/python.md of 0.1.0."""

from datetime import UTC, datetime

from whyset import Explanation, InputError, PlanReport, Result, Step, Verdict, Whyset, WhysetError

with Whyset() as whyset:
    steps = []
    end = datetime(2026, 3, 1, 8, 10, tzinfo=UTC)
    result = whyset.diagnose("drop", start="2026-03-01 16:00", end=end, where={"isp": "电信"}, on_step=steps.append)
    verdict = result.verdicts["fj-2"]
    assert isinstance(result, Result) and isinstance(verdict, Verdict) and isinstance(steps[0], Step)
    assert (result.ok, result.status, result.check.ok, result.draft) == (True, "diagnosed", True, False)
    assert (verdict.causes, verdict.possible, verdict.impact) == (["Packet loss", "Backbone fault"], [], 90)
    assert (verdict.evidence[0].cause, verdict.evidence[0].step) == ("Packet loss", "A")
    assert (result.causes["Packet loss"].keys, result.causes["Packet loss"].owner) == (["fj-2"], "Network")
    assert result.verdicts["gd-2"].unexplained
    assert (result.tags["Loss"].state, result.usage.model_calls) == ("fetched", 0)
    assert whyset.result(result.run).verdicts == result.verdicts
    assert isinstance(whyset.explain(result.run, "fj-2"), Explanation)

    mine = whyset.diagnose("runbooks/drop.md", end=end, exclude={"pop": ["fj-1"]}, rules="∩ Loss → Mine")
    assert mine.causes["Mine"].keys == ["fj-2"]

    plan = whyset.plan("drop")
    assert isinstance(plan, PlanReport) and plan.ok
    assert whyset.plan("drop", rules="∩ Los → x").problems

    facts = {"Alerting": {"a": "outbound"}, "Loss": {"a": ""}, "Maintenance": {}, "Backbone": {}}
    assert whyset.check("drop", facts).verdicts["a"].causes == ["Packet loss"]
    assert {each.kind for each in whyset.check("drop", facts, answer={"a": []}).check.problems} >= {"missing"}

    try:
        whyset.diagnose("drop", start="soon")
    except InputError as error:
        assert isinstance(error, WhysetError)
    else:
        raise AssertionError("A time that is none was taken.")
