from functools import partial
from itertools import product

import numpy as np
import pytest

from whyset.common.errors import InputError
from whyset.localize.measure import Measure
from whyset.localize.method import localize
from whyset.localize.table import table_from_rows

NAMES = ["isp", "province", "model"]
LEAVES = list(product("ABCD", "pqrstuvw", "12345"))
TOTAL = Measure("actual", "expected")
RATIO = Measure(numerator="errors", denominator="requests", time="minute")


def factors(*faults, everywhere=1.0):
    found = np.full(len(LEAVES), float(everywhere))
    for where, factor in faults:
        found[[where.items() <= dict(zip(NAMES, leaf, strict=True)).items() for leaf in LEAVES]] *= factor
    return found


def of_totals(factor, noise=0.03, seed=0, unit=1.0):
    random = np.random.default_rng(seed)
    expected = random.lognormal(5, 1, len(LEAVES)) * unit
    actual = expected * factor * random.lognormal(0, noise, len(LEAVES))
    rows = [[*leaf, *pair] for leaf, *pair in zip(LEAVES, actual, expected, strict=True)]
    return localize(table_from_rows(TOTAL, [*NAMES, "actual", "expected"], rows))


def of_ratio(factor, usual=1.0, seed=0, successes=False, minutes=6):
    random = np.random.default_rng(seed)
    sizes, rows = random.lognormal(7, 1, len(LEAVES)), []
    for minute in range(minutes):
        requests = random.poisson(sizes)
        errors = random.binomial(requests, 0.01 * usual * (factor if minute == minutes - 1 else 1))
        counts = zip(LEAVES, requests - errors if successes else errors, requests, strict=True)
        rows += [[*leaf, minute + 7, *pair] for leaf, *pair in counts]
    measure = RATIO if minutes > 1 else Measure(numerator="errors", denominator="requests")
    return localize(table_from_rows(measure, [*NAMES, "minute", "errors", "requests"], rows))


def of_history(factor, seed=0, mean=200):
    random = np.random.default_rng(seed)
    sizes = random.lognormal(np.log(mean), 0.7, len(LEAVES))
    rows = [
        [*leaf, f"2026-03-01 08:0{minute}", count]
        for minute in range(6)
        for leaf, count in zip(LEAVES, random.poisson(sizes * (factor if minute == 5 else 1)), strict=True)
        if count
    ]
    return localize(table_from_rows(Measure("views", time="minute"), [*NAMES, "minute", "views"], rows))


def same(found, *causes):
    return sorted(map(str, found)) == sorted(map(str, causes))


@pytest.mark.parametrize("factor", [0, 0.3, 0.8, 1.3, 10])
@pytest.mark.parametrize("where", [{"isp": "B"}, {"isp": "A", "province": "q"}])
def test_a_rise_or_a_fall_is_found(where, factor):
    assert of_totals(factors((where, factor))).causes == [where]


def test_several_causes_of_any_size_and_direction_are_found_with_their_shares():
    causes = [{"isp": "A"}, {"isp": "B", "province": "r"}, {"isp": "D", "province": "w", "model": "2"}]
    found = of_totals(factors(*zip(causes, [0.5, 2, 0.1], strict=True)))
    assert found.causes == causes
    shares = [each.share for each in found.explanations[0]]
    assert shares == sorted(shares, reverse=True)
    assert 0.95 < sum(shares) <= 1.001
    assert found.explanations[0][0].actual == pytest.approx(found.explanations[0][0].expected / 2, rel=0.03)


def test_two_siblings_stay_apart_and_all_siblings_become_their_parent():
    siblings = [{"isp": "A", "model": model} for model in "12345"]
    assert same(of_totals(factors(*((each, 0.4) for each in siblings[:2]))).causes, *siblings[:2])
    assert of_totals(factors(*((each, 0.4) for each in siblings))).causes == [{"isp": "A"}]


def test_alternatives_differ_from_the_answer_and_have_figures():
    found = of_totals(factors(({"isp": "A", "province": "q"}, 0.3)))
    assert found.alternatives
    assert found.causes not in found.alternatives
    assert [[each.where for each in slices] for slices in found.explanations] == [found.causes, *found.alternatives]


@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_the_unit_does_not_matter(unit):
    assert of_totals(factors(({"model": "3"}, 0.6)), unit=unit).causes == [{"model": "3"}]


@pytest.mark.parametrize("answer", [partial(of_totals, noise=0.15), of_ratio, of_history, partial(of_history, mean=2)])
def test_in_noise_a_slice_seldom_stands_out(answer):
    assert sum(bool(answer(factors(), seed=seed).causes) for seed in range(20)) <= 1


