-- Notes that ask for money back.
SELECT trip_id, city || ': ' || shop AS place, left(customer, 3) || '***' AS who,
  replace(trim(note), '"', '') AS complaint, length(note) AS letters
FROM trips
WHERE note ILIKE '%refund%' OR (rating = 1 AND note IS NOT NULL);
