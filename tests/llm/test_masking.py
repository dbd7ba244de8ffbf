from ipaddress import IPv4Address

import pytest

from whyset.llm.masking import MASK, Masker
from whyset.llm.settings import ModelSettings

MASKER = Masker(["*_ip", "Email"], [r"\d+(\.\d+){3}", r"\b1\d{10}\b"])


def test_a_sample_is_bounded_and_says_so():
    sample = MASKER.sample(["pop", "note"], [("福建", "x" * 30)] * 9, max_rows=1, max_cell=4)
    assert str(sample) == 'columns: ["pop", "note"]\n["福建", "xxxx… [cut: 26 more characters]"]\n(1 of 9 rows shown)'


def test_columns_and_patterns_are_masked_at_any_depth_and_in_any_type():
    row = ["a", "b", IPv4Address("10.0.0.1"), 13800138000, [{"email": "c", "n": 2}], None]
    sample = MASKER.sample(["CLIENT_IP", "lower(t.email)", "peer", "phone", "extra", "none"], [row])
    assert sample.rows == ((MASK, MASK, MASK, MASK, [{"email": MASK, "n": 2}], None),)


def test_a_cut_cannot_leave_half_a_match():
    assert "10.20" not in str(MASKER.sample(["note"], [["at 10.20.30.40 today"]], max_cell=9))


@pytest.mark.parametrize(
    ("sql", "row"),
    [
        ("SELECT pop, lower(email) AS x FROM t", ("p", MASK)),
        ("SELECT pop, y AS x FROM (SELECT pop, client_ip AS y FROM t)", ("p", MASK)),
        ("WITH lower(email) AS y SELECT pop, y AS x FROM t", ("p", MASK)),
        ("SELECT pop, (SELECT any(email) FROM t) AS x FROM t", ("p", MASK)),
        ("SELECT pop, x FROM t ARRAY JOIN [email] AS x", ("p", MASK)),
        ("SELECT pop, isp AS x FROM t WHERE email != ''", ("p", "v")),
        ("SELECT pop, x FROM t UNION ALL SELECT pop, email FROM t", (MASK, MASK)),
        ("SELECT pop, email AS x FROM t LIMIT 1 BY pop LIMIT 5 ((", (MASK, MASK)),
    ],
)
def test_a_masked_column_stays_masked_under_another_name(sql, row):
    assert MASKER.sample(["pop", "x"], [["p", "v"]], sql=sql).rows == (row,)


def test_overlapping_patterns_hide_all_that_either_matches():
    assert Masker(patterns=["bc", "abcd", "de", "z*"]).text("-abcdef") == f"-{MASK}f"


def test_keys_are_masked_but_placeholders_are_left_alone():
    masker = Masker.from_settings(ModelSettings(api_key="sk-0123456789", fallback_api_key="local"))
    assert masker.text("local sk-0123456789") == f"local {MASK}"
