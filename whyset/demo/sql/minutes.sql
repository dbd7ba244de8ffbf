-- The WITH clause of every metric table: a row for each POP and minute, with its demand and what incidents change.
-- Noise is a hash of the POP and the minute, so no value depends on threads or on when the data was loaded.
(seed, salt) -> intHash32(seed + salt) / 2147483648 - 1 AS noise,
-- For each minute of the local day, demand as a share of the peak: lowest before dawn, highest in the evening.
arrayMap(m -> 0.62 + 0.27 * cos((m - 1080) * pi() / 720) + 0.18 * cos((m - 1290) * pi() / 360), range(1440)) AS daily,
JSONExtract(
    {changes:String}, 'Array(Tuple(pops Array(String), start UInt32, stop UInt32, change Map(String, Float64)))'
) AS incidents,
-- A POP's history is cut wherever an incident starts or stops, which is far cheaper than a join for every minute.
spans AS (
    WITH
        arrayFilter(i -> has(i.pops, pop), incidents) AS own,
        -- An incident may begin before the first minute, whose rows must not be made a second time.
        arraySort(arrayMap(cut -> greatest(cut, {first:UInt32}), arrayConcat(
            [{first:UInt32}, {last:UInt32} + 60],
            arrayMap(i -> i.start, own),
            arrayMap(i -> least(i.stop, {last:UInt32} + 60), own)))) AS cuts
    SELECT
        pop, isp, province, region, tier, servers, uplinks, capacity_gbps, utc_offset, span_start, span_stop,
        cityHash64(pop) AS character,
        arrayReduce('maxMap', arrayMap(i -> i.change, arrayFilter(i -> i.start <= span_start AND span_start < i.stop, own)))
            AS change
    FROM cdn.pops
    ARRAY JOIN arrayPopBack(cuts) AS span_start, arrayPopFront(cuts) AS span_stop
),
minutes AS (
    SELECT
        pop, isp, province, region, tier, servers, uplinks, capacity_gbps, character, change,
        toDateTime(minute, 'UTC') AS ts,
        intHash64(character + minute) AS seed,
        -- Demand also drifts by a few percent over some days, so that no day repeats the one before.
        daily[1 + (intDiv(minute, 60) + utc_offset * 60) % 1440]
            * (0.92 + 0.04 * abs((minute + character % 230400) % 230400 / 57600 - 2)) AS demand
    FROM spans
    ARRAY JOIN range(toUInt32(span_start), toUInt32(span_stop), 60) AS minute
)
