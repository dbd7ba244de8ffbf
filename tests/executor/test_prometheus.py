"""PromQL in runbooks, on a real Prometheus. The window is that of the ClickHouse telemetry, 08:00 to 08:15."""

import json
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anyio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import Client

from tests.incidents.test_curves import summary_of
from tests.support.prometheus import STALE, PrometheusProcess
from tests.support.telemetry import END, START, TAGS, causes_of, run
from whyset.executor import agent
from whyset.incidents.curves import charts_of
from whyset.mcp_servers.prometheus.promql import narrowed
from whyset.mcp_servers.prometheus.server import PrometheusServer
from whyset.mcp_servers.prometheus.settings import PrometheusSettings
from whyset.runbooks.compiler import compile_runbook
from whyset.runbooks.model import RunbookError
from whyset.runbooks.reader import parse_runbook

EIGHT = datetime.fromisoformat(START).timestamp()
POPS = ["fj-1", "fj-2", "gd-1", "gd-2", "bj-1", 'a.b"\\中']
MINUTES = range(-240, 20)
MAIN = f"```sql\n{TAGS['Alerting']}\n```"


def telemetry():
    def of(name, pop, value, job="node", **labels):
        target = {"job": job, "instance": f"{pop}:9100"} if job else {}
        samples = [(EIGHT + 60 * minute, value(minute)) for minute in MINUTES]
        return name, {"pop": pop, **target, **labels}, [each for each in samples if each[1] is not None]

    def until(last, value):
        return lambda minute: value if minute < last else STALE if minute == last else None

    for place, pop in enumerate(POPS):
        yield of("up", pop, lambda _: 1)
        for direction in ("in", "out"):
            is_bad = (pop, direction) in (("fj-1", "out"), ("fj-2", "in"), (POPS[-1], "in"))
            yield of("loss", pop, lambda m, bad=is_bad: 8 if bad and 3 <= m < 15 else 1, direction=direction)
        yield of("cpu", pop, lambda m, p=pop: 99 if (p == "gd-1" and m in (5, 6)) or m == 15 else 20)
        yield of("requests_total", pop, lambda m, n=place: 60 * (n + 1) * (m + 240))
        yield of("rtt", pop, lambda m, p=pop, n=place: (90 if p == "gd-2" and m >= 2 else 20) + (m * 7 + n) % 3)
        yield of(
            "pop_info",
            pop,
            lambda _: 1,
            isp="移动" if place % 2 else "电信",
            **{"parent": "fj-1"} if place == 3 else {},
        )
        yield "load", {"job": "node", "instance": f"{pop}:9100"}, [(EIGHT + 60 * m, place) for m in MINUTES]
        # gd-1's probe goes down at 08:10, gd-2's went down long before, and fj-2's pushes stop at 07:30.
        last = {"gd-1": 10, "gd-2": -1000}.get(pop, 99)
        yield of("up", pop, lambda m, last=last: int(m < last), job="probe")
        yield of("probe_loss", pop, until(last, 9 if pop == "fj-1" else 0), job="probe")
        yield of("pushed", pop, lambda m, p=pop: None if p == "fj-2" and m > -30 else 0, job="")
        yield of("stalled", pop, lambda m: 0 if m < 5 else None, job="")
        # Nothing of this job is scraped from 08:10 on, and nothing marks that.
        yield of("up", pop, lambda m: 1 if m < 11 else None, job="paused")
        yield of("paused", pop, lambda m: m if m < 11 else None, job="paused")
    # One exporter tells of every POP that waits, and is down from 08:05.
    exporter = {"job": "state", "instance": "state:8080"}
    yield "up", exporter, [(EIGHT + 60 * m, int(m < 5)) for m in MINUTES]
    yield "waiting", {**exporter, "pop": "fj-1"}, [(EIGHT + 60 * m, 1 if m < 5 else STALE) for m in range(-9, 6)]
    yield of("up", "new-1", lambda m: 0 if m > 8 else None, job="added")
    yield of("maintenance", "fj-1", until(-20, 1), ticket="CHG-0")
    yield of("maintenance", "fj-2", lambda m: 1 if m >= 12 else None, ticket="CHG-7")
    yield of("errors_total", "gd-2", lambda m: 600 * (m - 4) if m > 4 else None, code="500")


