from copy import deepcopy
from dataclasses import replace
from random import Random
from unittest.mock import patch

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.rules.generated import (
    CAUSES,
    KEYS,
    PARAMS,
    TAGS,
    measuring,
    random_facts,
    random_plan,
    random_row_test,
    with_gaps,
)
from tests.support.notation import checked, plan_of
from whyset.rules.checker import check_grouping, check_result
from whyset.rules.evaluator import Evaluation, next_wave
from whyset.rules.explain import explain
from whyset.rules.grouping import group
from whyset.rules.plan import Fires, InTag, Plan, Rule, all_of
from whyset.rules.printer import print_plan
from whyset.rules.reach import Reach
from whyset.rules.solver import solver_for

measures = st.integers(0, 2**32).map(measuring)
randoms = st.integers(0, 2**32).map(Random) | measures


@settings(max_examples=600)
@given(randoms)
def test_evaluator_and_checker_agree_with_unknown_tags_too(random):
    plan, facts = random_plan(random), with_gaps(random, random_facts(random))
    assert check_result(plan, facts, group(plan, facts)).problems == []


@settings(max_examples=400)
@given(randoms)
def test_an_unknown_tag_never_makes_a_verdict_wrong(random):
    plan, facts = random_plan(random), random_facts(random)
    truth, guarded = group(plan, facts), group(plan, with_gaps(random, facts))
    for key, verdict in guarded.verdicts.items():
        assert set(verdict.causes) <= set(truth.verdicts[key].causes) <= {*verdict.causes, *verdict.possible}
        assert bool(verdict.possible) == bool(verdict.unknown)


@settings(max_examples=400)
@given(randoms)
def test_fetching_only_what_the_waves_ask_for_gives_the_same_result(random):
    plan, facts = random_plan(random), with_gaps(random, random_facts(random))
    fetched = {"Main": facts["Main"]}
    while wave := next_wave(Evaluation(plan, fetched)):
        fetched |= {name: facts[name] for name in wave}

    def outcome(result):
        verdicts = {key: (each.causes, each.possible, each.unknown) for key, each in result.verdicts.items()}
        return verdicts, result.sets, result.undecided, result.message

    assert outcome(checked(plan, fetched)) == outcome(group(plan, facts))


@settings(max_examples=300)
@given(randoms)
def test_a_printed_plan_compiles_to_itself(random):
    plan = random_plan(random)
    assume(not Reach(plan).is_too_far)
    assert plan_of(print_plan(plan), TAGS, relations=frozenset(["parent"]), params=PARAMS) == plan


def causes_in(result):
    return {key: (each.causes, each.possible) for key, each in result.verdicts.items()}


@settings(max_examples=300)
@given(measures)
def test_neither_a_filter_nor_narrowing_changes_a_keys_verdict(random):
    plan, facts = random_plan(random), with_gaps(random, random_facts(random))
    assume(not (reach := Reach(plan)).is_too_far)
    main, kept = facts["Main"], frozenset(random.sample(KEYS, 2))
    fetched = facts | {"Main": replace(main.only(kept), covered=kept, unfiltered=main)}
    for name in set(plan.tags) - {"Main"}:
        keys = reach.keys_for(name, kept.intersection(main.rows), facts)
        fetched[name] = replace(facts[name].only(keys), covered=frozenset(filter(facts[name].covers, keys)))
    whole = causes_in(group(plan, facts))
    assert causes_in(checked(plan, fetched)) == {key: whole[key] for key in kept & whole.keys()}


@settings(max_examples=400)
@given(measures)
def test_sorting_rows_finds_what_trying_every_pair_does(random):
    first, second = (random_row_test(random) for _ in range(2))
    plan = Plan("Main", "pop", (Rule("A", InTag("Main"), all_of((first, second)), "one"),), params=PARAMS)
    facts = with_gaps(random, random_facts(random))
    with patch("whyset.rules.row_tests.pairing", lambda test: None):
        by_every_pair = causes_in(group(plan, facts))
    assert causes_in(checked(plan, facts)) == by_every_pair


def corruptions(grouping):
    yield "stranger", grouping | {"stranger": ["one"]}
    for key, causes in grouping.items():
        yield key, {other: each for other, each in grouping.items() if other != key}
        for cause in (*CAUSES, "invented"):
            yield key, grouping | {key: [*causes, cause]}
        for cause in causes:
            without = [each for each in causes if each != cause]
            yield key, grouping | {key: without}
            for other in grouping.keys() - {key}:
                yield other, grouping | {key: without, other: [*grouping[other], cause]}


@settings(max_examples=60)
@given(randoms)
def test_every_corrupted_grouping_is_caught_and_its_key_named(random):
    plan, facts = random_plan(random), with_gaps(random, random_facts(random))
    grouping = {key: verdict.causes for key, verdict in group(plan, facts).verdicts.items()}
    assert check_grouping(plan, facts, grouping).ok
    for key, corrupted in corruptions(grouping):
        check = check_grouping(plan, facts, corrupted)
        assert not check.ok
        assert key in [problem.key for problem in check.problems]


@settings(max_examples=60)
@given(randoms)
def test_every_corrupted_flag_or_set_is_caught(random):
    plan, facts = random_plan(random), with_gaps(random, random_facts(random))
    result = group(plan, facts)
    for key in result.verdicts:
        flipped, widened = deepcopy(result), deepcopy(result)
        flipped.verdicts[key].unexplained ^= True
        widened.verdicts[key].possible.append("invented")
        assert not check_result(plan, facts, flipped).ok
        assert not check_result(plan, facts, widened).ok
        for name, keys in result.sets.items():
            toggled = deepcopy(result)
            toggled.sets[name] = sorted(set(keys) ^ {key})
            assert not check_result(plan, facts, toggled).ok


@settings(max_examples=200)
@given(randoms)
def test_a_rule_that_fires_is_never_called_dead(random):
    plan, facts = random_plan(random), random_facts(random)
    # Lint takes a key to have one value of a dimension.
    facts["isp"].rows.update({key: value.split("\n")[0] for key, value in facts["isp"].rows.items()})
    evaluation = Evaluation(plan, facts)
    with solver_for(plan) as solver:
        for index in range(len(plan.rules)):
            assert not evaluation.truth(Fires(index)).sure or solver.example(Fires(index))


@settings(max_examples=200)
@given(randoms)
def test_an_explanation_matches_the_verdict(random):
    plan, facts = random_plan(random), with_gaps(random, random_facts(random))
    for key, verdict in group(plan, facts).verdicts.items():
        rules = explain(plan, facts, key).rules
        assert list(dict.fromkeys(rule.cause for rule in rules if rule.outcome == "yes")) == verdict.causes
        assert all(any(each.holds == "unknown" for each in rule.reasons) for rule in rules if rule.outcome == "unknown")
