-- A view for each operator that keeps state. The data directories beside this file hold them: do not change it.
CREATE STREAM s (k text, v int, n numeric, f float8, j jsonb, ts timestamp, WATERMARK FOR ts AS ts - INTERVAL '2 seconds');
CREATE STREAM tick (n int);
CREATE TABLE t (id serial PRIMARY KEY, k text CHECK (k <> ''), v int);

CREATE MATERIALIZED VIEW hops AS
  SELECT k, window_end, count(DISTINCT v) AS c, sum(v) AS v, avg(n) AS n, stddev(f) AS f, jsonb_agg(j ORDER BY ts) AS j,
    percentile_cont(0.5) WITHIN GROUP (ORDER BY v) AS median, approx_count_distinct(v) AS about, first(v) AS opening
  FROM HOP(s, ts, INTERVAL '5 seconds', INTERVAL '20 seconds') GROUP BY k, window_end;
CREATE MATERIALIZED VIEW sessions AS SELECT k, v, window_start FROM SESSION(s PARTITION BY k, ts, INTERVAL '4 seconds');
CREATE MATERIALIZED VIEW corrected AS
  SELECT window_end, sum(v) FROM TUMBLE(s, ts, INTERVAL '5 seconds') GROUP BY window_end
  EMIT ON WINDOW CLOSE ALLOWED LATENESS INTERVAL '1 minute';
CREATE MATERIALIZED VIEW open_sessions AS
  SELECT window_start, window_end, count(*) FROM SESSION(s, ts, INTERVAL '2 seconds') GROUP BY 1, 2 EMIT CHANGES;
CREATE MATERIALIZED VIEW counted AS SELECT window_id, sum(v) FROM COUNT_WINDOW(s, 4, 3) GROUP BY window_id;
CREATE MATERIALIZED VIEW firsts AS SELECT v FROM s LIMIT 7;
CREATE MATERIALIZED VIEW signalled AS SELECT k, sum(v) FROM s GROUP BY k EMIT ON tick;
CREATE MATERIALIZED VIEW recent AS SELECT v FROM s WHERE ts > now() - INTERVAL '365000 days';

CREATE MATERIALIZED VIEW groups AS SELECT k, min(v), sum(v) FROM t GROUP BY k;
CREATE MATERIALIZED VIEW joined AS SELECT s.v, t.id FROM s FULL JOIN t ON s.k = t.k;
CREATE MATERIALIZED VIEW best AS SELECT id FROM t ORDER BY v DESC LIMIT 2;
CREATE MATERIALIZED VIEW ranked AS SELECT id, sum(v) OVER (ORDER BY id) FROM t;

CREATE MATERIALIZED VIEW near AS
  SELECT a.v, b.v AS w FROM s a LEFT JOIN s b ON a.k = b.k AND b.ts BETWEEN a.ts + INTERVAL '1 second' AND a.ts + INTERVAL '6 seconds';
CREATE MATERIALIZED VIEW nearest AS SELECT a.v, b.v AS w FROM s a ASOF JOIN s b ON a.k = b.k AND a.ts > b.ts;
CREATE MATERIALIZED VIEW looked_up AS SELECT s.v, t.v AS w FROM s JOIN t FOR SYSTEM_TIME AS OF proctime() ON s.k = t.k;
CREATE MATERIALIZED VIEW same_window AS
  SELECT a.v, b.v AS w FROM TUMBLE(s, ts, INTERVAL '20 seconds') a JOIN TUMBLE(s, ts, INTERVAL '20 seconds') b USING (k, window_end);
CREATE MATERIALIZED VIEW running AS SELECT v, sum(v) OVER (PARTITION BY k ORDER BY ts) FROM s EMIT ON WINDOW CLOSE;
CREATE MATERIALIZED VIEW rises AS SELECT * FROM s MATCH_RECOGNIZE (
  PARTITION BY k ORDER BY ts MEASURES low.v AS low, LAST(up.v) AS high PATTERN (low up{2}) DEFINE up AS up.v > PREV(up.v));

CREATE MATERIALIZED VIEW growing AS SELECT window_end, max(v) FROM CUMULATE(s, ts, INTERVAL '10 seconds', INTERVAL '1 minute') GROUP BY window_start, window_end;
CREATE MATERIALIZED VIEW monthly AS SELECT window_end, sum(v) FROM TUMBLE(s, ts, INTERVAL '1 month') GROUP BY window_start, window_end;
CREATE MATERIALIZED VIEW window_best AS
  SELECT window_end, v FROM (SELECT window_end, v, row_number() OVER (PARTITION BY window_start, window_end ORDER BY v DESC) AS place
    FROM TUMBLE(s, ts, INTERVAL '20 seconds')) WHERE place <= 2;
CREATE MATERIALIZED VIEW window_shares AS SELECT v, sum(v) OVER (PARTITION BY window_start, window_end) FROM TUMBLE(s, ts, INTERVAL '20 seconds');
CREATE MATERIALIZED VIEW session_sums AS SELECT k, window_start, sum(v) FROM SESSION(s PARTITION BY k, ts, INTERVAL '4 seconds') GROUP BY k, window_start, window_end;
CREATE MATERIALIZED VIEW latest AS SELECT DISTINCT ON (k) k, v FROM s ORDER BY k, ts DESC;
CREATE MATERIALIZED VIEW since_tick AS SELECT k, sum(v) FROM s GROUP BY k EMIT CHANGES RESET ON tick;
CREATE MATERIALIZED VIEW forgetful WITH (state_ttl = '365000 days') AS SELECT t.id, count(*) FROM s JOIN t USING (k) GROUP BY t.id;
CREATE MATERIALIZED VIEW unmatched AS SELECT v FROM s WHERE NOT EXISTS (SELECT FROM t WHERE t.v = s.v) AND k IN (SELECT k FROM t);
CREATE MATERIALIZED VIEW difference AS SELECT v FROM s EXCEPT SELECT v FROM t;
CREATE MATERIALIZED VIEW recovered AS SELECT 100 / (count(*) - 10) AS n FROM s; -- it is failing when the directory is recorded

CREATE INDEX t_k ON t (k);
CREATE FUNCTION twice(x int) RETURNS int LANGUAGE sql RETURN x * 2;
CREATE VIEW doubled AS SELECT twice(v) FROM t;
CREATE SINK discarded WITH (connector = 'blackhole') AS SELECT k, count(*) FROM s GROUP BY k;
COMMENT ON TABLE t IS 'kept';
CREATE ROLE readers;
CREATE ROLE analyst LOGIN IN ROLE readers;
GRANT SELECT ON groups TO readers;
ALTER VIEW doubled OWNER TO analyst;