@pytest.mark.parametrize("everywhere", [0.3, 0.97, 1.1, 3])
def test_a_change_across_the_board_blames_no_slice_and_hides_none(everywhere):
    found = of_totals(factors(everywhere=everywhere))
    assert found.causes == []
    assert found.common_change == pytest.approx(everywhere - 1, abs=0.03)
    where = {"isp": "C", "model": "1"}
    assert of_totals(factors((where, 0.4), everywhere=everywhere)).causes == [where]
    assert of_history(factors(everywhere=everywhere)).causes == []


def test_a_total_outage_blames_no_slice():
    found = of_totals(factors(everywhere=0.0))
    assert (found.causes, found.common_change) == ([], -1)


def test_a_slice_that_is_always_bad_is_not_blamed():
    found = of_ratio(factors(({"province": "s"}, 5)), usual=factors(({"isp": "A"}, 8)))
    assert (found.causes, found.period) == ([{"province": "s"}], "12")


def test_availability_is_judged_by_its_failures():
    found = of_ratio(factors(({"isp": "A", "model": "2"}, 6)), successes=True)
    assert found.causes == [{"isp": "A", "model": "2"}]
    assert found.explanations[0][0].actual == pytest.approx(0.94, abs=0.01)


def test_without_history_a_ratio_is_compared_among_slices():
    found = of_ratio(factors(({"isp": "D"}, 6)), minutes=1)
    assert found.causes == [{"isp": "D"}]
    assert found.expected == pytest.approx(0.01, rel=0.1)


def test_rows_that_vanish_are_a_fall():
    assert of_history(factors(({"isp": "B", "model": "4"}, 0))).causes == [{"isp": "B", "model": "4"}]


@pytest.mark.parametrize("wobble", [0, 1])
@pytest.mark.parametrize("provinces", [2, 3, 5])
@pytest.mark.parametrize("where", [{"isp": "A"}, {"isp": "B", "province": "p"}])
def test_a_table_typed_by_hand_is_enough(where, provinces, wobble):
    rows = []
    for index, (isp, province) in enumerate(product("ABC", "pqrst"[:provinces])):
        usual = 1000 + 100 * index
        is_hit = where.items() <= {"isp": isp, "province": province}.items()
        rows.append([isp, province, usual // 5 if is_hit else usual + wobble * (index * 7 % 21 - 10), usual])
    assert localize(table_from_rows(TOTAL, ["isp", "province", "actual", "expected"], rows)).causes == [where]


@pytest.mark.parametrize("minutes", [2, 3, 6])
def test_a_small_steady_history_is_enough(minutes):
    keys = list(product(range(minutes), "ABC", "pq"))
    columns = ["minute", "isp", "province", "errors", "requests"]
    rows = [[*key, 300 if key == (minutes - 1, "B", "q") else 10, 1000] for key in keys]
    assert localize(table_from_rows(RATIO, columns, rows)).causes == [{"isp": "B", "province": "q"}]
    rows = [[*key, 100 if key == (minutes - 1, "B", "q") else 1000] for key in keys]
    found = localize(table_from_rows(Measure("errors", time="minute"), columns[:4], rows))
    assert found.causes == [{"isp": "B", "province": "q"}]


def test_a_dimension_that_another_implies_is_left_out():
    rows = [[f"pop{n}", f"province{n // 4}", 10 if n == 5 else 1000 + n % 3, 1000] for n in range(40)]
    assert localize(table_from_rows(TOTAL, ["pop", "province", "actual", "expected"], rows)).causes == [{"pop": "pop5"}]


@pytest.mark.parametrize("rows", [[["a", 0, 0]], [["a", 1, 5]], [["a", 5, 0], ["b", 5, 0]], [["a", 3, 3], ["b", 4, 4]]])
def test_a_table_with_nothing_to_compare_has_no_cause(rows):
    assert localize(table_from_rows(TOTAL, ["isp", "actual", "expected"], rows)).causes == []


def test_one_period_is_no_history():
    with pytest.raises(InputError, match="minute has one value"):
        localize(table_from_rows(RATIO, ["minute", "isp", "errors", "requests"], [[1, "A", 1, 9], [1, "B", 1, 9]]))


def test_trouble_that_comes_and_goes_is_found_against_the_period_before():
    random, rows = np.random.default_rng(0), []
    for minute, factor in enumerate([12, 9, 14, 1, 11, 13, 1, 12]):
        rates = 0.01 * factors(({"isp": "B"}, factor))
        rows += [
            [*leaf, minute, int(random.binomial(2000, rate)), 2000] for leaf, rate in zip(LEAVES, rates, strict=True)
        ]
    table = table_from_rows(RATIO, [*NAMES, "minute", "errors", "requests"], rows, (), str)
    assert localize(table).causes == [{"isp": "B"}]