@pytest.fixture(scope="module")
def prometheus(program):
    with PrometheusProcess(program("prometheus"), flags=["--query.max-samples=2500"]) as server:
        series = list(telemetry())
        for first in range(MINUTES.start, MINUTES.stop, 20):
            times = range(int(EIGHT) + 60 * first, int(EIGHT) + 60 * (first + 20))
            server.write((name, labels, [s for s in own if int(s[0]) in times]) for name, labels, own in series)
        yield server


@pytest.fixture
def services(prometheus, monkeypatch, services):
    monkeypatch.setenv("PROMETHEUS_URL", prometheus.url)
    monkeypatch.setattr(agent, "RETRY_DELAYS", (0, 0))
    return services


def promql(query, options=""):
    return f"{options}\n```promql\n{query}\n```"


def runbook(tag, rule="if T", front="", main=MAIN):
    rules = f"A (first match):\n- {rule} → Yes\n- otherwise → No"
    return f"---\nname: p\nkey: pop\n{front}\n---\n## Tags\n### Alerting\n{main}\n### T\n{tag}\n## Rules\n{rules}"


def told(result):
    """The keys that the rule holds for, and those that it is unknown for."""
    assert result.check.ok, result.message
    verdicts = result.verdicts.items()
    return {key for key, each in verdicts if "Yes" in each.causes}, {key for key, each in verdicts if each.unknown}


@pytest.mark.parametrize(
    ("tag", "rule", "keys"),
    [
        (promql("loss > 5"), "if T", {"fj-1", "fj-2"}),
        (promql("loss"), 'if T.value > 5 and T.direction = "out"', {"fj-1"}),
        (promql("loss > 5", "labels: [pop, direction]"), 'if T contains "in"', {"fj-2"}),
        (promql("loss > 500"), 'if T.value > 5 and T.direction = "out"', set()),
        (promql("cpu > 90  # not the sample at the window's end"), "if T", {"gd-1"}),
        (promql("cpu > 90", "for: 3m"), "if T", set()),
        (promql("loss > 5", "for: 10m"), "if T", {"fj-1", "fj-2"}),
        (promql("max by (pop) (max_over_time(cpu[$__range]))", "value: pct"), "if T.pct > 90", {"gd-1"}),
        (promql("rate(requests_total[$__rate_interval]) > 2.5"), "if T", {"gd-1", "gd-2"}),
        (promql("rate(errors_total[5m]) > 1"), "if T", {"gd-2"}),
        (promql('rate(errors_total{code="404"}[5m]) > 1'), "if T", set()),
        (promql("maintenance"), 'if T.ticket = "CHG-7"', {"fj-2"}),
        (promql("(load > 1) * on (instance) group_left (pop) pop_info"), "if T", {"gd-1", "gd-2"}),
        (promql("topk(1, rate(requests_total[5m]))"), "if T", set()),
        (promql('label_replace(load > 2, "pop", "$1", "instance", "(.*):.*")'), "if T", {"gd-2"}),
        (promql('up{job="probe"} == 0'), "if T", {"gd-1", "gd-2"}),
    ],
)
def test_one_runbook_crosses_clickhouse_and_prometheus(services, tag, rule, keys):
    result = run(services, runbook(tag, rule))
    assert (result.status, told(result)) == ("diagnosed", (keys, set())), result.tags["T"].reason


@pytest.mark.parametrize(
    ("values", "keys"),
    [
        ("way: out, limit: 5", {"fj-1"}),
        ('way: "in,out", limit: 5', {"fj-1", "fj-2"}),
        ('way: "", limit: -1', {"fj-1", "fj-2", "gd-1", "gd-2"}),
        ('way: "up|out", limit: 5', {"fj-1"}),
        ('way: "i.*, o[a-z]{1,2}", limit: 5', {"fj-1", "fj-2"}),
        ("way: All, limit: 5", {"fj-1", "fj-2"}),
        ('way: "out,(+", limit: 5', {"fj-1"}),
        ("""way: '.*"} or loss{a="', limit: 5""", set()),
    ],
)
def test_a_parameter_is_a_value_and_never_promql(services, values, keys):
    tag = promql('max_over_time(loss{direction=~"$way"}[$span]) > ${limit}')
    assert told(run(services, runbook(tag, front=f"params: {{{values}, span: 2m}}"))) == (keys, set())


