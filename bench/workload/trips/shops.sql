-- Each city's three best shops of the day.
WITH takings AS (
  SELECT window_start, window_end, city, shop, sum(fare) AS fares
  FROM TUMBLE(trips, started_at, INTERVAL '1 day')
  GROUP BY window_start, window_end, city, shop
),
ranked AS (
  SELECT *, row_number() OVER (PARTITION BY window_start, window_end, city ORDER BY fares DESC, shop) AS place
  FROM takings
)
SELECT window_start, city, place, shop, fares
FROM ranked
WHERE place <= 3;
