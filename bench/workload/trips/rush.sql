-- How long a delivery takes, by weekday and hour.
SELECT extract(isodow FROM started_at) AS weekday, extract(hour FROM started_at) AS hour_of_day, count(*) AS trips,
  avg(extract(epoch FROM ended_at - started_at)) / 60 AS mean_minutes, stddev(distance_km) AS km_spread
FROM trips
WHERE ended_at IS NOT NULL
GROUP BY 1, 2;
