-- Trips that went wrong in the last hour, every five minutes.
SELECT window_end, city, vehicle, count(*) AS trips, count(*) FILTER (WHERE ended_at IS NULL) AS lost, max(fare) AS top_fare
FROM HOP(trips, started_at, INTERVAL '5 minutes', INTERVAL '1 hour')
GROUP BY window_end, city, vehicle;
