"""The whole circle: a fault that no rule covers, its lead, the draft, approval, and the same fault again."""

import re
from datetime import timedelta
from pathlib import Path

import pytest

from tests.support.scripted_model import ScriptedModel, statements
from tests.support.shop import END, RULES, SLOW_DB, START, during

WINDOW = "--start", START.isoformat(), "--end", END.isoformat()


@pytest.fixture
def team(shop, whyset, chdb_path, monkeypatch):
    monkeypatch.setenv("CHDB_DATA_PATH", chdb_path)
    monkeypatch.setenv("WHYSET_RUNBOOKS", ".")

    class Team:
        def write(self, **runbook):
            Path("shop.md").write_text(shop.runbook(**runbook), encoding="utf-8")

        def causes(self, *window):
            result = whyset("diagnose", "shop", *(window or WINDOW), "--json").json
            assert result["check"]["ok"]
            return {key: verdict["causes"] for key, verdict in result["verdicts"].items()}

        def adopt(self, *options):
            adoption = whyset("adopt", *options, "--json").json
            assert "error" not in adoption
            assert whyset("approve", adoption["version"]).code == 0
            return adoption

    return Team()


def test_an_origin_becomes_a_rule_that_catches_the_fault_elsewhere_too(shop, team, whyset):
    shop.fill(**SLOW_DB)
    team.write(alerting=())
    assert team.causes() == {"web": ["Manual review"]}
    shown = whyset("adopt", "--cause", "Slow backend").out
    threshold = re.search(r'B: otherwise if callee\+ ∈ \(LatencyLevel.high > (\d+)\) → "Slow backend"', shown)[1]
    assert 60 < int(threshold) < 200
    assert team.causes() == {"web": ["Manual review"]}
    adoption = team.adopt("--cause", "Slow backend")
    [change] = adoption["backtest"]["changes"]
    assert (change["key"], change["old"], change["new"]) == ("web", ["Manual review"], ["Slow backend"])
    assert team.causes() == {"web": ["Slow backend"]}
    assert whyset("show", "--json").json["incidents"][0]["culprit"] == {"callee": "db"}
    shop.fill(latency=f"multiIf({during('index')}, 12, {during('web')} OR {during('app')}, 4, 1)")
    assert team.causes() == {"web": ["Slow backend"], "app": ["Manual review"]}
    Path("shop.md").write_text(adoption["text"], encoding="utf-8")
    assert whyset("plan", "shop", "--json").json["version"] == adoption["version"]


@pytest.mark.parametrize(
    "rules",
    [
        "A: ∩ Maintenance → Planned work\n",
        "if Maintenance then Planned work\notherwise Manual review\n",
        "A: in Slow:\n  - ∩ Maintenance → Planned work\n  - otherwise → Manual review\n",
        "A: ∩ Maintenance → Planned work\nB: every service in Slow - assigned_A → Manual review\n",
        "B: rest = Slow - assigned_A\n  every service in rest → Manual review\nA: ∩ Maintenance → Planned work\n",
        "A: ∩ Maintenance → Planned work\nB: for services with no cause:\n  every service → Manual review\n",
        "A：∩ Maintenance → 计划内\nB：其余的转人工\n",
    ],
)
def test_the_rule_fits_any_way_of_leaving_keys_and_takes_no_explained_one(shop, team, rules):
    shop.fill(locks=f"if({during('idle1')} OR {during('mail')}, 30, 0)")
    team.write(alerting=["idle1", "idle2", "mail"], rules=rules)
    before = team.causes()
    team.adopt("--cause", 'Locks, "many" → of them')
    assert team.causes() == before | {"idle1": ['Locks, "many" → of them']}


@pytest.mark.parametrize(
    "rest",
    [
        "B: otherwise → Manual review",
        'B: otherwise if service = "db" → Old\n  otherwise → Manual review',
        "B: every service in Slow - assigned_A → Manual review",
        "  - otherwise → Manual review",
    ],
)
def test_a_correction_gives_the_cause_and_the_catch_all_keeps_off_its_keys(shop, team, whyset, rest):
    shop.fill(locks=f"if({during('mail')} OR {during('idle1')}, 30, 0)")
    team.write(alerting=["mail", "idle1", "idle2"], rules=f"A: in Slow:\n  - ∩ Maintenance → Planned work\n{rest}\n")
    team.causes()
    whyset("confirm", "last", "mail", "--cause", "Lock storm")
    assert team.adopt()["warnings"] == ["Other rules still give these keys Planned work."]
    found = {key: set(causes) for key, causes in team.causes().items()}
    assert found == {"mail": {"Planned work", "Lock storm"}, "idle1": {"Lock storm"}, "idle2": {"Manual review"}}


