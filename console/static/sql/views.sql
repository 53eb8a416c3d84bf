-- This relation waits for each view to catch up, so it is polled apart from the rest.
SELECT schema, name, watermark, late_rows, state_rows, error FROM streamsql.views ORDER BY schema, name;
