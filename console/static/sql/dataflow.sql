SELECT node, kind, detail, inputs, rows_in, rows_out, state_rows, state_bytes, watermark
FROM streamsql.operators WHERE schema = :schema AND view = :name ORDER BY node;

SELECT schema, view, input, partition, watermark, holding, next_close, reason
FROM streamsql.watermarks WHERE schema = :schema AND view = :name ORDER BY holding DESC, input, watermark LIMIT 100;
