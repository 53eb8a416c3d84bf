-- Clickstream sessions: cut each visitor's clicks into visits, and see which landing pages sell.
-- In this folder: streamsql run query.sql

-- Clicks may be logged up to a minute out of order. Add follow = true to read a log as it grows.
CREATE STREAM clicks (
  visitor text, page text, ts timestamp,
  WATERMARK FOR ts AS ts - INTERVAL '1 minute'
) WITH (connector = 'file', path = 'clicks.jsonl');

-- A visit ends after 30 minutes with no click. It appears once, when that is certain.
CREATE MATERIALIZED VIEW visits AS
SELECT visitor, window_start AS began, max(ts) - window_start AS lasted,
       first(page ORDER BY ts) AS landing, string_agg(page, ' > ' ORDER BY ts) AS path,
       count(*) AS pages, bool_or(page = '/paid') AS bought
FROM SESSION(clicks PARTITION BY visitor, ts, INTERVAL '30 minutes')
GROUP BY visitor, window_start, window_end;

-- A view over a view is kept up to date in the same way.
CREATE MATERIALIZED VIEW landings AS
SELECT landing, count(*) AS visits,
       count(*) FILTER (WHERE pages = 1) AS bounced, count(*) FILTER (WHERE bought) AS bought
FROM visits
GROUP BY landing;

SELECT visitor, began, lasted, path FROM visits ORDER BY began;
SELECT * FROM landings ORDER BY landing;
