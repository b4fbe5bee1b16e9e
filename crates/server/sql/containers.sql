-- name: with_prefixes
SELECT coalesce(json_agg(container), '[]') FROM memory.containers WHERE container ^@ ANY ($1)

-- name: list
WITH matching AS (
    SELECT container, created_at, updated_at FROM memory.containers
    WHERE container = ANY ($1) AND strpos(lower(container), lower($2)) > 0
), page AS (
    SELECT * FROM matching ORDER BY created_at DESC, container LIMIT $3 OFFSET $4
), described AS (
    SELECT container AS name, created_at, updated_at, mem_settings(container) AS settings,
           (SELECT count(*) FROM memory.documents d WHERE d.container = page.container) AS documents,
           (SELECT count(*) FROM memory.memories m WHERE m.container = page.container) AS memories
    FROM page
)
SELECT json_build_object(
    'total', (SELECT count(*) FROM matching),
    'rows', (SELECT coalesce(json_agg(described ORDER BY created_at DESC, name), '[]') FROM described))

-- name: settings
SELECT mem_settings($1)

-- name: own_settings
SELECT coalesce((SELECT settings FROM memory.configuration WHERE containers = $1), '{}')

-- name: configure
SELECT mem_configure($1, $2)

-- name: keep_context
SELECT mem_configure($1, jsonb_build_object('context', $2::text))
WHERE mem_settings($1) ->> 'context' IS DISTINCT FROM $2

-- name: erase
SELECT json_object_agg(kind, count) FROM mem_erase_container($1)

-- name: merge
SELECT to_json(count(*)) FROM unnest($2::text[]) other, mem_merge_containers($1, other)
