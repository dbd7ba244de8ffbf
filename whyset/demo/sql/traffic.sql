CREATE TABLE cdn.traffic
(
    pop LowCardinality(String) COMMENT 'The POP, as in cdn.pops',
    ts DateTime('UTC') COMMENT 'Start of the minute',
    out_gbps Float64 COMMENT 'Outbound bandwidth (出向带宽): what the POP sent to users',
    in_gbps Float64 COMMENT 'Inbound bandwidth (入向带宽): cache fill, uploads and requests'
)
ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY (pop, ts)
COMMENT 'Bandwidth of each POP, a row a minute';

INSERT INTO cdn.traffic
WITH $minutes, capacity_gbps * (0.5 + character % 25 / 100) * demand AS wanted_gbps
SELECT
    pop,
    ts,
    round(wanted_gbps * (1 - change['out_drop']) * (1 + 0.03 * noise(seed, 1)), 2),
    round(wanted_gbps * 0.12 * (1 - change['in_drop']) * (1 + 0.05 * noise(seed, 2)), 2)
FROM minutes;
