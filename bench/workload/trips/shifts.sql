-- Couriers' shifts: a pause of more than half an hour ends one.
SELECT courier, window_start, window_end, count(*) AS trips, sum(distance_km) AS km
FROM SESSION(trips PARTITION BY courier, started_at, INTERVAL '30 minutes')
GROUP BY courier, window_start, window_end;
