-- name: graph
WITH newest AS (
    SELECT id, root_id, version, content, kind, is_latest, is_static, is_inference, is_forgotten, forget_after,
           forgotten_at, document_id, said_at, valid_from, valid_until
    FROM memory.versions WHERE container = $1 ORDER BY said_at DESC, id DESC LIMIT $2
)
SELECT json_build_object(
    'total', (SELECT count(*) FROM memory.versions WHERE container = $1),
    'memories', (SELECT coalesce(json_strip_nulls(json_agg(newest)), '[]') FROM newest),
    'links', (SELECT coalesce(json_agg(json_build_array(memory_id, target_id, relation)), '[]')
              FROM memory.links WHERE container = $1 AND memory_id IN (SELECT id FROM newest)))

-- name: entities
SELECT json_build_object(
    'entities', (SELECT coalesce(json_agg(e), '[]')
                 FROM (SELECT id, name, rank FROM memory.entities WHERE container = $1
                       ORDER BY rank DESC NULLS LAST LIMIT $2) e),
    'edges', (SELECT coalesce(json_agg(e), '[]')
              FROM (SELECT source_name, relation_type, target_name, valid_from, valid_until FROM memory.edges
                    WHERE container = $1 ORDER BY valid_from DESC LIMIT $2) e))

-- name: memory
SELECT json_build_object(
    'history', (SELECT json_agg(h) FROM mem_history($1, $2) h),
    'sources', (SELECT coalesce(json_agg(s), '[]')
                FROM (SELECT s.content, s.origin, s.role, s.speaker, s.source, s.said_at,
                             CASE WHEN s.chunk_id IS NOT NULL THEN mem_text($1, s.chunk_id) END AS passage
                      FROM memory.sources s WHERE s.container = $1 AND s.memory_id = $2
                      ORDER BY s.said_at DESC LIMIT 20) s))

-- name: search
-- Looking is not using, so it leaves strengths as they are.
SELECT coalesce(json_agg(h), '[]') FROM mem_search($1, $2, k => 20, as_of => $3, record_use => false) h

-- name: explain
SELECT to_json(e)
FROM mem_explain($1, $2, $3, options => jsonb_build_object('k', 20, 'as_of', $4::timestamptz)) e

-- name: inferred
SELECT coalesce(json_agg(queue), '[]') FROM (SELECT * FROM mem_inferred($1) LIMIT 100) queue

-- name: activity
SELECT json_build_object(
    'jobs', (SELECT coalesce(json_agg(j), '[]')
             FROM (SELECT * FROM memory.jobs WHERE container = $1
                   ORDER BY status = 'done', created_at DESC LIMIT 30) j),
    'events', (SELECT coalesce(json_agg(e), '[]')
               FROM (SELECT at, kind, description, actor, reason FROM memory.events WHERE container = $1
                     ORDER BY at DESC LIMIT 100) e))

-- name: restore
SELECT to_json(mem_restore($1, $2))
