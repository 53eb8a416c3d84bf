-- Each courier's five longest trips.
WITH ranked AS (
  SELECT courier, trip_id, address, distance_km,
    row_number() OVER (PARTITION BY courier ORDER BY distance_km DESC, trip_id) AS place
  FROM trips
)
SELECT courier, trip_id, address, distance_km
FROM ranked
WHERE place <= 5;
