-- The shop's tables, in PostgreSQL.
CREATE SCHEMA example_shop;
CREATE TABLE example_shop.customers (id int PRIMARY KEY, name text, region text);
CREATE TABLE example_shop.orders (id int PRIMARY KEY, customer int, total numeric(8, 2), status text);

INSERT INTO example_shop.customers VALUES (1, 'ada', 'north'), (2, 'bo', 'north'), (3, 'chen', 'south');
INSERT INTO example_shop.orders VALUES
  (10, 1, 25.00, 'paid'), (11, 2, 40.00, 'paid'), (12, 3, 15.50, 'paid'), (13, 3, 60.00, 'open');
