-- Not of Nexmark: three rising bids on one auction within 5 seconds.
SELECT * FROM bid MATCH_RECOGNIZE (
  PARTITION BY auction ORDER BY date_time
  MEASURES opening.price AS first_price, LAST(higher.price) AS last_price
  PATTERN (opening higher{2}) WITHIN INTERVAL '5 seconds'
  DEFINE higher AS higher.price > PREV(higher.price)
);
