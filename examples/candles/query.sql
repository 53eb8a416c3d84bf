-- Market candles: a minute's open, high, low and close, and how much of its volume paid the asking price.
-- In this folder: streamsql run query.sql

CREATE STREAM trades (
  symbol text, price numeric, size int, ts timestamp,
  WATERMARK FOR ts AS ts - INTERVAL '2 seconds'
) WITH (connector = 'file', path = 'trades.csv');

CREATE STREAM quotes (
  symbol text, bid numeric, ask numeric, ts timestamp,
  WATERMARK FOR ts AS ts - INTERVAL '2 seconds'
) WITH (connector = 'file', path = 'quotes.csv');

-- ASOF gives each trade the latest quote at or before it. LEFT keeps a trade that comes before any quote.
CREATE VIEW quoted AS
SELECT t.symbol, t.price, t.size, t.ts, q.bid, q.ask
FROM trades t ASOF LEFT JOIN quotes q ON q.symbol = t.symbol AND t.ts >= q.ts;

-- The trade's time is still an event time after the join, so windows over it close.
CREATE MATERIALIZED VIEW candles AS
SELECT symbol, window_start AS minute,
       first(price ORDER BY ts) AS open, max(price) AS high, min(price) AS low, last(price ORDER BY ts) AS close,
       sum(size) AS volume, round(sum(price * size) / sum(size), 2) AS vwap,
       sum(size) FILTER (WHERE price >= ask) AS at_ask
FROM TUMBLE(quoted, ts, INTERVAL '1 minute')
GROUP BY symbol, window_start
EMIT ON WINDOW CLOSE;

SELECT * FROM candles ORDER BY symbol, minute;
