-- name: emerge
INSERT INTO memory_store.edges (container, id, source, target, relation_type, relation, memory_id, created_at)
SELECT $1, x.id, x.source, x.target, x.relation, x.relation, m.id, m.created_at
FROM unnest($2, $3, $4, $5, $6) AS x (memory_id, id, source, relation, target)
JOIN memory_store.memories m ON m.container = $1 AND m.id = x.memory_id AND m.derivation IS NULL
ON CONFLICT DO NOTHING

-- name: unstate
DELETE FROM memory_store.edges WHERE container = $1 AND memory_id = $2 RETURNING id

-- name: drop
DELETE FROM memory_store.edges WHERE container = $1 AND id = ANY ($2) AND ord IS NOT NULL RETURNING ord, hit_id

-- name: by_hit_id
SELECT id FROM memory_store.edges WHERE container = $1 AND hit_id = $2

-- name: forget
UPDATE memory_store.edges SET forgotten_at = $3, forget_batch = $4
WHERE container = $1 AND hit_id = $2 AND forget_batch IS NULL

-- name: restore
UPDATE memory_store.edges SET forgotten_at = NULL, forget_batch = NULL, used_at = greatest(used_at, $3)
WHERE container = $1 AND forgotten_at IS NOT NULL AND id = ANY (ARRAY(
    SELECT id FROM memory_store.edges WHERE container = $1 AND hit_id = $2
    UNION SELECT id FROM memory_store.edges WHERE container = $1 AND forget_batch = $2))
RETURNING id, hit_id

-- name: drop_summaries
DELETE FROM memory_store.communities WHERE container = $1 AND edge_ids && $2

-- name: stored
SELECT ord, hit_id, content, memory_id, relation, source, target, created_at
FROM memory_store.edges WHERE container = $1 AND id = $2

-- name: upsert
INSERT INTO memory_store.edges (
    container, id, source, target, relation_type, relation, created_at, used_at, weight, priority, valid_from,
    valid_until, hit_id, ord, content, description, importance, properties, record)
VALUES ($1, $2, $3, $4, $5, $6, $7, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)
ON CONFLICT (container, id) DO UPDATE SET
    source = $3, target = $4, relation_type = $5, relation = $6, used_at = $7, weight = $8, priority = $9,
    valid_from = $10, valid_until = $11, ord = $13, content = $14, description = $15, importance = $16,
    properties = $17, record = $18, forgotten_at = NULL, forget_batch = NULL,
    ruled_from = NULL, ruled_until = NULL, superseded_by = NULL

-- name: end
UPDATE memory_store.edges SET valid_until = $3, record = record || jsonb_build_object('valid_until', $3)
WHERE container = $1 AND id = $2

-- name: dated
SELECT source_id, target_id, relation, given_from, hit_id
FROM memory_store.dated_edges WHERE container = $1 AND id = $2 AND NOT is_hidden

-- name: loaded_at
SELECT e.id, e.ord, e.content, e.description, e.relation_type, coalesce(e.valid_from, e.created_at) AS said_at,
       s.name AS source_name, t.name AS target_name
FROM memory_store.edges e
JOIN memory_store.names s ON s.container = $1 AND s.id = e.source
JOIN memory_store.names t ON t.container = $1 AND t.id = e.target
WHERE e.container = $1 AND e.ord + 0 IS NOT NULL AND e.id = ANY (ARRAY(
    SELECT id FROM memory_store.edges WHERE container = $1 AND source = $2
    UNION SELECT id FROM memory_store.edges WHERE container = $1 AND target = $2))

-- name: reword
UPDATE memory_store.edges SET ord = $3, content = $4 WHERE container = $1 AND id = $2

-- name: loaded
-- Its words are its own: not the names of the JSON's fields, nor a user_id that only names the container.
SELECT hit_id, source, target, content,
       concat_ws(' ', content, id, properties::text, record ->> 'source_id', record ->> 'target_id',
                 nullif(record ->> 'user_id', container), nullif(record ->> 'memory_id', 'default')) AS words
FROM memory_store.edges WHERE container = $1 AND ord IS NOT NULL

-- name: valid
SELECT * FROM memory_store.dated_edges
WHERE container = $1 AND relation = coalesce($2, relation) AND NOT is_hidden AND coalesce(forget_after > $3, true)
  AND coalesce(valid_from <= $3, true) AND coalesce(least(valid_until, given_until) >= $3, true)
ORDER BY valid_from NULLS FIRST, created_at, id

