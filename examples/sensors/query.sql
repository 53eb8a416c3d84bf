-- Sensor alerts with late data: the minutes in which a sensor averaged over 80 degrees, as first reported and as corrected.
-- In this folder: streamsql run query.sql

-- A reading may be 10 seconds behind the newest one. Any older is late.
CREATE STREAM readings (
  sensor text, celsius numeric, ts timestamp,
  WATERMARK FOR ts AS ts - INTERVAL '10 seconds'
);

CREATE VIEW hot AS
SELECT sensor, window_start AS minute, round(avg(celsius), 1) AS celsius, count(*) AS readings
FROM TUMBLE(readings, ts, INTERVAL '1 minute')
GROUP BY sensor, window_start
HAVING avg(celsius) > 80;

-- One view never takes an alert back. The other lets late readings correct a minute for a quarter of an hour.
CREATE MATERIALIZED VIEW reported AS SELECT * FROM hot EMIT ON WINDOW CLOSE;
CREATE MATERIALIZED VIEW corrected AS SELECT * FROM hot EMIT ON WINDOW CLOSE ALLOWED LATENESS INTERVAL '15 minutes';

-- These move the watermark to 08:02:05, which closes the minutes 08:00 and 08:01.
INSERT INTO readings SELECT * FROM 'prompt.csv';
SELECT * FROM reported;

-- A gateway comes back and sends what it held. All of it is late, and a notice says so:
--   07:10:30 is too old for either view;
--   08:00:50 shows that the kiln was hot, and 08:01:20 that the boiler was not;
--   08:02:01 counts in both views, since its minute is still open.
INSERT INTO readings SELECT * FROM 'delayed.csv';
SELECT 'reported' AS view, * FROM reported UNION ALL SELECT 'corrected', * FROM corrected ORDER BY view DESC;

-- Nothing is dropped unseen: the stream keeps its late rows, and each view counts those that it left out.
SELECT * FROM readings WHERE _late ORDER BY ts;
SELECT name, late_rows FROM streamsql.views ORDER BY name;
