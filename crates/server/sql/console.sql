-- name: graph
WITH newest AS (
    SELECT id, root_id, version, content, kind, is_latest, is_static, is_inference, is_forgotten, forget_after,
           forgotten_at, document_id, said_at, valid_from, valid_until, contested_by
    FROM memory.versions WHERE container = $1 ORDER BY said_at DESC, id DESC LIMIT $2
)
SELECT json_build_object(
    'zone', mem_settings($1) -> 'time_zone',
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
                FROM (SELECT s.content, s.origin, s.role, s.speaker, s.source, s.said_at, s.document_id,
                             CASE WHEN s.chunk_id IS NOT NULL THEN mem_text($1, s.chunk_id) END AS passage
                      FROM memory.sources s WHERE s.container = $1 AND s.memory_id = $2
                      ORDER BY s.said_at DESC LIMIT 20) s),
    'supports', (SELECT coalesce(json_agg(s), '[]')
                 FROM (SELECT id, content, said_at FROM memory.versions
                       WHERE container = $1 AND id = ANY (ARRAY(
                           SELECT target_id FROM memory.links WHERE container = $1 AND memory_id = $2 AND relation = 'derives'))
                       ORDER BY said_at DESC LIMIT 50) s),
    'rivals', (SELECT coalesce(json_agg(c), '[]') FROM mem_contested($1) c WHERE c.id = $2))

-- name: search
-- Looking is not using, so it leaves strengths as they are.
SELECT coalesce(json_agg(h), '[]') FROM mem_search($1, $2, k => 20, as_of => $3, record_use => false) h

-- name: explain
SELECT to_json(e)
FROM mem_explain($1, $2, $3, options => jsonb_build_object('k', 20, 'as_of', $4::timestamptz)) e

-- name: queue
-- A review settles all of a memory's contests, so they are shown together.
WITH contests AS MATERIALIZED (
         SELECT id, content, said_at, json_agg(c ORDER BY confidence DESC) AS rivals
         FROM mem_contested($1) c GROUP BY id, content, said_at ORDER BY max(confidence) DESC, id),
     inferences AS MATERIALIZED (SELECT * FROM mem_inferred($1))
SELECT json_build_object(
    'total', (SELECT count(*) FROM contests) + (SELECT count(*) FROM inferences),
    'contests', (SELECT coalesce(json_agg(c), '[]') FROM (SELECT * FROM contests LIMIT $2) c),
    'inferences', (SELECT coalesce(json_agg(shown), '[]')
                   FROM (SELECT i.id, i.content, i.support, (
                             SELECT coalesce(json_agg(s ORDER BY said_at DESC), '[]')
                             FROM (SELECT id, content, said_at FROM memory.versions v
                                   WHERE v.container = $1 AND v.id = ANY (i.support_ids[:5])) s) AS supports
                         FROM inferences i LIMIT $2) shown))

-- name: documents
WITH page AS MATERIALIZED (
    SELECT id, custom_id, source, status, said_at, forgotten_at FROM memory.documents
    WHERE container = $1 ORDER BY said_at DESC, id DESC LIMIT $2 OFFSET $3
), shown AS (
    SELECT *, (SELECT left(mem_text($1, opening.id), 300)
               FROM (SELECT c.id FROM memory.chunks c WHERE c.container = $1 AND c.document_id = page.id
                     ORDER BY c.position LIMIT 1) opening) AS opening
    FROM page
)
SELECT json_build_object(
    'total', (SELECT count(*) FROM memory.documents WHERE container = $1),
    'rows', (SELECT coalesce(json_agg(shown ORDER BY said_at DESC, id DESC), '[]') FROM shown))

-- name: document
WITH written AS MATERIALIZED (SELECT mem_text($1, $2) AS text),
     said AS MATERIALIZED (SELECT DISTINCT memory_id FROM memory.sources WHERE container = $1 AND document_id = $2)
SELECT to_json(shown)
FROM (SELECT d.id, d.custom_id, d.source, d.status, d.said_at, d.forgotten_at, d.metadata,
             left(text, $3) AS text, length(text), (SELECT count(*) FROM said) AS said,
             (SELECT coalesce(json_agg(v), '[]')
              FROM (SELECT id, content, is_latest, is_static, is_forgotten, forget_after, forgotten_at, said_at, valid_from,
                           valid_until, contested_by
                    FROM memory.versions WHERE container = $1 AND id = ANY (ARRAY(SELECT memory_id FROM said))
                    ORDER BY said_at, id LIMIT 100) v) AS memories
      FROM written LEFT JOIN memory.documents d ON d.container = $1 AND d.id = $2) shown

-- name: activity
-- `undo` names the change that takes an event back, for as long as the event's effect stands.
WITH page AS MATERIALIZED (
    SELECT * FROM memory.events WHERE container = $1 ORDER BY at DESC, id DESC LIMIT $2 OFFSET $3
), decisions AS MATERIALIZED (
    SELECT at, kind, ids FROM memory.events
    WHERE container = $1 AND kind IN ('restored', 'reviewed') AND at > (SELECT min(at) FROM page)
), subjects AS MATERIALIZED (
    SELECT id, content, is_latest, is_forgotten FROM memory.versions
    WHERE container = $1 AND id = ANY (ARRAY(SELECT ids[1] FROM page))
), shown AS (
    SELECT e.id, e.at, e.kind, regexp_replace(e.description, ',? in batch [-0-9a-f]+', '') AS description, e.actor,
           e.reason, v.content AS about,
           CASE WHEN e.kind = 'forgotten' AND NOT e.ids <@ ARRAY(
                    SELECT unnest(d.ids) FROM decisions d WHERE d.kind = 'restored' AND d.at > e.at) THEN 'restore'
                WHEN e.kind IN ('expiry', 'decay') AND v.is_forgotten AND NOT EXISTS (
                    SELECT FROM decisions d WHERE d.kind = 'restored' AND d.at > e.at AND v.id = ANY (d.ids)) THEN 'restore'
                WHEN e.kind = 'reviewed' AND v.id IS NOT NULL AND e.description ~ 'approved|declined' AND NOT EXISTS (
                    SELECT FROM decisions d WHERE d.kind = 'reviewed' AND d.at > e.at AND d.ids[1] = v.id) THEN 'reopen'
                WHEN e.kind IN ('superseded', 'conflict') AND NOT v.is_latest AND NOT v.is_forgotten THEN 'revive'
                WHEN e.kind IN ('patched', 'consolidation') AND v.is_latest THEN 'revive'
           END AS undo,
           CASE e.kind WHEN 'forgotten' THEN substring(e.description FROM 'batch ([-0-9a-f]+)')::uuid
                       WHEN 'patched' THEN e.ids[2] ELSE e.ids[1] END AS undo_id
    FROM page e LEFT JOIN subjects v ON v.id = e.ids[1]
)
SELECT json_build_object(
    'jobs', (SELECT coalesce(json_agg(j), '[]')
             FROM (SELECT * FROM memory.jobs WHERE container = $1 AND status <> 'done'
                   ORDER BY status <> 'failed', run_at LIMIT 30) j),
    'total', (SELECT count(*) FROM memory.events WHERE container = $1),
    'rows', (SELECT coalesce(json_agg(shown ORDER BY at DESC, id DESC), '[]') FROM shown))

-- name: add
SELECT to_json(mem_add($1, $2, source => 'console', options => '{"redact_secrets": true}'))

-- name: correct
SELECT to_json(mem_patch($1, $2, $3, options => '{"expect_latest": true}'))

-- name: revive
SELECT to_json(mem_undo($1, $2))

-- name: restore
SELECT to_json(mem_restore($1, $2))
