CREATE TABLE pops ENGINE = Memory AS SELECT * FROM values('pop String, isp String, province String',
    ('fj-1', '移动', '福建'), ('fj-2', '电信', '福建'), ('gd-1', '移动', '广东'), ('gd-2', '电信', '广东'),
    ('bj-1', '联通', '北京'));

CREATE TABLE tickets ENGINE = Memory AS SELECT 'gd-1' AS pop, 'CHG-1' AS ticket;

CREATE TABLE metrics ENGINE = MergeTree ORDER BY (pop, ts) AS
SELECT pop, toDateTime('2026-03-01 07:00:00', 'UTC') + 60 * number AS ts, 100 AS baseline, 50 AS requests,
    if(number >= 60, transform(pop, ['fj-1', 'fj-2', 'gd-1', 'gd-2'], [60, 10, 50, 30], 100), 100) AS traffic,
    if(pop IN ('fj-1', 'fj-2'), 8, 0) AS loss, if(pop = 'fj-2', 99, 20) AS cpu
FROM pops CROSS JOIN numbers(120) AS minutes
