-- Daily active customers and couriers.
SELECT date_trunc('day', started_at) AS trip_day, city,
  count(DISTINCT customer) AS customers, count(DISTINCT courier) AS couriers
FROM trips
GROUP BY 1, 2;
