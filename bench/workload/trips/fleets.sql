-- Commission by fleet and by the year in which the courier was hired.
SELECT coalesce(c.fleet, 'independent') AS fleet, extract(year FROM c.hired_on) AS hired, count(*) AS trips,
  sum(round(t.fare * c.commission, 2)) AS commission
FROM trips t
JOIN couriers c ON c.courier = t.courier
WHERE t.status <> 'cancelled'
GROUP BY 1, 2;
