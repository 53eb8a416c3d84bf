SELECT schema, view, input, partition, watermark, holding, next_close, reason
FROM streamsql.watermarks WHERE reason IS NOT NULL AND holding ORDER BY schema, view, input, partition LIMIT 100;

SELECT schema, name, reader, connector, status, lag, last_error, last_error_at FROM streamsql.sources ORDER BY schema, name, reader;

SELECT schema, name, connector, status, lag, last_error, last_error_at FROM streamsql.sinks ORDER BY schema, name;

SELECT name, place, code, error, record, rejected_at, count(*) OVER () AS total FROM streamsql.rejected_rows ORDER BY rejected_at DESC LIMIT 50;
