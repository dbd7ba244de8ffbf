CREATE TABLE pops ENGINE = Memory AS SELECT * FROM values('pop String, isp String, province String, parent String',
    ('fj-1', '移动', '福建', 'bj-1'), ('fj-2', '电信', '福建', 'fj-1'), ('gd-1', '移动', '广东', 'bj-1'),
    ('gd-2', '电信', '广东', 'bj-1'), ('bj-1', '联通', '北京', ''));

CREATE TABLE tickets ENGINE = Memory AS
SELECT 'gd-1' AS pop, 'CHG-1' AS ticket, toDateTime('2026-03-01 07:55:00', 'UTC') AS at;

CREATE TABLE alarms ENGINE = Memory AS
SELECT 1 AS id, toDateTime('2026-03-01 08:10:00', 'UTC') AS started_at, 0 AS ended_at, 'Errors' AS alertname;

CREATE TABLE metrics ENGINE = MergeTree ORDER BY (pop, ts) AS
SELECT pop, toDateTime('2026-03-01 06:00:00', 'UTC') + 60 * number AS ts,
    if(number >= 120, transform(pop, ['fj-1', 'fj-2', 'gd-1', 'gd-2'], [60, 10, 50, 30], 100), 100) AS traffic,
    if(number >= 120 AND pop IN ('fj-1', 'fj-2'), 8, 0) AS loss
FROM pops CROSS JOIN numbers(180) AS minutes;

CREATE TABLE probes ENGINE = MergeTree ORDER BY ts AS
SELECT pop, toDateTime('2026-03-01 06:00:00', 'UTC') + 60 * number AS ts, 20 AS rtt
FROM pops CROSS JOIN numbers(100) AS minutes