@pytest.mark.parametrize(
    ("query", "unknown", "why"),
    [
        ("probe_loss > 5", {"gd-1", "gd-2"}, "the target probe/gd-1:9100 of probe_loss is down"),
        ("avg_over_time(probe_loss[$__range]) > 5", {"gd-1", "gd-2"}, "is down"),
        ("pushed > 5", {"fj-2"}, "pushed lacks samples in the window"),
        ("stalled > 5", None, "lacks samples"),
        ("loss > 2 * loss offset 1d", None, "has no series like loss"),
        ("los > 5", None, "Prometheus has no series like los in the last 8 days"),
        ('up{job="prob"} == 0', None, "has no series like up"),
        ('loss{dircetion="in"} > 5', None, "has no series like loss"),
        ("paused > 50", None, "paused lacks samples"),
        ("rate(paused[2m]) > 50", None, "paused lacks samples"),
        ("rate(paused[5m]) > 50", None, "paused lacks samples"),
        ("waiting", None, "the target state/state:8080 of waiting is down"),
        ('probe_loss{instance!~"gd-2.*"} > 5', {"gd-1"}, "is down"),
        ("rate(requests_total[30s]) > 1", None, "too short to hold two samples"),
        ("sum(loss) > 5", None, "Its series have no label pop"),
        ("load > 1", None, "no label pop, only instance, job"),
        ("rat(loss[5m])", None, 'unknown function with name "rat"'),
        ("loss >", None, "parse error"),
        ("max_over_time(cpu[4h:1s])", None, "too many samples"),
    ],
)
def test_what_prometheus_cannot_tell_is_unknown_not_empty(services, query, unknown, why):
    result = run(services, runbook(promql(query)))
    assert (result.status, told(result)[1]) == ("partial", unknown or set(result.verdicts))
    assert why in f"{result.tags['T'].reason} {result.warnings}"
    assert not result.tags["T"].needs_sql


def test_freshness_none_takes_a_missing_series_for_false(services):
    assert told(run(services, runbook(promql("pushed > 5", "freshness: none")))) == (set(), set())


def test_a_main_tag_lists_the_keys_whose_targets_are_down(services):
    result = run(services, runbook(promql("loss > 5"), main=promql("probe_loss > 5")))
    assert (result.status, causes_of(result), set(result.no_data)) == ("partial", {"fj-1": ["Yes"]}, {"gd-1", "gd-2"})
    assert run(services, runbook(promql("loss > 5"), main=promql("stalled > 5"))).status == "failed"
    assert run(services, runbook(promql("loss > 5"), main=promql("loss > 50"))).status == "normal"


@pytest.mark.parametrize("query", ["paused > 50", "rate(paused[2m]) > 50"])
def test_a_window_in_which_prometheus_took_no_samples_is_not_normal(services, query):
    text = runbook(promql("loss > 5"), main=promql(query))
    result = run(services, text, start="2026-03-01T08:12Z", end="2026-03-01T08:14Z")
    assert (result.status, "lacks samples" in result.message) == ("failed", True)


def test_a_target_that_was_down_from_its_start_alerts(services):
    result = run(services, runbook(promql("loss > 5"), main=promql('up{job="added"} == 0')))
    assert (list(result.verdicts), result.no_data) == (["new-1"], {})


def test_only_the_alerting_keys_are_asked_for(services):
    result = run(services, runbook(promql("cpu > 10"), main=promql("loss > 5")))
    assert told(result) == ({"fj-1", "fj-2", POPS[-1]}, set())
    audit = [json.loads(line) for line in services.data.audit.path.read_text().splitlines()]
    assert [(each["rows"], "pop=~" in each["sql"]) for each in audit if "tag_query" in each["tool"]] == [
        (3, False),
        (3, True),
    ]


