CREATE TABLE cdn.backbone_probes
(
    isp LowCardinality(String) COMMENT 'Carrier, as in cdn.pops',
    province LowCardinality(String) COMMENT 'Province or country, as in cdn.pops',
    ts DateTime('UTC') COMMENT 'Start of the minute',
    loss_pct Float64 COMMENT 'Probes lost on the way to other provinces (跨省丢包率), 0 to 100',
    rtt_ms Float64 COMMENT 'Median round trip to other provinces'
)
ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY (isp, province, ts)
COMMENT 'Probes across the backbone of each carrier from each province, a row a minute';

INSERT INTO cdn.backbone_probes
WITH $minutes
SELECT
    isp,
    province,
    ts,
    round(greatest(0.1 + 0.5 * demand, change['backbone_loss_pct']) * (1 + 0.2 * noise(seed, 12)), 2) AS loss_pct,
    round((26 + character % 21 + 8 * demand + 9 * loss_pct) * (1 + 0.05 * noise(seed, 13)), 1)
FROM minutes
-- The prober of a carrier and province stands in their first POP.
WHERE endsWith(pop, '-01');
