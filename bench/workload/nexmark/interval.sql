-- Not of Nexmark: the bids in each auction's first 5 seconds, by a time-bounded join.
SELECT a.id, a.category, b.bidder, b.price
FROM auction a
JOIN bid b ON b.auction = a.id AND b.date_time BETWEEN a.date_time AND a.date_time + INTERVAL '5 seconds';
