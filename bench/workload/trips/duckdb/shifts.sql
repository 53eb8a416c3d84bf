-- Couriers' shifts: a pause of more than half an hour ends one.
WITH marked AS (
  SELECT courier, started_at, distance_km,
    started_at > lag(started_at) OVER (PARTITION BY courier ORDER BY started_at) + INTERVAL 30 MINUTE AS after_pause
  FROM trips
),
numbered AS (
  SELECT *, count(*) FILTER (after_pause) OVER (PARTITION BY courier ORDER BY started_at) AS pauses
  FROM marked
)
SELECT courier, min(started_at), max(started_at) + INTERVAL 30 MINUTE, count(*), sum(distance_km)
FROM numbered
GROUP BY courier, pauses;
