import random

import pytest

from whyset.localize.shares import shared_values

KEYS = [f"pop{number}" for number in range(200)]


def values(seed=0):
    chance = random.Random(seed)
    sizes = {"isp": 4, "province": 30, "kernel": 3}
    return {name: {key: [str(chance.randrange(size))] for key in KEYS} for name, size in sizes.items()}


def against_the_rest(by_key, suspects):
    return shared_values(by_key, frozenset(suspects), frozenset(KEYS) - frozenset(suspects))


def test_a_rare_value_that_the_keys_share_is_found_with_its_exact_chance():
    by_key = {"model": {key: ["new" if key in KEYS[:4] else "old"] for key in KEYS}}
    [found] = against_the_rest(by_key, KEYS[:3])
    assert (found.where, found.keys, found.healthy) == ({"model": "new"}, set(KEYS[:3]), 1)
    assert found.p_value == pytest.approx(2 * 2 * 4 / (200 * 199 * 198 / 6), rel=0.05)


def test_a_pair_is_found_where_neither_value_is_enough():
    by_key = values()
    suspects = [key for key in KEYS if by_key["isp"][key] == by_key["kernel"][key] == ["1"]]
    assert [each.where for each in against_the_rest(by_key, suspects)] == [{"isp": "1", "kernel": "1"}]


def test_two_groups_get_a_lead_each():
    by_key = values()
    suspects = [key for key in KEYS if by_key["province"][key] in (["3"], ["8"])]
    assert {each.where["province"] for each in against_the_rest(by_key, suspects)} == {"3", "8"}


def test_keys_picked_by_chance_seldom_get_a_lead():
    by_key, chance = values(), random.Random(1)
    assert sum(bool(against_the_rest(by_key, chance.sample(KEYS, 2 + turn % 12))) for turn in range(200)) <= 2


def test_a_value_that_every_key_has_is_no_lead():
    assert against_the_rest({"model": {key: ["same"] for key in KEYS}}, KEYS[:50]) == []