def test_dimensions_relations_impact_and_times_can_be_promql(services):
    front = (
        "dimensions: {promql: pop_info}\nrelations: {parent: {promql: pop_info}}\n"
        "impact: {promql: 'rate(requests_total[5m])', unit: rps}"
    )
    result = run(services, runbook(promql("loss > 5"), 'if parent ∈ T and isp = "移动"', front))
    assert (told(result), result.verdicts["gd-2"].impact) == (({"gd-2"}, set()), 4)
    rule = "if T.since within 10m after Alerting.since"
    assert told(run(services, runbook(promql("maintenance"), rule, main=promql("loss > 5")))) == ({"fj-2"}, set())


def test_a_key_of_several_labels(services):
    text = runbook(promql("cpu > 10", "by: [pop]"), main=promql("loss > 5")).replace(
        "key: pop", "key: [pop, direction]"
    )
    assert told(run(services, text)) == ({"fj-1 / out", "fj-2 / in", f"{POPS[-1]} / in"}, set())


def test_a_period_is_searched(services):
    result = run(services, runbook(promql("loss > 5"), main=promql("loss > 5")), start="2026-03-01T07:00Z")
    assert (result.status, len(result.incidents), len(result.verdicts)) == ("diagnosed", 1, 3)


def test_a_signal_gives_a_lead_that_can_be_adopted(services, whyset, tmp_path):
    front = "signals: [{promql: rtt}, {promql: cpu, value: cpu_pct}]\nhistory: 3h"
    (tmp_path / "runbooks").mkdir()
    (file := tmp_path / "runbooks" / "p.md").write_text(
        runbook(promql("loss > 5"), front=front, main=promql('loss > 5 or pop_info{parent="fj-1"}'))
    )
    result = whyset("diagnose", file, "--start", START, "--end", END, "--json").json
    lead = next(each for each in result["leads"] if each["kind"] == "origin")
    assert (lead["key"], lead["signal"]) == ("gd-2", "rtt")
    assert (round(lead["actual"], -1), lead["since"][11:16]) == (90, "08:02")
    adoption = whyset("adopt", "last", "--cause", "Slow", "--json").json
    assert (adoption["caught"], "```promql\nquantile_over_time" in adoption["text"]) == (["gd-2"], True)


@pytest.mark.parametrize(
    ("replies", "state", "why"),
    [
        ([(200, {"status": "success", "warnings": ["store eu is down"]})] * 9, "unknown", "only part of the answer"),
        ([(200, {"status": "success", "isPartial": True})] * 9, "unknown", "only part of the answer"),
        ([(200, "<html>Sign in</html>")], "unknown", "Check PROMETHEUS_URL"),
        ([(401, "no s3cret-token")], "unknown", "Check PROMETHEUS_TOKEN"),
        ([(503, "busy"), (200, {"status": "success", "warnings": ["PromQL info: not a counter"]})], "fetched", ""),
    ],
)
def test_a_partial_or_strange_reply_is_unknown_and_a_passing_fault_is_retried(
    services, monkeypatch, replies, state, why
):
    replies, tokens = list(replies), set()

    class Proxy(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            tokens.add(self.headers["Authorization"])
            status, body = replies.pop(0)
            data = {"data": {"resultType": "matrix", "result": []}}
            self.send_response(status)
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body | data)).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("PROMETHEUS_URL", f"http://127.0.0.1:{proxy.server_port}")
        monkeypatch.setenv("PROMETHEUS_TOKEN", "s3cret-token")
        tag = run(services, runbook(promql("loss > 5", "freshness: none"))).tags["T"]
        proxy.shutdown()
    assert (tag.state, tokens) == (state, {"Bearer s3cret-token"})
    assert why in tag.reason
    assert "s3cret" not in tag.reason


def test_without_an_address_the_setting_is_named(services, monkeypatch):
    monkeypatch.delenv("PROMETHEUS_URL")
    assert "Set PROMETHEUS_URL" in run(services, runbook(promql("loss > 5"))).tags["T"].reason


