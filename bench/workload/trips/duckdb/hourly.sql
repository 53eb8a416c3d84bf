-- Each city's hour.
SELECT time_bucket(INTERVAL 1 HOUR, started_at) AS window_start, city, count(*) AS trips, sum(fare) AS fares, sum(tip) AS tips,
  avg(distance_km) AS mean_km, avg(rating) AS mean_rating
FROM trips
GROUP BY window_start, city;
