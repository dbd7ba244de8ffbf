from random import Random

import pytest

from tests.rules.fuzzing import check_rules, fuzz_layout, fuzz_rules, fuzz_runbook


@pytest.mark.parametrize(("fuzz", "runs"), [(fuzz_rules, 600), (fuzz_layout, 300), (fuzz_runbook, 100)])
def test_nearly_right_text_gives_a_faithful_plan_or_an_error(fuzz, runs):
    compiled = sum(fuzz(Random(seed)) for seed in range(runs))
    assert runs / 10 < compiled < runs


@pytest.mark.parametrize("opening", ["", "∩ T1 → ", "if contains ", "若 T1 为空，输出"])
@pytest.mark.parametrize("piece", ["a", " ", "*", "(", '"', "“", "在", "除", "not ", "a与", "1."])
def test_a_long_line_of_one_thing_is_read_to_an_end(opening, piece):
    assert not check_rules(opening + piece * (19_000 // len(piece)) + "→→")
