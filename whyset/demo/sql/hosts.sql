CREATE TABLE cdn.hosts
(
    pop LowCardinality(String) COMMENT 'The POP, as in cdn.pops',
    ts DateTime('UTC') COMMENT 'Start of the minute',
    servers_total UInt16 COMMENT 'Cache servers installed',
    servers_up UInt16 COMMENT 'Servers that passed the load balancer health check',
    servers_reporting UInt16 COMMENT 'Servers whose monitoring agent sent its figures',
    cpu_pct Float64 COMMENT 'Mean CPU use, 0 to 100',
    disk_busy_pct Float64 COMMENT 'Mean share of time that cache disks were busy, 0 to 100'
)
ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY (pop, ts)
COMMENT 'Health of the servers of each POP, a row a minute';

INSERT INTO cdn.hosts
WITH $minutes
SELECT
    pop,
    ts,
    servers,
    -- Now and then one server is out for an hour, which a POP takes in its stride.
    toUInt16(servers * (1 - change['servers_down']) - (intHash32(character + toRelativeHourNum(ts)) % 40 = 0)) AS up,
    toUInt16(up * (1 - change['agents_down'])),
    round(greatest(10 + (42 + character % 15) * demand, change['cpu_pct']) + 2.5 * noise(seed, 6), 1),
    round(greatest(8 + (30 + character % 19) * demand, change['disk_busy_pct']) + 2 * noise(seed, 7), 1)
FROM minutes;