@pytest.mark.parametrize(
    ("tag", "front", "words"),
    [
        (promql('loss{isp="$isp"}'), "", "params: {isp: VALUE}"),
        (promql("loss", "for: soon"), "", "not a duration"),
        (promql("loss"), "dimensions: {promql: pop_info, lables: [pop]}", "Did you mean labels"),
        (promql("loss"), "dimensions: {query: pop_info}", "Give SQL, or `promql"),
    ],
)
def test_lint_names_the_fix(services, tag, front, words):
    with pytest.raises(RunbookError) as error:
        run(services, runbook(tag, front=front))
    assert words in str(error.value)


_leaves = st.sampled_from(["loss", "cpu", "rtt offset 5m", "rate(requests_total[5m])", 'loss{direction="in",}', "load"])
_FORMS = [
    *(
        f"{name} {grouping} ({{0}})"
        for name in ("sum", "max")
        for grouping in ("by (pop)", "without (pop)", "by (job)")
    ),
    *("topk(2, {0})", "bottomk by (pop) (1, {0})", "sum({0}) without (direction)", "-{0} > bool 3", "abs({0})"),
    *("({0}) / scalar(sum({1}))", "max_over_time(({0})[3m:1m])", "({0}) * on (instance) group_left (pop) pop_info"),
    *('label_replace({0}, "pop", "fj-1", "pop", "bj.*")', "({0}) > on (job) group_left avg by (job) ({1})"),
    *(f"{{0}} {operator} {matching} {{1}}" for operator in ("and", "or", "unless") for matching in ("", "on (job)")),
    *("{0} + {1}", "{0} unless ignoring (pop, instance) ({1} > 21)", "{0} or on () vector(1)", "absent({0})"),
]
_queries = st.recursive(
    _leaves, lambda inner: st.builds(str.format, st.sampled_from(_FORMS), inner, inner), max_leaves=4
)


@settings(max_examples=150)
@given(query=_queries, keys=st.sets(st.sampled_from(POPS), min_size=1, max_size=2))
def test_narrowing_changes_no_value(prometheus, query, keys):
    def of_the_keys(text):
        found = prometheus.query(text, time=EIGHT + 400)
        return sorted(
            (sorted(each["metric"].items()), each["value"]) for each in found if each["metric"].get("pop") in keys
        )

    try:
        whole = of_the_keys(query)
    except AssertionError:
        return
    assert of_the_keys(narrowed(query, {"pop": keys})) == whole


@pytest.mark.anyio
async def test_other_agents_can_use_the_tools(prometheus):
    server = PrometheusServer(PrometheusSettings(url=prometheus.url, max_points=20), lambda _: None)
    async with Client(server) as client:

        async def call(tool, **arguments):
            return json.loads((await client.call_tool(f"prometheus_{tool}", arguments)).content[0].text)

        assert (await call("label_values", match='{__name__=~".*loss"}', label="", end=END))["values"] == [
            "loss",
            "probe_loss",
        ]
        assert (await call("query", query="count(cpu)", time=START))["series"] == [
            {"labels": {}, "values": [[EIGHT, "6"]]}
        ]
        cut = await call("query_range", query="cpu", start=START, end=END)
        assert ([len(each["values"]) for each in cut["series"]], cut["truncated"]) == ([16, 4], True)
        gaps = (await call("find_gaps", query="pushed", start=START, end=END, labels=["pop"]))["gaps"]
        assert gaps == [{"kind": "absent", "selector": "pushed", "key": ["fj-2"], "target": ""}]
        failure = await client.call_tool("prometheus_query", {"query": "cpu >"})
        assert failure.structured_content["error"]["kind"] == "query"


def test_an_incidents_curve_comes_from_the_promql_without_its_threshold(services):
    text = runbook(promql("cpu > $limit"), front="params: {limit: 90}", main=promql("max by (pop) (loss) > 5"))
    incident = summary_of("Yes", ["fj-1"], START, END)
    found = anyio.run(charts_of, incident, compile_runbook(parse_runbook(text)), services.source)
    assert [(each.title, each.threshold, each.has_moved) for each in found.charts] == [
        ("max by (pop) (loss)", 5, True),
        ("cpu", 90, False),
    ]
    assert ({*found.charts[0].lines["fj-1"]} - {None}, {*found.charts[0].usual}) == ({1, 8}, {1})
