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

-- name: memories
-- One that an earlier run stored is left as it is, even if it has been replaced or forgotten since.
SELECT to_json(count(mem_add($1, content, said_at => said_at, forget_after => forget_after, metadata => metadata,
                             options => '{"redact_secrets": true}')))
FROM (SELECT given.* FROM jsonb_array_elements($2) WITH ORDINALITY item (fields, n),
          jsonb_to_record(fields) AS given (content text, said_at timestamptz, forget_after timestamptz, metadata jsonb)
      WHERE NOT EXISTS (SELECT FROM memory.versions v WHERE v.container = $1 AND v.content = given.content)
      ORDER BY n) new

-- name: is_taken
SELECT to_json(EXISTS (
    SELECT FROM memory.documents
    WHERE container = ANY ($1) AND custom_id >= $2 AND custom_id < $2 || '$' AND (custom_id = $2 OR custom_id ^@ ($2 || '#'))
      AND metadata ->> '_file_origin' <> $3))

-- name: prune
SELECT to_json(count(DISTINCT gone.id))
FROM (SELECT id FROM memory.documents
      WHERE container = $1 AND custom_id >= $2 AND custom_id < $2 || '$' AND (custom_id = $2 OR custom_id ^@ ($2 || '#'))
        AND coalesce(metadata ->> '_file_origin' = $3, true) AND custom_id NOT IN (SELECT unnest($4::text[]))
      OFFSET 0) gone,
     mem_erase($1, gone.id, options => '{"allow_resend": true}')
