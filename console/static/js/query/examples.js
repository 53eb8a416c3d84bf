// Each runs on any server, and any number of times.

const READINGS = `CREATE STREAM IF NOT EXISTS readings (
  n bigint, ts timestamp,
  sensor text GENERATED ALWAYS AS ((ARRAY['attic', 'hall', 'cellar'])[1 + (n % 3)::int]),
  celsius float8 GENERATED ALWAYS AS (22 - n % 3 * 4 + 3 * sin(n / 90.0 + n % 3)),
  WATERMARK FOR ts AS ts
) WITH (connector = 'counter', rate = 30);`;

/** @type {Record<string, string>} */
export const EXAMPLES = {
  'Live windows': `-- A generated stream, and its windows as they close.
${READINGS}

SELECT window_start, sensor, round(avg(celsius)::numeric, 2) AS celsius, count(*) AS readings
FROM TUMBLE(readings, ts, INTERVAL '1 second')
GROUP BY window_start, sensor
EMIT ON WINDOW CLOSE;`,

  'Running totals': `-- Each row is replaced as its values change.
${READINGS}

SELECT sensor, count(*) AS readings, round(max(celsius)::numeric, 2) AS highest
FROM readings
GROUP BY sensor
EMIT EVERY INTERVAL '500 milliseconds';`,

  'A materialized view': `-- It runs until it is dropped. Open it in the list of objects to see its dataflow.
${READINGS}

CREATE MATERIALIZED VIEW IF NOT EXISTS warmest AS
SELECT window_end, sensor, round(max(celsius)::numeric, 2) AS celsius
FROM HOP(readings, ts, INTERVAL '2 seconds', INTERVAL '10 seconds')
GROUP BY window_end, sensor;

SELECT * FROM warmest EMIT CHANGES;`,

  'Rows of your own': `CREATE STREAM IF NOT EXISTS clicks (page text, ts timestamp, WATERMARK FOR ts AS ts);

SELECT window_start, page, count(*) AS clicks
FROM TUMBLE(clicks, ts, INTERVAL '5 seconds')
GROUP BY window_start, page
EMIT CHANGES;

-- While that runs, select the next line and run it, as often as you like.
INSERT INTO clicks VALUES ('home', localtimestamp), ('home', localtimestamp), ('pricing', localtimestamp);`,
};
