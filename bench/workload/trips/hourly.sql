-- Each city's hour.
SELECT window_start, city, count(*) AS trips, sum(fare) AS fares, sum(tip) AS tips,
  avg(distance_km) AS mean_km, avg(rating) AS mean_rating
FROM TUMBLE(trips, started_at, INTERVAL '1 hour')
GROUP BY window_start, city;
