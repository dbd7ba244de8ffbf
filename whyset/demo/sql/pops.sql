CREATE TABLE cdn.pops
(
    pop LowCardinality(String) COMMENT 'Point of presence (节点): place, carrier and number, such as fj-cm-01',
    isp LowCardinality(String) COMMENT 'Carrier (运营商): 电信, 联通, 移动, 广电, or a transit provider overseas',
    province LowCardinality(String) COMMENT 'Province (省份), or the country overseas',
    region LowCardinality(String) COMMENT 'Region (大区), such as 华东 or Europe',
    hardware LowCardinality(String) COMMENT 'Server model (机型)',
    kernel LowCardinality(String) COMMENT 'Linux version (内核版本)',
    servers UInt16 COMMENT 'Cache servers installed',
    uplinks UInt8 COMMENT 'Ports to the carrier, 100 Gbps each',
    capacity_gbps UInt16 COMMENT 'Outbound capacity with every port up',
    utc_offset Int8 COMMENT 'Hours by which local standard time is ahead of UTC',
    tier LowCardinality(String) COMMENT 'Tier (层级): edge serves users, mid fills the edges, and origin fills the mid tier'
)
ENGINE = MergeTree ORDER BY pop
COMMENT 'One row for each POP';

INSERT INTO cdn.pops
WITH
    provinces AS (
        SELECT * FROM values(
            'place String, province String, region String, size UInt8',
            ('bj', '北京', '华北', 4), ('tj', '天津', '华北', 2), ('he', '河北', '华北', 3), ('sx', '山西', '华北', 2),
            ('nm', '内蒙古', '华北', 2), ('ln', '辽宁', '东北', 3), ('jl', '吉林', '东北', 2), ('hl', '黑龙江', '东北', 2),
            ('sh', '上海', '华东', 4), ('js', '江苏', '华东', 5), ('zj', '浙江', '华东', 5), ('ah', '安徽', '华东', 3),
            ('fj', '福建', '华东', 4), ('jx', '江西', '华东', 2), ('sd', '山东', '华东', 4), ('ha', '河南', '华中', 4),
            ('hb', '湖北', '华中', 3), ('hn', '湖南', '华中', 3), ('gd', '广东', '华南', 6), ('gx', '广西', '华南', 2),
            ('hi', '海南', '华南', 1), ('cq', '重庆', '西南', 2), ('sc', '四川', '西南', 4), ('gz', '贵州', '西南', 2),
            ('yn', '云南', '西南', 2), ('xz', '西藏', '西南', 1), ('sn', '陕西', '西北', 3), ('gs', '甘肃', '西北', 1),
            ('qh', '青海', '西北', 1), ('nx', '宁夏', '西北', 1), ('xj', '新疆', '西北', 1))
    ),
    carriers AS (
        SELECT * FROM values(
            'carrier String, isp String, share Float64',
            ('ct', '电信', 1), ('cu', '联通', 1), ('cm', '移动', 1), ('cb', '广电', 0.25))
    ),
    sites AS (
        SELECT place, carrier, isp, province, region, toUInt8(size * share) AS pop_count, toInt8(8) AS utc_offset
        FROM provinces CROSS JOIN carriers
        UNION ALL
        SELECT * FROM values(
            'place String, carrier String, isp String, province String, region String, pop_count UInt8, utc_offset Int8',
            ('fra', 'ar', 'Arelion', 'Germany', 'Europe', 3, 1),
            ('ams', 'ar', 'Arelion', 'Netherlands', 'Europe', 2, 1),
            ('lon', 'lu', 'Lumen', 'United Kingdom', 'Europe', 3, 0),
            ('par', 'co', 'Cogent', 'France', 'Europe', 2, 1),
            ('mad', 'co', 'Cogent', 'Spain', 'Europe', 1, 1),
            ('sin', 'st', 'Singtel', 'Singapore', 'Southeast Asia', 3, 8),
            ('jkt', 'st', 'Singtel', 'Indonesia', 'Southeast Asia', 2, 7),
            ('bkk', 'nt', 'NTT', 'Thailand', 'Southeast Asia', 2, 7),
            ('sgn', 'nt', 'NTT', 'Vietnam', 'Southeast Asia', 1, 7),
            ('tyo', 'nt', 'NTT', 'Japan', 'Northeast Asia', 3, 9),
            ('sel', 'nt', 'NTT', 'South Korea', 'Northeast Asia', 2, 9),
            ('iad', 'lu', 'Lumen', 'United States', 'North America', 3, -5),
            ('lax', 'co', 'Cogent', 'United States', 'North America', 3, -8),
            ('yyz', 'co', 'Cogent', 'Canada', 'North America', 1, -5),
            ('gru', 'lu', 'Lumen', 'Brazil', 'South America', 2, -3))
    ),
    -- A region in China has a mid-tier POP for each large carrier, and a region overseas has one.
    ['bj', 'ln', 'sh', 'hb', 'gd', 'sc', 'sn', 'fra', 'sin', 'tyo', 'iad', 'gru'] AS hubs
SELECT
    concat(place, '-', carrier, '-', number) AS pop,
    isp,
    province,
    region,
    -- The newest model is on trial at a few sites.
    if(pop IN ('cq-cu-02', 'gx-ct-01', 'he-cm-03', 'js-ct-04', 'par-co-02', 'zj-cm-05'),
       'EC-700', ['EC-300', 'EC-420', 'EC-420', 'EC-560'][1 + cityHash64(pop, 'hardware') % 4]) AS hardware,
    ['5.10', '5.15', '6.1'][1 + cityHash64(pop, 'kernel') % 3] AS kernel,
    uplinks * 8 AS servers,
    [2, 2, 4, 4, 6][1 + cityHash64(pop, 'uplinks') % 5] AS uplinks,
    uplinks * 100 AS capacity_gbps,
    utc_offset,
    multiIf(number = 'm1', 'mid', number = 'o1', 'origin', 'edge') AS tier
FROM sites
ARRAY JOIN arrayConcat(
    arrayMap(n -> leftPad(toString(n), 2, '0'), range(1, pop_count + 1)),
    if(has(hubs, place) AND carrier != 'cb', ['m1'], []),
    if((place, carrier) IN (('bj', 'ct'), ('iad', 'lu')), ['o1'], [])) AS number;

CREATE TABLE cdn.topology
(
    pop LowCardinality(String) COMMENT 'The POP, as in cdn.pops',
    parent LowCardinality(String) COMMENT 'The POP of the next tier that it fills its cache from (父节点)'
)
ENGINE = MergeTree ORDER BY pop
COMMENT 'Which POP fetches from which (回源拓扑). A POP of the origin tier has no row';

INSERT INTO cdn.topology
WITH ['电信', '联通', '移动'] AS large
SELECT edge.pop, mid.pop
FROM cdn.pops AS edge JOIN cdn.pops AS mid USING region
WHERE edge.tier = 'edge' AND mid.tier = 'mid' AND (NOT has(large, mid.isp) OR mid.isp = replace(edge.isp, '广电', '移动'))
UNION ALL
SELECT pop, if(has(large, isp), 'bj-ct-o1', 'iad-lu-o1') FROM cdn.pops WHERE tier = 'mid';
