-- What each customer has spent.
SELECT customer, count(*) AS trips, sum(fare + coalesce(tip, 0)) AS spent, min(rating) AS worst_rating,
  max(started_at) AS last_seen
FROM trips
GROUP BY customer;
