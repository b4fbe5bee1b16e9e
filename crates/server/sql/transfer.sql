-- name: export
SELECT record::text FROM mem_export($1) AS record

-- name: records
SELECT to_json(mem_import($1, $2::text[]::jsonb[]))

-- name: documents
SELECT json_agg(error ORDER BY item) FROM mem_ingest_batch($1, $2)

-- name: entities
SELECT to_json(mem_add_entities($1, $2))

-- name: edges
SELECT to_json(mem_add_edges($1, $2))
