-- Trips that went wrong in the last hour, every five minutes.
WITH pane AS (
  SELECT time_bucket(INTERVAL 5 MINUTE, started_at) AS pane_start, city, vehicle,
    count(*) AS trips, count(*) FILTER (WHERE ended_at IS NULL) AS lost, max(fare) AS top_fare
  FROM trips
  GROUP BY ALL
)
SELECT pane_start + to_minutes(ahead) AS window_end, city, vehicle, sum(trips), sum(lost), max(top_fare)
FROM pane, range(5, 65, 5) r(ahead)
GROUP BY ALL;
