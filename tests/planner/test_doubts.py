"""Keys, dimensions and details that don't quite fit are unknown, and never dropped."""

import pytest

from tests.support.telemetry import IN_WINDOW, RULES, VERDICTS, causes_of, run, runbook_text

BY_ISP = 'A: if isp = "移动" → Mobile\nB: otherwise → Other'
COARSE = "A: ∩ Carrier → Carrier fault\nB: otherwise → Other"


def with_dimensions(sql, rules, **tags):
    return runbook_text(rules, **tags).replace("SELECT pop, isp, province FROM pops", sql)


def unsure(result):
    assert result.check.ok
    assert (result.status == "partial") == any(verdict.possible for verdict in result.verdicts.values())
    return sorted(key for key, verdict in result.verdicts.items() if verdict.possible)


@pytest.mark.parametrize("spelling", ["upper(pop)", "concat(pop, ' ')", "concat('\\t', pop)"])
def test_a_key_that_a_tag_spells_in_another_way_is_unknown(services, spelling):
    result = run(services, runbook_text(Cpu=f"SELECT {spelling} FROM metrics WHERE {IN_WINDOW} AND cpu > 90"))
    assert unsure(result) == ["fj-2"]
    assert "where the key is “fj-2”" in result.warnings[0]


@pytest.mark.parametrize("seven", ["'007'", "toFloat64(7)", "toDecimal32(7, 2)"])
def test_so_is_one_of_another_type(services, seven):
    text = runbook_text("A: ∩ Cpu → Overload", Alerting="SELECT arrayJoin([7, 8])", Cpu=f"SELECT {seven}")
    assert unsure(run(services, text)) == ["7"]


def test_two_listed_keys_that_look_alike_are_two_keys(services):
    tags = {"Alerting": "SELECT 'a'", "Cpu": "SELECT 'A'"}
    assert unsure(run(services, with_dimensions("SELECT arrayJoin(['a', 'A']) AS pop", "A: ∩ Cpu → X", **tags))) == []


def test_a_filter_does_not_drop_an_alerting_key_for_its_spelling(services):
    result = run(services, runbook_text(Alerting="SELECT 'FJ-1'"), where={"pop": ["fj-1"]})
    assert (result.status, "FJ-1" in result.message) == ("partial", True)


@pytest.mark.parametrize(
    ("row", "doubted"),
    [("'移动 ', '福建'", ["fj-1"]), ("'CMCC', '福建'", ["fj-1", "fj-2"]), ("'联通', '福建'", [])],
)
def test_a_coarse_row_that_fits_no_key_leaves_those_that_it_may_mean_unknown(services, row, doubted):
    assert unsure(run(services, runbook_text(COARSE, Carrier=("by: [isp, province]", f"SELECT {row}")))) == doubted


@pytest.mark.parametrize("rules", [BY_ISP, COARSE])
@pytest.mark.parametrize(
    ("dimensions", "doubted"),
    [
        ("SELECT pop, if(pop = 'fj-1', NULL, isp) AS isp FROM pops", ["fj-1"]),
        ("SELECT pop, isp FROM pops UNION ALL SELECT 'fj-1', '电信'", ["fj-1"]),
        ("SELECT pop, isp FROM pops UNION ALL SELECT pop, isp FROM pops UNION ALL SELECT 'fj-2', '联通'", []),
        ("SELECT pop, [isp, '联通'] AS isp FROM pops", []),
    ],
)
def test_a_null_or_contradicted_dimension_is_unknown(services, rules, dimensions, doubted):
    result = run(services, with_dimensions(dimensions, rules, Carrier=("by: [isp]", "SELECT '移动'")))
    assert unsure(result) == doubted
    assert result.verdicts["gd-1"].causes != result.verdicts["gd-2"].causes == ["Other"]


def test_a_filter_says_that_it_cannot_place_a_key_with_a_null(services):
    text = with_dimensions("SELECT pop, if(pop = 'fj-1', NULL, isp) AS isp FROM pops", RULES)
    result = run(services, text, where={"isp": ["移动"]})
    assert (result.status, list(result.verdicts), "fj-1" in result.message) == ("partial", ["gd-1"], True)


@pytest.mark.parametrize("detail", ["NULL", "substring('出向下降', 1, 7)"])
def test_a_detail_that_cannot_be_read_is_unknown_only_to_contains(services, detail):
    rules = 'A: if Cpu[pop] contains "出向" → Out\nB: ∩ Cpu → Overload'
    result = run(services, runbook_text(rules, Cpu=f"SELECT 'fj-2', {detail}"))
    assert (unsure(result), result.verdicts["fj-2"].causes) == (["fj-2"], ["Overload"])


def test_a_limit_that_was_reached_leaves_the_other_keys_unknown(services):
    assert unsure(run(services, runbook_text(Cpu="SELECT 'fj-2' LIMIT 1"))) == ["fj-1", "gd-2"]
    assert causes_of(run(services, runbook_text(Cpu="SELECT 'fj-2' LIMIT 2"))) == VERDICTS


def test_keys_that_are_not_utf_8_are_found_by_later_tags(services):
    key = "concat(pop, unhex('ff'))"
    tags = {
        name: f"SELECT DISTINCT {key} FROM metrics WHERE {IN_WINDOW} AND {test}"
        for name, test in (("Alerting", "traffic < 70"), ("Cpu", "cpu > 90"))
    }
    result = run(services, runbook_text("A: ∩ Cpu → Overload", **tags))
    assert result.causes["Overload"].keys == [b"fj-2\xff".hex()]
