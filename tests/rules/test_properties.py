from copy import deepcopy
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.rules.generated import CAUSES, TAGS, random_facts, random_plan, with_gaps
from tests.support.notation import checked, plan_of
from whyset.rules.checker import check_grouping, check_result
from whyset.rules.evaluator import Evaluation, group, next_wave
from whyset.rules.explain import explain
from whyset.rules.plan import Fires
from whyset.rules.printer import print_plan
from whyset.rules.solver import solver_for

randoms = st.integers(0, 2**32).map(Random)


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
    assert plan_of(print_plan(plan), TAGS) == plan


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
