CREATE TABLE cdn.http
(
    pop LowCardinality(String) COMMENT 'The POP, as in cdn.pops',
    ts DateTime('UTC') COMMENT 'Start of the minute',
    requests UInt32 COMMENT 'Requests from users (请求数)',
    errors_5xx UInt32 COMMENT 'Requests answered with any 5xx status',
    errors_504 UInt32 COMMENT 'The part of errors_5xx with status 504, gateway timeout',
    cache_hits UInt32 COMMENT 'Requests answered from the cache (命中数)',
    origin_requests UInt32 COMMENT 'Requests passed on to an origin (回源数)',
    origin_5xx UInt32 COMMENT 'The part of origin_requests that the origin answered with a 5xx status'
)
ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY (pop, ts)
COMMENT 'HTTP counters of each POP, a row a minute';

INSERT INTO cdn.http
WITH $minutes, 1 + 0.15 * noise(seed, 3) AS jitter
SELECT
    pop,
    ts,
    toUInt32(capacity_gbps * (0.5 + character % 25 / 100) * demand * 9000
        * (1 - 0.6 * change['out_drop']) * (1 + 0.03 * noise(seed, 1))) AS requests,
    toUInt32(requests * greatest(0.04 + character % 9 / 100, change['error_pct']) * jitter / 100) + errors_504,
    toUInt32(requests * greatest(0.01, change['timeout_pct']) * (1 + 0.2 * noise(seed, 4)) / 100) AS errors_504,
    requests - origin_requests,
    toUInt32(requests * greatest(4 + character % 7, change['miss_pct']) * (1 + 0.05 * noise(seed, 5)) / 100)
        AS origin_requests,
    toUInt32(origin_requests * greatest(0.3, change['origin_error_pct']) * jitter / 100)
FROM minutes;
