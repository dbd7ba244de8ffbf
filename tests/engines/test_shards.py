"""Two real servers on loopback, with a Distributed table and the account of deploy/. For `.ci/old-engines`."""

import os
import shutil
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from tests.support.clickhouse_http import PASSWORD
from tests.support.old_engines import ROOT, WITH_A_SERVER, running
from tests.support.services import free_port
from tests.support.telemetry import END, IN_WINDOW, START, causes_of, run, runbook_text
from whyset.bootstrap import Services
from whyset.executor.pushdown import narrow_to_known
from whyset.mcp_servers.clickhouse.connection import open_client
from whyset.mcp_servers.clickhouse.settings import ClickHouseSettings

ENGINES = os.environ.get("WHYSET_TEST_OLD_ENGINES")
pytestmark = pytest.mark.skipif(not ENGINES, reason="run by .ci/old-engines")

KEYS = ["p1000", "p1001"]
TAGS = {
    "plain": f"SELECT pop, loss FROM metrics WHERE {IN_WINDOW} AND loss > 5",
    "grouped": f"SELECT pop, max(loss) AS worst FROM metrics WHERE {IN_WINDOW} GROUP BY pop HAVING worst > 5",
    "nested": "SELECT pop, min(worst) FROM "
    f"(SELECT pop, ts, max(loss) AS worst FROM metrics WHERE {IN_WINDOW} GROUP BY pop, ts) GROUP BY pop",
    "renamed": f"SELECT pop AS site, count() FROM metrics WHERE {IN_WINDOW} GROUP BY site",
    "joined": f"SELECT pop, max(loss) FROM metrics GLOBAL JOIN pops USING pop WHERE {IN_WINDOW} GROUP BY pop",
}
# The tags whose filter reaches the shards, by the engine that asks them, and with its analyzer off or on.
REACHING = {
    "chdb-0.8.0": {0: TAGS},
    "chdb-1.4.1": {0: TAGS},
    "chdb-2.0.4": {0: TAGS, 1: []},
    "chdb-4.0.0": {0: TAGS, 1: ["plain"]},
    "current": {1: ["plain"]},
}
ALERTING = "SELECT arrayJoin(['p1000', 'p1001'])"
TABLES = """CREATE DATABASE cdn; CREATE DATABASE other;
    CREATE TABLE cdn.pops ENGINE = Memory AS SELECT 'p' || toString(number) AS pop, '' AS isp, '' AS province
    FROM numbers(2000);
    CREATE TABLE cdn.part ENGINE = MergeTree ORDER BY (pop, ts) AS
    SELECT pop, toDateTime('2026-03-01 07:00:00', 'UTC') + 60 * number AS ts, 8 * {shard} AS loss
    FROM cdn.pops CROSS JOIN numbers(80) AS minutes;
    CREATE TABLE cdn.metrics AS cdn.part ENGINE = Distributed(both, cdn, part);
    CREATE TABLE cdn.lenient AS cdn.part ENGINE = Distributed(both, cdn, part) SETTINGS skip_unavailable_shards = 1;
    CREATE DICTIONARY cdn.owners (pop String, owner String DEFAULT 'edge') PRIMARY KEY pop
    SOURCE(NULL()) LAYOUT(COMPLEX_KEY_HASHED()) LIFETIME(0);
    CREATE DICTIONARY other.owners (pop String, owner String DEFAULT 'edge') PRIMARY KEY pop
    SOURCE(NULL()) LAYOUT(COMPLEX_KEY_HASHED()) LIFETIME(0)"""
SKIPPING = f"""<clickhouse>
    <profiles>
        <skip><skip_unavailable_shards>1</skip_unavailable_shards></skip>
        <fixed><profile>skip</profile><readonly>1</readonly></fixed>
    </profiles>
    <users>
        <skipping><password>{PASSWORD}</password><profile>skip</profile></skipping>
        <skipping_readonly><password>{PASSWORD}</password><profile>fixed</profile></skipping_readonly>
    </users>
</clickhouse>"""


