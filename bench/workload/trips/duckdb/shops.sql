-- Each city's three best shops of the day.
WITH takings AS (
  SELECT time_bucket(INTERVAL 1 DAY, started_at) AS window_start, city, shop, sum(fare) AS fares
  FROM trips
  GROUP BY ALL
)
SELECT window_start, city, row_number() OVER (PARTITION BY window_start, city ORDER BY fares DESC, shop) AS place, shop, fares
FROM takings
QUALIFY place <= 3;
