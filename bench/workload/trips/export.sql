-- Delivered trips, tidied for a warehouse.
SELECT trip_id, started_at::date AS trip_day, city, upper(vehicle) AS vehicle, shop, address,
  lower(split_part(customer, '@', 2)) AS mail_domain, distance_km * 0.621371 AS miles,
  fare + coalesce(tip, 0) AS total, CASE WHEN prepaid THEN 'card' ELSE 'cash' END AS payment
FROM trips
WHERE status = 'delivered';
