CREATE TABLE cdn.domains
(
    domain LowCardinality(String) COMMENT 'A host name that the CDN serves (域名)',
    customer LowCardinality(String) COMMENT 'Its owner (客户)',
    origin LowCardinality(String) COMMENT 'The server of the customer that holds its content (源站)',
    region LowCardinality(String) COMMENT 'It is served by every edge POP of this region'
)
ENGINE = MergeTree ORDER BY domain
COMMENT 'One row for each domain';

INSERT INTO cdn.domains VALUES
    ('shop.example.com', 'Example Retail', 'app.example.com', 'Europe'),
    ('pay.example.com', 'Example Retail', 'app.example.com', 'Europe'),
    ('img.example.com', 'Example Retail', 'assets.example.com', 'Europe'),
    ('video.example.net', '示例视频', 'store.example.net', '华南'),
    ('api.example.org', 'Example Maps', 'asia.example.org', 'Northeast Asia'),
    ('maps.example.org', 'Example Maps', 'tiles.example.org', 'North America');

CREATE TABLE cdn.domain_http
(
    domain LowCardinality(String) COMMENT 'The domain, as in cdn.domains',
    pop LowCardinality(String) COMMENT 'The POP, as in cdn.pops',
    ts DateTime('UTC') COMMENT 'Start of the five minutes',
    requests UInt32 COMMENT 'Requests for the domain (请求数)',
    failed UInt32 COMMENT 'Those that failed'
)
ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY (domain, pop, ts)
COMMENT 'HTTP counters of each domain at each POP, a row every five minutes';

-- Each domain is too small a part of a POP's traffic for its errors to show in cdn.http.
INSERT INTO cdn.domain_http
WITH $minutes, cityHash64(domain) % 1000 AS salt
SELECT
    domain,
    pop,
    ts,
    toUInt32(capacity_gbps * demand * (100 + salt / 10) * (1 + 0.03 * noise(seed, salt))) AS requests,
    toUInt32(requests * greatest(0.1, change['error_pct'] + change['timeout_pct'], change['error_pct of ' || domain])
        * (1 + 0.15 * noise(seed, salt + 1)) / 100)
FROM (SELECT * FROM minutes WHERE tier = 'edge' AND region IN (SELECT region FROM cdn.domains) AND toMinute(ts) % 5 = 0) AS edges
JOIN cdn.domains USING region;

CREATE TABLE cdn.domain_changes
(
    domain LowCardinality(String) COMMENT 'The domain, as in cdn.domains',
    applied_at DateTime('UTC') COMMENT 'When the first POP got the new settings',
    summary String COMMENT 'What was changed',
    ticket String DEFAULT concat('CFG-', toString(1000 + cityHash64(domain, summary) % 9000)) COMMENT 'Ticket number'
)
ENGINE = MergeTree ORDER BY (domain, applied_at)
COMMENT 'Change tickets for the settings of a domain (域名配置变更)';

INSERT INTO cdn.domain_changes (domain, applied_at, summary)
SELECT domain, {last:UInt32} - 3600 * (50 + cityHash64(domain) % 60), 'Renew the certificate' FROM cdn.domains;
