CREATE TABLE cdn.network
(
    pop LowCardinality(String) COMMENT 'The POP, as in cdn.pops',
    ts DateTime('UTC') COMMENT 'Start of the minute',
    uplinks_total UInt8 COMMENT 'Ports to the carrier',
    uplinks_up UInt8 COMMENT 'Ports with a link',
    loss_pct Float64 COMMENT 'Packets lost between the POP and its carrier (丢包率), 0 to 100',
    rtt_ms Float64 COMMENT 'Median round trip to users (时延)',
    syn_kpps UInt32 COMMENT 'Thousands of TCP SYN packets received a second',
    dns_failure_pct Float64 COMMENT 'Probe look-ups of the POP name that failed (解析失败率), 0 to 100'
)
ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY (pop, ts)
COMMENT 'Ports and network probes of each POP, a row a minute';

INSERT INTO cdn.network
WITH $minutes
SELECT
    pop,
    ts,
    uplinks,
    toUInt8(uplinks * (1 - change['uplinks_down'])),
    round(greatest(0.05 + 0.3 * demand, change['loss_pct']) * (1 + 0.2 * noise(seed, 8)), 2) AS loss_pct,
    round((12 + character % 23 + 6 * demand + 4 * loss_pct) * (1 + 0.06 * noise(seed, 9)), 1),
    toUInt32(greatest(capacity_gbps * 0.1 * demand, change['syn_kpps']) * (1 + 0.1 * noise(seed, 10))),
    round(greatest(0.1, change['dns_failure_pct']) * (1 + 0.2 * noise(seed, 11)), 2)
FROM minutes;
