import json
from itertools import product
from pathlib import Path

import pytest

from tests.support.command import spawn

TOTAL = ["--actual", "now", "--expected", "usual"]
CAUSE = [{"isp": "移动", "province": "福建"}]
ROWS = [
    [isp, province, 310.5 if (isp, province) == ("移动", "福建") else 1200.25 + index % 5, 1202.5]
    for index, (isp, province) in enumerate(product(["移动", "电信", "联通"], ["福建", "浙江", "广东", "007"]))
]
CLEAN = "isp,province,now,usual\n" + "".join(",".join(map(str, row)) + "\n" for row in ROWS)
QUERY = """
SELECT toString(number % 4) AS isp, number % 7 AS `all`, if(isp = '2' AND `all` = 3, 1, 10) AS now, 10 AS usual
FROM numbers(2800000) WHERE {start:DateTime('UTC')} < {end:DateTime('UTC')}; -- Far more rows than may travel.
"""


@pytest.fixture
def localize(whyset):
    def run(text, *options):
        Path("case.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return whyset("localize", "case.csv", *(options or TOTAL), "--json")

    return run


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace(";120", ";1.20"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("1202.5", '"1,202.50"'),
        "Bandwidth by ISP,,,\n,,,\n" + CLEAN + ",,,\n\n",
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("now,usual", "Now,USUAL"),
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace(",", "，"),
        '"Bandwidth, by ISP\n' + CLEAN.replace(",", ";").replace("\n", "\r"),
        CLEAN + CLEAN.partition("\n")[0],
        "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
        CLEAN.replace("福建", "福\u200b建", 1).replace("\n", "\u200e\n"),
        CLEAN.replace(",", " | ").replace("\n", "\n---|---|---|---\n", 1),
        CLEAN.replace("usual\n", "usual,,\n").replace("1202.5\n", "1202.5,,a remark\n", 1),
        CLEAN.encode("gbk"),
        ("sep=;\r\n" + CLEAN.replace(",", ";")).encode("utf-16"),
    ],
)
def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_answer(localize, saved):
    clean = localize(CLEAN).json
    assert (clean["file"], clean["causes"]) == ("case.csv", CAUSE)
    assert localize(saved).json == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("usual", "usul"), "There is no column “usual”. Did you mean usul?"),
        (CLEAN.replace("310.5", "n/a"), "Line 2: now is “n/a”, which is not a number"),
        (CLEAN.replace("310.5", "nan"), "Line 2: now is “nan”"),
        (CLEAN.replace("310.5", ""), "Line 2: now is empty"),
        (CLEAN.replace("310.5", "-3"), "Line 2: now is -3, but a count or an amount can't be negative"),
        (CLEAN.replace("310.5", "3,1"), "Line 2 has 5 cells"),
        (CLEAN.replace("province", "isp"), "Two columns are called “isp”"),
        ("isp;now;usual\nA;1.200;1.300\n", "may be thousands or decimals"),
        ("isp,now,usual\nA,1,2\nB,2,2\nC,4,2\n全国,7,6\n", "total of the others"),
        ("isp,now,usual\n", "There are no rows"),
        ("", "It is empty"),
        ('now,usual,isp\n1,2,"A\n3,4,B\n', "Line 3 is not valid CSV"),
        (CLEAN.encode("utf-16-le"), "It is not text in UTF-8"),
        (",".join("abcdefghijk") + ",now,usual\n" + "1," * 12 + "1\n", "11 dimensions are too many: the limit is 10"),
    ],
)
def test_a_fault_is_named(localize, text, message):
    ran = localize(text)
    assert ran.code == 2
    assert message in ran.json["error"]
    assert message in ran.err


def test_a_total_row_is_left_out_with_a_warning(localize):
    ran = localize(CLEAN + f'合计,,"{sum(row[2] for row in ROWS):,}","14,430"\n')
    warning = "Line 14 is the total of the other rows, and is left out."
    assert (ran.json, warning in ran.err) == (localize(CLEAN).json | {"warnings": [warning]}, True)


def test_a_rare_negative_measurement_is_named_and_counts_as_nothing_but_a_negative_count_is_refused(localize):
    ran = localize(CLEAN + "电信,浙江,0.5,0.5\n" * 1000 + "电信,浙江,-0.2,0.5\n")
    assert ran.json["causes"] == CAUSE
    assert "now is negative in 1 of 1,013 rows" in ran.err
    assert "Line 1002: now is -2" in localize("isp,now,usual\n" + "A,1,1\n" * 1000 + "B,-2,1\n").err


def test_dates_that_could_be_either_way_round_will_do_if_their_order_is_the_same(localize):
    def on(*times):
        rows = "".join(f"{time},{isp},100\n" for time in times for isp in "AB")
        return localize("at,isp,now\n" + rows, "--actual", "now", "--time", "at").json

    assert on("3/1/2026 10:00", "3/1/2026 9:59")["period"] == "3/1/2026 10:00"
    assert "either way round" in on("3/1/2026", "1/3/2026")["error"]


def test_a_wrong_file_does_not_stop_the_others(whyset):
    Path("good.csv").write_text(CLEAN, encoding="utf-8")
    ran = whyset("localize", "absent.csv", "good.csv", *TOTAL, "--json")
    absent, good = map(json.loads, ran.out.splitlines())
    assert (ran.code, good["causes"]) == (2, CAUSE)
    assert "Can't read it" in absent["error"]


def test_the_text_gives_each_slice_or_says_that_nothing_stands_out(whyset):
    Path("fall.csv").write_text(CLEAN, encoding="utf-8")
    Path("calm.csv").write_text(CLEAN.replace("310.5", "1203"), encoding="utf-8")
    assert "isp=移动 & province=福建" in whyset("localize", "fall.csv", *TOTAL).out
    assert "Nothing stands out" in whyset("localize", "calm.csv", *TOTAL).out


def test_a_query_is_summed_in_the_database():
    ran = spawn("localize", "--query", QUERY, *TOTAL, "--json")
    assert (ran.json["causes"], ran.json["expected"]) == ([{"isp": "2", "all": "3"}], 28_000_000)


def test_files_need_no_heavy_import():
    Path("case.csv").write_text(CLEAN, encoding="utf-8")
    imports = spawn("localize", "case.csv", *TOTAL, "--json", python=["-X", "importtime"]).err
    imported = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "numpy" in imported
    assert imported.isdisjoint({"pandas", "mcp", "sqlalchemy"})


@pytest.mark.shared
@pytest.mark.parametrize(
    ("folder", "options", "least"),
    [
        ("video-stalls", ["--time", "min", "--numerator", "value", "--denominator", "cnt"], 0.72),
        ("injected", ["--actual", "real", "--expected", "predict"], 0.96),
        ("synthetic", ["--actual", "real", "--expected", "predict"], 0.65),
    ],
)
def test_labelled_incidents_are_found(whyset, shared, folder, options, least):
    cases = shared / "data" / "localize" / folder
    labels = json.loads((cases / "labels.json").read_text(encoding="utf-8"))
    answers = whyset("localize", *(cases / name for name in labels), *options, "--json").out.splitlines()
    hits = total = 0
    for truth, answer in zip(labels.values(), map(json.loads, answers), strict=True):
        hits += sum(cause in truth for cause in answer["causes"])
        total += len(truth) + len(answer["causes"])
    assert 2 * hits / total >= least
