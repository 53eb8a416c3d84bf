-- A live join over PostgreSQL change capture: revenue by region, kept equal to two tables that go on changing.
-- This is a psql script that goes back and forth between two servers. It needs `streamsql serve`, and a PostgreSQL
-- with wal_level = logical. In this folder, with your own URL for the shop:
--   psql -X -v shop=postgres://postgres@localhost:5432/postgres -f query.sql postgres://localhost:7432
\set QUIET on
\set ON_ERROR_STOP on
\set streamsql 'postgres://' :USER '@' :HOST ':' :PORT

\connect :shop
\include_relative shop.sql

-- Each table starts as a snapshot, and then follows every transaction. Declare only the columns that you need.
\connect :streamsql
CREATE TABLE customers (id int PRIMARY KEY, region text)
  WITH (connector = 'postgres-cdc', url = :'shop', table = 'example_shop.customers');
CREATE TABLE orders (id int PRIMARY KEY, customer int, total numeric, status text)
  WITH (connector = 'postgres-cdc', url = :'shop', table = 'example_shop.orders');

CREATE MATERIALIZED VIEW revenue AS
SELECT c.region, count(*) AS orders, sum(o.total) AS total
FROM orders o JOIN customers c ON c.id = o.customer
WHERE o.status = 'paid'
GROUP BY c.region;

SELECT * FROM revenue ORDER BY region;

-- Both sides of the join change: an order is paid, one is deleted, one is placed, and a customer moves.
\connect :shop
UPDATE example_shop.orders SET status = 'paid' WHERE id = 13;
DELETE FROM example_shop.orders WHERE id = 12;
INSERT INTO example_shop.orders VALUES (14, 1, 9.99, 'paid');
UPDATE example_shop.customers SET region = 'west' WHERE id = 2;

-- The view follows by itself. FLUSH only waits until it has all that PostgreSQL has committed.
\connect :streamsql
FLUSH;
SELECT * FROM revenue ORDER BY region;

-- Dropping the tables frees their replication slots.
DROP TABLE customers, orders CASCADE;
\connect :shop
DROP SCHEMA example_shop CASCADE;
