import pytest

URL = "/api/v1/localize"
TOTAL = {"actual": "now", "expected": "usual"}
QUERY = "SELECT number % 12 AS pop, if(pop = 5, 1, 10) AS now, 10 AS usual FROM numbers(1200)"
CSV = "\ufeffpop,now,usual\n" + "".join(f"{pop},{100 if pop == 5 else 1000},1000\n" for pop in range(12))


@pytest.mark.parametrize("source", [{"query": QUERY}, {"csv": CSV}])
def test_a_query_and_a_file_give_the_slice(operator, source):
    found = operator.post(URL, json=source | TOTAL).json()
    assert found["figures"][0] == [{"actual": 100, "expected": 1000, "share": 1}]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (TOTAL, "Give either"),
        ({"csv": CSV}, "Name the metric's columns"),
        ({"query": QUERY, "actual": "nwo", "expected": "usual"}, "no column “nwo”"),
        ({"query": QUERY.replace("5, 1,", "5 AND number < 12, -1,"), **TOTAL}, "In a row of the query: now is -1"),
        ({"query": "SELECT * FROM nowhere", **TOTAL}, "nowhere"),
    ],
)
def test_a_fault_is_named(operator, body, message):
    reply = operator.post(URL, json=body)
    assert reply.status_code in (400, 422)
    assert message in reply.text


def test_a_viewer_may_not_run_a_query(viewer):
    assert viewer.post(URL, json={"query": QUERY, **TOTAL}).status_code == 403