def settings(port, **more):
    return ClickHouseSettings(host="127.0.0.1", port=port, secure=False, password=PASSWORD, **more)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Each POP has rows on both shards, and only the second has any loss."""
    ports = [(free_port(), free_port()) for _ in range(2)]
    replicas = (f"<host>127.0.0.1</host><port>{tcp}</port><password>{PASSWORD}</password>" for _, tcp in ports)
    shards = "".join(f"<shard><replica>{each}</replica></shard>" for each in replicas)
    config = f"<remote_servers><both>{shards}</both></remote_servers>"
    compose = yaml.safe_load((ROOT / "docker-compose.yml").read_text(encoding="utf-8"))
    grant = compose["services"]["clickhouse"]["environment"]["READER_GRANT"].replace(
        "${CLICKHOUSE_DATABASE:-cdn}", "cdn"
    )
    account = {"READER_PASSWORD": PASSWORD, "READER_GRANT": grant}
    processes, admins = [], []

    with ExitStack() as stack:
        for shard, (http, tcp) in enumerate(ports):
            folder = tmp_path_factory.mktemp("shard")
            (folder / "users.d").mkdir()
            shutil.copy(ROOT / "deploy/clickhouse-reader.xml", folder / "users.d")
            (folder / "users.d/skip.xml").write_text(SKIPPING)
            processes.append(
                stack.enter_context(running(Path(ENGINES, WITH_A_SERVER), folder, http, tcp, config, **account))
            )
            admins.append(stack.enter_context(closing(open_client(settings(http)))))
            for statement in TABLES.format(shard=shard).split(";"):
                admins[-1].command(statement)
        yield SimpleNamespace(
            config=config,
            second_admin=admins[1],
            second=processes[1],
            services=lambda user="whyset": Services(settings(ports[0][0], user=user, database="cdn")),
        )


@pytest.fixture(scope="module", params=REACHING)
def initiator(request, cluster, tmp_path_factory):
    """An engine that holds no rows, and asks the two shards."""
    port, folder = free_port(), tmp_path_factory.mktemp("initiator")
    with (
        running(Path(ENGINES, request.param), folder, port, free_port(), cluster.config),
        closing(open_client(settings(port))) as client,
    ):
        for statement in TABLES.format(shard=0).split(";")[:5]:  # up to cdn.metrics
            client.command(statement)
        client.database = "cdn"
        yield request.param, client


@pytest.mark.parametrize("tag", TAGS)
def test_a_narrowed_tag_has_the_same_rows_and_reaches_the_shards_as_documented(cluster, initiator, tag):
    (engine, client), narrowed = initiator, narrow_to_known(TAGS[tag], KEYS, every_row=True)
    params = {"start": START[:-1], "end": END[:-1], **narrowed.params}

    def rows_and_marks(sql, analyzer):
        count = "SELECT sum(value) FROM system.events WHERE event = 'SelectedMarks'"
        before = cluster.second_admin.command(count)
        rows = client.raw_query(sql, params, {"allow_experimental_analyzer": analyzer}).decode().splitlines()
        return sorted(rows), cluster.second_admin.command(count) - before

    for analyzer, reaching in REACHING[engine].items():
        (whole, all_marks), (few, marks) = (rows_and_marks(sql, analyzer) for sql in (TAGS[tag], narrowed.sql))
        assert few == [row for row in whole if row.split()[0] in KEYS] != []
        assert (all_marks, marks) == (20, 1 if tag in reaching else 20)


def test_the_readers_account_runs_a_tag_with_dictget_and_no_other_databases(cluster):
    tags = {
        name: f"SELECT pop FROM pops WHERE dictGet('{name.lower()}.owners', 'owner', pop) = 'edge'"
        for name in ("Cdn", "Other")
    }
    with cluster.services() as services:
        result = run(services, runbook_text("∩ Cdn → ours; ∩ Other → theirs", Alerting=ALERTING, **tags))
    assert causes_of(result) == {key: ["ours"] for key in KEYS}
    assert (result.tags["Other"].state, "dictGet ON other.owners" in result.tags["Other"].reason) == ("unknown", True)


@pytest.mark.parametrize("table", ["metrics", "lenient"])
@pytest.mark.parametrize("user", ["whyset", "skipping", "skipping_readonly"])
def test_with_a_shard_down_a_tag_is_unknown_and_never_empty(cluster, user, table):
    """Last, since the shard stays down."""
    text = runbook_text("∩ Loss → lossy", Alerting=ALERTING, Loss=TAGS["grouped"].replace("metrics", table))
    if cluster.second.poll() is None:
        with cluster.services() as services:
            assert causes_of(run(services, text)) == {key: ["lossy"] for key in KEYS}
        cluster.second.kill()
        cluster.second.wait()
    with cluster.services(user) as services:
        result = run(services, text)
    if user == "skipping_readonly":
        assert (result.status, "skip_unavailable_shards" in result.message) == ("failed", True)
    else:
        assert (result.status, result.tags["Loss"].state) == ("partial", "unknown")
        assert [verdict.possible for verdict in result.verdicts.values()] == [["lossy"]] * 2