def test_the_alerts_own_symptom_is_adopted_only_when_named_and_with_a_warning(shop, team, whyset):
    shop.fill(latency=f"if({during('web')}, 5, 1)")
    team.write(alerting=())
    team.causes()
    assert "Nothing but the alert itself" in whyset("adopt").err
    whyset("confirm", "last", "web", "--cause", "Slow")
    first = whyset("adopt", "--lead", "1", "--json").json
    assert (first["cause"], "every key" in first["warnings"][0]) == ("Slow", True)
    assert first["version"] in whyset("adopt", "--lead", "1", "--cause", "Other", "--json").json["warnings"][-1]


def test_a_runbook_with_no_rule_yet_learns_its_first(shop, team):
    shop.fill(**SLOW_DB)
    team.write(rules="otherwise → Manual review\n")
    assert team.causes() == {"web": ["Manual review"]}
    team.adopt("--cause", "Slow backend")
    assert team.causes() == {"web": ["Slow backend"]}


def test_keys_of_very_different_size_are_held_against_their_own_level(shop, team):
    shop.fill(requests=f"if({during('search')}, 0.2, 1)")
    team.write(alerting=["search", "db"])
    team.causes()
    assert team.adopt()["test"].endswith("* RequestsLevel.usual")
    assert team.causes() == {"search": ["Low requests"], "db": ["Manual review"]}


def test_an_origin_that_no_relation_leads_to(shop, team):
    shop.fill(**SLOW_DB)
    team.write(relations=False)
    team.causes()
    assert team.adopt("--lead", "1", "--cause", "Slow db")["test"] == "LatencyLevel is not empty"
    assert team.causes() == {"web": ["Slow db"]}
    shop.fill(latency=f"if({during('queue')}, 20, 1)")
    assert team.causes() == {"web": ["Manual review"]}


def test_a_lead_of_a_search(shop, team):
    shop.fill(**SLOW_DB)
    team.write(alerting=())
    team.causes("--start", (END - timedelta(hours=1)).isoformat(), "--end", END.isoformat())
    assert team.adopt("--since", (END - timedelta(hours=2)).isoformat())["backtest"]["changed"] == 1
    assert team.causes() == {"web": ["High latency upstream"]}


def test_prose_needs_no_model_to_learn_a_rule(shop, team, whyset, monkeypatch):
    shop.fill(**SLOW_DB)
    team.write(rules="Whatever is being worked on counts as Planned work.\n")
    with ScriptedModel(statements([("Maintenance", "Planned work")])) as server, monkeypatch.context() as patch:
        for name, value in server.env.items():
            patch.setenv(name, value)
        whyset("approve", whyset("plan", "shop", "--json").json["version"])
    assert team.causes() == {"web": []}
    assert "being worked on" in team.adopt("--cause", "Slow backend")["text"]
    assert team.causes() == {"web": ["Slow backend"]}


@pytest.mark.parametrize(
    ("fault", "options", "why"),
    [
        ({}, (), "has no lead"),
        (SLOW_DB, ("--lead", "99"), "no lead 99"),
        (SLOW_DB, ("--key", "wbe"), "web"),
        (SLOW_DB, ("--cause", " "), "1 to 200"),
        ({"latency": f"if({during('web')}, 5, 1)", "where": f"NOT {during('cart')}"}, ("--lead", "1"), "missing rows"),
    ],
)
def test_what_can_not_be_adopted_is_refused_and_leaves_no_draft(shop, team, whyset, fault, options, why):
    shop.fill(**fault)
    team.write(rules=RULES)
    team.causes()
    refused = whyset("adopt", *options)
    assert (refused.code, why in refused.err) == (2, True)
    assert whyset("versions", "shop", "--json").json["items"][0]["drafts"] == []
