-- Routine work, which harms nothing. Incidents add their own rows to these tables.
CREATE TABLE cdn.change_tickets
(
    pop LowCardinality(String) COMMENT 'The POP, as in cdn.pops',
    starts_at DateTime('UTC') COMMENT 'When the approved window opens',
    ends_at DateTime('UTC') COMMENT 'When it closes, which may be in the future',
    kind LowCardinality(String) COMMENT 'software, cutover (割接), hardware or inspection',
    summary String COMMENT 'What is to be done',
    ticket String DEFAULT concat('CHG-', toString(20000 + cityHash64(pop, kind, summary) % 80000)) COMMENT 'Ticket number'
)
ENGINE = MergeTree ORDER BY (pop, starts_at)
COMMENT 'Approved change tickets (变更工单)';

INSERT INTO cdn.change_tickets (pop, starts_at, ends_at, kind, summary)
WITH
    [('hardware', 'Replace a fan tray'), ('hardware', 'Swap a power supply'), ('inspection', 'Quarterly UPS test'),
     ('software', 'Patch the BMC firmware'), ('cutover', 'Move the console network')][1 + cityHash64(pop, 'job') % 5] AS job
SELECT
    pop,
    {first:UInt32} + 60 * (cityHash64(pop, 'ticket time') % intDiv({last:UInt32} - {first:UInt32}, 60)) AS starts_at,
    starts_at + 1800 * (1 + cityHash64(pop, 'ticket length') % 4),
    job.1,
    job.2
FROM cdn.pops
WHERE cityHash64(pop, 'ticket') % 3 = 0;

CREATE TABLE cdn.releases
(
    pop LowCardinality(String) COMMENT 'The POP, as in cdn.pops',
    released_at DateTime('UTC') COMMENT 'When the new version began to serve',
    component LowCardinality(String) COMMENT 'The program released',
    version String COMMENT 'Its new version'
)
ENGINE = MergeTree ORDER BY (pop, released_at)
COMMENT 'Software releases (版本发布), a row for each POP reached';

-- Each roll-out crosses the fleet in twelve waves, half an hour apart.
INSERT INTO cdn.releases
SELECT pop, {last:UInt32} - 3600 * rollout.1 + 1800 * (cityHash64(pop, rollout.2) % 12), rollout.2, rollout.3
FROM cdn.pops
ARRAY JOIN [(90, 'edge-proxy', '4.11.3'), (58, 'cache-store', '2.8.0'), (18, 'log-shipper', '1.19.2')] AS rollout;

CREATE TABLE cdn.steering
(
    pop LowCardinality(String) COMMENT 'The POP, as in cdn.pops',
    starts_at DateTime('UTC') COMMENT 'When the weight takes effect',
    ends_at DateTime('UTC') COMMENT 'When it expires, which may be in the future',
    weight UInt8 COMMENT 'Share of its usual users that the POP is sent, 0 to 100',
    reason String COMMENT 'The note left with the change'
)
ENGINE = MergeTree ORDER BY (pop, starts_at)
COMMENT 'Temporary scheduling weights (调度权重). Outside them a POP has weight 100';

INSERT INTO cdn.steering
SELECT
    pop,
    {first:UInt32} + 60 * (cityHash64(pop, 'weight time') % intDiv({last:UInt32} - {first:UInt32}, 60)) AS starts_at,
    starts_at + 3600 * (1 + cityHash64(pop, 'weight length') % 3),
    95 + cityHash64(pop, 'weight') % 4,
    'automatic balancing'
FROM cdn.pops
WHERE cityHash64(pop, 'steering') % 2 = 0;
