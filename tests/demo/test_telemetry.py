import re
from datetime import UTC, datetime, timedelta, timezone
from importlib.resources import files

import clickhouse_connect
import pytest
import yaml

from tests.demo.expected import CAUSES, EXPECTED, QUIET_OFFSETS, STORM_OFFSET
from whyset.common.errors import InputError
from whyset.demo import telemetry
from whyset.demo.incidents import INCIDENTS

END = datetime(2026, 3, 1, 13, 7, tzinfo=UTC)
POP_METRICS = ["traffic", "http", "hosts", "network"]


@pytest.fixture(scope="module")
def client(chdb_admin):
    telemetry.load(chdb_admin, END)
    return chdb_admin


def rows(client, sql, **parameters):
    return client.query(sql, parameters=parameters).result_rows


def column(client, sql, **parameters):
    return [row[0] for row in rows(client, sql, **parameters)]


def fingerprints(client):
    tables = column(client, "SHOW TABLES FROM cdn")
    return {table: rows(client, f"SELECT count(), sum(cityHash64(*)) FROM cdn.{table}") for table in tables}


def declared_causes(runbook):
    text = (files("whyset.demo") / "runbooks" / f"{runbook}.md").read_text(encoding="utf-8")
    return set(yaml.safe_load(text.split("---\n")[1])["causes"])


def test_the_same_minute_gives_the_same_data_in_any_zone_and_on_any_number_of_threads(client, chdb_path):
    before = fingerprints(client)
    same_minute = (END + timedelta(seconds=42)).astimezone(timezone(timedelta(hours=8)))
    settings = {"max_threads": 7, "max_block_size": 20_000}
    with clickhouse_connect.get_client(interface="chdb", path=chdb_path, settings=settings) as other:
        telemetry.load(other, same_minute)
    assert fingerprints(client) == before


def test_an_end_without_a_zone_is_refused_and_the_data_is_kept(client):
    with pytest.raises(InputError, match="needs a time zone"):
        telemetry.load(client, END.replace(tzinfo=None))
    assert column(client, "EXISTS cdn.traffic") == [1]


def test_a_few_hundred_pops_span_china_and_overseas(client):
    pops = rows(client, "SELECT pop, isp, region FROM cdn.pops")
    names, isps, regions = (set(values) for values in zip(*pops, strict=True))
    assert 200 <= len(names) == len(pops) <= 500
    assert isps >= {"电信", "联通", "移动"}
    assert regions >= {"华东", "Europe", "Southeast Asia", "North America"}
    assert names >= {pop for incident in INCIDENTS for pop in incident.pops}


def test_each_pop_has_one_parent_in_the_next_tier(client):
    tiers, parents = dict(rows(client, "SELECT pop, tier FROM cdn.pops")), rows(client, "SELECT * FROM cdn.topology")
    assert sorted(pop for pop, _ in parents) == sorted(pop for pop in tiers if tiers[pop] != "origin")
    assert {(tiers[pop], tiers[parent]) for pop, parent in parents} == {("edge", "mid"), ("mid", "origin")}


@pytest.mark.parametrize(
    ("table", "series"), [*((table, "pop") for table in POP_METRICS), ("backbone_probes", "isp, province")]
)
def test_every_series_has_each_minute_once_up_to_and_including_the_end(client, table, series):
    minutes = telemetry.HISTORY // timedelta(minutes=1) + 1
    shapes = rows(client, f"SELECT count(), uniqExact(ts), toUInt32(max(ts)) FROM cdn.{table} GROUP BY {series}")
    [count] = column(client, f"SELECT uniqExact({series}) FROM cdn.pops")
    assert shapes == [(minutes, minutes, END.timestamp())] * count


@pytest.mark.parametrize(("pop", "zone"), [("js-ct-01", "Asia/Shanghai"), ("iad-lu-01", "America/New_York")])
def test_traffic_is_lowest_before_dawn_and_highest_in_the_local_evening(client, pop, zone):
    sql = """SELECT toHour(ts, {zone:String}) AS hour FROM cdn.traffic WHERE pop = {pop:String}
        GROUP BY hour ORDER BY avg(out_gbps)"""
    hours = column(client, sql, pop=pop, zone=zone)
    assert 3 <= hours[0] <= 5
    assert 19 <= hours[-1] <= 22


@pytest.mark.parametrize(
    ("table", "law"),
    [
        ("traffic JOIN cdn.pops USING pop", "0 < in_gbps AND 0 < out_gbps AND out_gbps <= capacity_gbps"),
        ("http", "errors_504 <= errors_5xx AND errors_5xx < requests AND cache_hits + origin_requests = requests"),
        ("hosts", "servers_reporting <= servers_up AND servers_up <= servers_total"),
        ("hosts", "greatest(cpu_pct, disk_busy_pct) <= 100"),
        ("network", "uplinks_up <= uplinks_total AND greatest(loss_pct, dns_failure_pct) <= 100"),
    ],
)
def test_no_metric_is_impossible(client, table, law):
    assert column(client, f"SELECT countIf(NOT ({law})) FROM cdn.{table}") == [0]


def test_every_column_is_described(client):
    assert rows(client, "SELECT table, name FROM system.columns WHERE database = 'cdn' AND comment = ''") == []


def test_no_name_comment_or_value_gives_away_a_cause(client):
    columns = rows(client, "SELECT table, name, type, comment FROM system.columns WHERE database = 'cdn'")
    texts = column(client, "SELECT comment FROM system.tables WHERE database = 'cdn'")
    for table, name, kind, comment in columns:
        texts += [table, name, comment]
        if "String" in kind:
            texts += column(client, f"SELECT DISTINCT {name} FROM cdn.{table}")
    answers = {"cause", "incident", *(incident.name for incident in INCIDENTS)}.union(*map(declared_causes, CAUSES))
    stored = re.sub("[-_]", " ", "\n".join(texts).casefold())
    assert [answer for answer in answers if answer.casefold().replace("-", " ") in stored] == []


def test_the_pops_that_no_rule_explains_share_only_a_rare_server_model(client):
    pops = [pop for pop, causes in EXPECTED["pop-bandwidth-drop"][STORM_OFFSET].items() if causes == ["需人工确认"]]
    shared = {}
    for dimension in ("isp", "province", "region", "hardware", "kernel"):
        values = column(client, f"SELECT DISTINCT {dimension} FROM cdn.pops WHERE pop IN {{p:Array(String)}}", p=pops)
        if len(values) == 1:
            [shared[dimension]] = values
    assert list(shared) == ["hardware"]
    [with_model] = column(client, "SELECT count() FROM cdn.pops WHERE hardware = {hardware:String}", **shared)
    assert with_model < 2 * len(pops)


@pytest.mark.parametrize("runbook", CAUSES)
def test_the_storm_calls_for_every_cause_and_quiet_windows_for_none(runbook):
    assert set().union(*EXPECTED[runbook][STORM_OFFSET].values()) == declared_causes(runbook)
    assert not any(EXPECTED[runbook][offset] for offset in QUIET_OFFSETS)
    assert CAUSES[runbook].keys() <= {incident.name for incident in INCIDENTS}
