SELECT current_user AS name, reset_val AS dialect FROM pg_catalog.pg_settings WHERE name = 'sql_dialect';

SELECT n.nspname AS schema, c.relname AS name,
  CASE WHEN a.amname = 'stream' THEN 'stream' WHEN c.relkind = 'm' THEN 'materialized view' WHEN c.relkind = 'v' THEN 'view' ELSE 'table' END AS kind
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_catalog.pg_am a ON a.oid = c.relam
WHERE c.relkind IN ('r', 'f', 'm', 'v') AND c.relpersistence <> 't' AND n.nspname NOT IN ('pg_catalog', 'information_schema', 'streamsql')
  AND pg_catalog.has_table_privilege(c.oid, 'SELECT, INSERT, UPDATE, DELETE')
UNION ALL
SELECT schema, name, 'sink' FROM streamsql.sinks
ORDER BY 1, 2;
