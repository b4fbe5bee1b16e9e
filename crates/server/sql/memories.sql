-- name: add
SELECT json_agg(json_build_object('container', $1::text, 'id', mem_add(
           $1, content, said_at => said_at, event_at => event_at, event_until => event_until, is_static => is_static,
           forget_after => forget_after, forget_reason => forget_reason, source => $3, metadata => metadata)))
FROM jsonb_to_recordset($2) AS given (
    content text, said_at timestamptz, event_at timestamptz, event_until timestamptz, is_static boolean,
    forget_after timestamptz, forget_reason text, metadata jsonb)

-- name: patch
SELECT to_json(mem_patch($1, $2, $3, $4))

-- name: add_one
SELECT to_json(mem_add($1, $2, key => $3, is_static => $4, source => $5, options => '{"redact_secrets": true}'))

-- name: correct
SELECT to_json(mem_patch($1, id, $3, options => '{"redact_secrets": true}'))
FROM memory.versions WHERE container = $1 AND id = $2

-- name: history
SELECT coalesce(json_agg(v ORDER BY v.version), '[]') FROM mem_history($1, $2) v
WHERE NOT v.is_forgotten OR v.forgotten_at >= v.forget_after

-- name: clock
SELECT to_json(clock_timestamp())

-- name: effects
-- Of the memory or document $2, which was written after the time $3.
WITH said AS MATERIALIZED (
    SELECT v.id, v.root_id, v.content, v.created_at, v.is_latest
    FROM (SELECT memory_id FROM memory.sources WHERE container = $1 AND document_id = $2 UNION SELECT $2) s,
         LATERAL (SELECT * FROM memory.versions WHERE container = $1 AND id = s.memory_id OFFSET 0) v
    WHERE NOT v.is_forgotten
), effects (turn, effect, id, content) AS (
    SELECT 1, CASE WHEN NOT is_latest THEN 'Overruled' WHEN created_at >= $3::text::timestamptz THEN 'Remembered' ELSE 'Already known' END,
           id, content
    FROM said
    UNION
    SELECT 2, 'Retired', v.id, v.content
    FROM said, LATERAL (SELECT * FROM memory.versions WHERE container = $1 AND root_id = said.root_id OFFSET 0) v
    WHERE v.superseded_at >= $3::text::timestamptz AND NOT v.is_forgotten AND v.id NOT IN (SELECT id FROM said)
    UNION
    SELECT 3, 'Possibly outdated', id, content FROM mem_contested($1) WHERE contested_by IN (SELECT id FROM said)
)
SELECT coalesce(json_agg(effects ORDER BY turn, id), '[]') FROM effects

-- name: load
SELECT coalesce(json_agg(v ORDER BY wanted.n), '[]')
FROM unnest($1::text[], $2::uuid[]) WITH ORDINALITY wanted (container, id, n),
     LATERAL (SELECT * FROM memory.versions v WHERE (v.container, v.id) = (wanted.container, wanted.id) OFFSET 0) v

-- name: find
SELECT to_json(v) FROM memory.versions v WHERE container = ANY ($1) AND id = $2 LIMIT 1

-- name: with_content
SELECT to_json(v) FROM memory.memories v WHERE container = $1 AND content = $2 ORDER BY said_at DESC LIMIT 1

-- name: list
WITH matching AS (
    SELECT container, id,
           CASE $3::text WHEN 'updatedAt' THEN greatest(created_at, forgotten_at) ELSE created_at END AS at
    FROM memory.versions
    WHERE container = ANY ($1) AND is_latest AND ($7 OR NOT is_forgotten)
      AND ($2::jsonb IS NULL OR mem_filter_matches(metadata, $2))
), page AS (
    SELECT container, id FROM matching
    ORDER BY CASE WHEN $4 THEN at END, CASE WHEN $4 THEN id END, at DESC, id DESC
    LIMIT $5 OFFSET $6
)
SELECT json_build_object(
    'total', (SELECT count(*) FROM matching), 'rows', (SELECT coalesce(json_agg(page), '[]') FROM page))

-- name: relatives
-- The other versions of each memory, and the memories linked to it.
SELECT coalesce(json_agg(
           json_build_object('of', anchor.id, 'relation', r.relation, 'distance', r.distance, 'memory', v)
           ORDER BY abs(r.distance), v.said_at DESC), '[]')
FROM unnest($1::text[], $2::uuid[]) wanted (container, id),
     LATERAL (SELECT container, id, root_id, version FROM memory.versions v
              WHERE (v.container, v.id) = (wanted.container, wanted.id) OFFSET 0) anchor,
     LATERAL (SELECT id, 'updates' AS relation, version - anchor.version AS distance FROM memory.versions v
              WHERE (v.container, v.root_id) = (anchor.container, anchor.root_id) AND v.id <> anchor.id
              UNION
              SELECT target_id, relation, 0 FROM memory.links l
              WHERE (l.container, l.memory_id) = (anchor.container, anchor.id) AND relation <> 'updates'
              UNION
              SELECT memory_id, relation, 0 FROM memory.links l
              WHERE (l.container, l.target_id) = (anchor.container, anchor.id) AND relation <> 'updates') r,
     LATERAL (SELECT * FROM memory.versions v WHERE (v.container, v.id) = (anchor.container, r.id) OFFSET 0) v
WHERE ($3::jsonb IS NULL OR mem_filter_matches(v.metadata, $3)) AND ($4 OR NOT v.is_forgotten)
  AND (v.is_latest OR r.relation = 'updates')

-- name: document_ids
SELECT coalesce(json_object_agg(wanted.id, ARRAY(
           SELECT DISTINCT document_id FROM memory.sources s
           WHERE (s.container, s.memory_id) = (wanted.container, wanted.id) AND document_id IS NOT NULL)), '{}')
FROM unnest($1::text[], $2::uuid[]) wanted (container, id)

-- name: forget
-- Returns the text of what went. The views still show the state from before the call.
SELECT to_json(coalesce(
           (SELECT content FROM memory.versions WHERE container = $1 AND id = forgotten),
           (SELECT content FROM memory.chunks WHERE container = $1 AND id = forgotten),
           (SELECT left(content, 1000) FROM memory.documents WHERE container = $1 AND id = forgotten),
           ''))
FROM mem_forget($1, $2, reason => $3) forgotten

-- name: forget_content
SELECT to_json(mem_forget($1, content => $2, reason => $3))

-- name: forget_matching
SELECT coalesce(json_agg(m), '[]')
FROM mem_forget_matching($1, $2, dry_run => $3, max_forget => $4, reason => $5, only_ids => $6) m

-- name: inferred
SELECT coalesce(json_agg(json_build_object('memory', v, 'parent_count', queue.support) ORDER BY queue.ordinality), '[]')
FROM mem_inferred($1) WITH ORDINALITY queue,
     LATERAL (SELECT * FROM memory.versions v WHERE v.container = $1 AND v.id = queue.id) v

-- name: review
SELECT to_json(count(*)) FROM mem_review($1, $2, $3)

-- name: holder
SELECT to_json(container)
FROM (SELECT container FROM memory.versions WHERE container = ANY ($1) AND id = $2
      UNION ALL
      SELECT container FROM memory.chunks WHERE container = ANY ($1) AND id = $2
      LIMIT 1) found

-- name: added
SELECT coalesce(json_agg(id), '[]') FROM memory.versions WHERE container = $1 AND id = root_id