-- name: valid_around
WITH near AS MATERIALIZED (SELECT id FROM memory_store.names WHERE container = $1 AND entity_id = ANY ($4))
SELECT * FROM memory_store.dated_edges
WHERE container = $1 AND relation = coalesce($2, relation) AND NOT is_hidden AND coalesce(forget_after > $3, true)
  AND coalesce(valid_from <= $3, true) AND coalesce(least(valid_until, given_until) >= $3, true)
  AND id = ANY (ARRAY(
      SELECT id FROM memory_store.edges WHERE container = $1 AND source = ANY (ARRAY(SELECT id FROM near))
      UNION SELECT id FROM memory_store.edges WHERE container = $1 AND target = ANY (ARRAY(SELECT id FROM near))))
ORDER BY valid_from NULLS FIRST, created_at, id

-- name: rivals
-- The edges of one relation that start ($4 true) or end at one entity.
WITH near AS MATERIALIZED (SELECT id FROM memory_store.names WHERE container = $1 AND entity_id = $3)
SELECT id, hit_id, memory_id, source_id, target_id, relation, priority, importance, given_from, given_until, created_at,
       ruled_from, ruled_until, superseded_by, is_hidden
FROM memory_store.dated_edges
WHERE container = $1 AND id = ANY (ARRAY(
    SELECT id FROM memory_store.edges
    WHERE $4 AND container = $1 AND source = ANY (ARRAY(SELECT id FROM near)) AND relation = $2
    UNION ALL
    SELECT id FROM memory_store.edges
    WHERE NOT $4 AND container = $1 AND target = ANY (ARRAY(SELECT id FROM near)) AND relation = $2))
ORDER BY created_at, ord, id

-- name: contested
SELECT DISTINCT relation, source_id, target_id, superseded_by IS NOT NULL OR ruled_from IS NOT NULL AS is_ruled
FROM memory_store.dated_edges WHERE container = $1 AND (ord IS NOT NULL OR superseded_by IS NOT NULL)

-- name: rule
UPDATE memory_store.edges SET ruled_from = $3, ruled_until = $4, superseded_by = $5 WHERE container = $1 AND id = $2

-- name: searched
SELECT id, hit_id, ord, content, properties, importance, used_at, uses, hub, forgotten_at, created_at,
       coalesce(ruled_from, valid_from) AS valid_from, least(ruled_until, valid_until) AS valid_until
FROM memory_store.edges WHERE container = $1 AND ord = ANY ($2)

-- name: ordinals
SELECT ord FROM memory_store.edges WHERE container = $1 AND ord IS NOT NULL

-- name: export
-- The edges that memories state come back with those memories, but for an end that a caller gave them.
SELECT to_jsonb(e) - '{container, ord, hub}'::text[] || '{"type": "edge"}'
FROM memory_store.edges e
WHERE container = $1 AND (ord IS NOT NULL OR valid_until IS NOT NULL OR superseded_by IS NOT NULL)
ORDER BY created_at, ord, id

-- name: import
INSERT INTO memory_store.edges
SELECT r.* FROM jsonb_populate_record(NULL::memory_store.edges, $2 || jsonb_build_object(
    'container', $1, 'id', $3, 'ord', $4, 'memory_id', NULL, 'hub', 0)) r
WHERE num_nulls(r.hit_id, r.content, r.description, r.importance, r.properties, r.record, r.used_at) = 0
  AND (SELECT count(*) FROM memory_store.names WHERE container = $1 AND id = ANY (ARRAY[r.source, r.target]))
      = CASE WHEN r.source = r.target THEN 1 ELSE 2 END
ON CONFLICT DO NOTHING
RETURNING *, coalesce(valid_from, created_at) AS said_at

-- name: import_end
UPDATE memory_store.edges e
SET valid_until = r.valid_until, ruled_from = r.ruled_from, ruled_until = r.ruled_until, superseded_by = r.superseded_by
FROM jsonb_populate_record(NULL::memory_store.edges, $2) r
WHERE e.container = $1 AND e.id = r.id AND e.memory_id = r.memory_id
  AND (e.valid_until, e.superseded_by) IS DISTINCT FROM (r.valid_until, r.superseded_by)

-- name: drop_all_summaries
DELETE FROM memory_store.communities WHERE container = $1

-- name: forget_winners
UPDATE memory_store.edges SET ruled_from = NULL, ruled_until = NULL, superseded_by = NULL
WHERE container = $1 AND superseded_by = ANY ($2)
