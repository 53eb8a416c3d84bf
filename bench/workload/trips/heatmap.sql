-- Demand on a grid of about a kilometre.
SELECT floor(lat * 100)::integer AS grid_y, floor(lon * 100)::integer AS grid_x, count(*) AS trips, avg(fare) AS mean_fare
FROM trips
GROUP BY 1, 2
HAVING count(*) >= 3;
