import pytest

from whyset.common.tables import BadRowError, Sheet, decimal_marks, plain_numbers

CLEAN = "pop,errors\nfz,12\nxm,3\n"
ROWS = [("fz", "12"), ("xm", "3")]


def read(text):
    sheet = Sheet(text)
    rows = [row for _, columns in sheet.batches() for row in zip(*columns, strict=True)]
    return sheet.header, rows, sheet.notes


@pytest.mark.parametrize(
    ("text", "noted"),
    [
        ("sep=;\r\n" + CLEAN.replace(",", ";"), []),
        ("sep=^\n" + CLEAN.replace(",", "^"), []),
        (f"```csv\n{CLEAN}```\n", []),
        ("错误日报\n" + CLEAN, [2]),
        ("错误日报，三月,\n,\n" + CLEAN, [3]),
        ('"Errors, by POP\n' + CLEAN.replace(",", "\t"), [2]),
        (CLEAN.replace("xm", "\ufeffpop,errors\nxm"), [3]),
        (CLEAN + "合计,15\n", [4]),
        (CLEAN + ",15\n\n", [4]),
        (CLEAN.replace("fz", "Total:,15\nfz"), [2]),
    ],
)
def test_what_is_not_data_is_left_out(text, noted):
    header, rows, notes = read(text)
    assert (header, rows, list(notes)) == (["pop", "errors"], ROWS, noted)


@pytest.mark.parametrize(
    "text",
    [
        "pop,errors,rate\nfz,12,0.1\nxm,3,0.3\n总计,15,0.2\n",
        "pop;gb\nfz;1.200,4\nxm;3,4\nTotal;1.203,9\n",
        "pop,errors\n" + "fz,2\n" * 1000 + 'sum,"2,000"\n',
    ],
    ids=["with an average", "rounded", "alone in its batch"],
)
def test_a_total_is_told_by_its_sums(text):
    _, rows, notes = read(text)
    assert (len(rows), list(notes)) == (text.count("\n") - 2, [text.count("\n")])


@pytest.mark.parametrize(
    ("text", "noted"),
    [
        (CLEAN + "qz,15\n", []),
        (CLEAN + "qz,4\nfz,19\n", []),
        ("at,errors\n08:00,1\n08:01,1\n08:02,1\n08:03,3\n", []),
        ("a,b\n1,1\n1,1\n1,1\n3,3\n", []),
        ("pop,errors\nfz,0\nxm,0\nqz,0\n,0\n", []),
        (CLEAN + "---,---\n```,1\n", []),
        ("path\n/a\n/b|c\n/d\n", []),
        ('pop,note\nfz,"a\nb,c,d\ne,f,g\nh,i,j"\n', []),
        (CLEAN + "total,99\n", [4]),
        (CLEAN + "qz,4\n全国,19\n", [5]),
        (CLEAN + "小计,15\nqz,1\n", [4]),
    ],
)
def test_what_may_be_data_is_kept(text, noted):
    _, rows, notes = read(text)
    assert (len(rows), list(notes)) == (1 if '"' in text else text.count("\n") - 1, noted)


@pytest.mark.parametrize(
    ("text", "line"),
    [("a,b\n1,2,3\n4,5,6\n", 2), ("Title\n\na,b\nx,y\nx,y\nz\n", 6), ("a,b\r\n" + "x,1\r\n" * 50_000 + "z", 50_002)],
    ids=["short header", "title", "long"],
)
def test_a_row_that_does_not_fit_is_named(text, line):
    with pytest.raises(BadRowError, match=f"Line {line} has"):
        read(text)


@pytest.mark.parametrize(
    ("cell", "readings"),
    [
        ("1,234.5", {".": "1234.5"}),
        ("−1 234,5", {",": "-1234.5"}),
        ("1.234", {".": "1.234", ",": "1234"}),
        ("0.125", {".": "0.125"}),
        ("1\n2", {}),
        ("nan", {}),
    ],
)
def test_numbers(cell, readings):
    assert {mark: plain_numbers([cell], mark)[0] for mark in decimal_marks([cell])} == readings
