-- name: segments
-- The newest comes first, since its ordinals tell the reader how much room to make.
SELECT data FROM memory_store.segments WHERE container = $1 ORDER BY first_ord DESC

-- name: vectors
-- Token codes are larger than the vector, and of use only if the query has them too.
SELECT ord, embedding, CASE WHEN $4 THEN tokens END AS tokens
FROM memory_store.vectors
WHERE container = $1 AND ord = ANY ($2) AND model = $3

-- name: memories
SELECT m.ord, m.id, m.is_latest, m.valid_from, m.valid_until, m.forget_after, m.forget_cause, m.known_from,
       m.content, m.source, m.document_id, m.message_id, m.said_at, m.last_said_at, m.event_at, m.is_inference,
       m.metadata, m.source_count, m.importance, m.is_static, m.uses, m.hub,
       (m.source_count + m.merged_sources)::bigint AS sources, coalesce(m.used_at, m.created_at) AS last_used,
       (SELECT d.custom_id FROM memory_store.documents d WHERE d.container = $1 AND d.id = m.document_id)
FROM memory_store.memories m
WHERE m.container = $1 AND m.ord = ANY ($2)

-- name: chunks
SELECT c.*, d.custom_id, d.source, d.metadata
FROM memory_store.chunks c
JOIN memory_store.documents d ON d.container = $1 AND d.id = c.document_id
WHERE c.container = $1 AND c.ord = ANY ($2)

-- name: said_in
SELECT s.chunk_ord, s.span_start, s.span_end,
       m.ord, m.id, m.is_latest, m.valid_from, m.valid_until, m.forget_after, m.forget_cause, m.known_from, m.merged_into
FROM memory_store.sayings s
JOIN memory_store.memories m ON m.container = $1 AND m.id = s.memory_id
WHERE s.container = $1 AND s.chunk_ord = ANY ($2)

-- name: past_state
SELECT is_latest, valid_from, valid_until, forget_after, forget_cause
FROM memory_store.past_states
WHERE container = $1 AND memory_id = $2 AND known_from <= $3 AND known_until > $3

-- name: source_metadata
SELECT metadata FROM memory_store.sayings WHERE container = $1 AND memory_id = $2 AND withdrawn_at IS NULL

-- name: all_memories
SELECT ord, id, is_latest, valid_from, valid_until, forget_after, forget_cause, known_from, metadata, source_count
FROM memory_store.memories
WHERE container = $1

-- name: all_documents
SELECT id, metadata FROM memory_store.documents WHERE container = $1

-- name: chunks_of
SELECT ord, said_at, created_at FROM memory_store.chunks WHERE container = $1 AND document_id = ANY ($2)

-- name: linked
SELECT l.relation, l.direction, m.*
FROM (SELECT memory_id AS id, relation, 'to' AS direction
      FROM memory_store.links WHERE container = $1 AND target_id = ANY ($2)
      UNION ALL
      SELECT target_id, relation, 'from'
      FROM memory_store.links WHERE container = $1 AND memory_id = ANY ($2)) l,
     LATERAL (SELECT * FROM memory_store.memories m WHERE m.container = $1 AND m.id = l.id OFFSET 0) m
ORDER BY m.said_at DESC

-- name: record_use
INSERT INTO memory_store.uses (container, at, memory_ids) VALUES ($1, $2, $3)

-- name: log_recall
INSERT INTO memory_store.recalls (container, id, at, function, actor, query, request_id, ids, scores)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)

-- name: same_words_successor
WITH RECURSIVE run AS (
    SELECT id, replaced_by, content, 0 AS steps FROM memory_store.memories WHERE container = $1 AND id = $2
    UNION ALL
    SELECT m.id, m.replaced_by, m.content, run.steps + 1
    FROM run JOIN memory_store.memories m ON m.container = $1 AND m.id = run.replaced_by AND m.content = run.content
)
SELECT id FROM run WHERE steps > 0 ORDER BY steps DESC LIMIT 1
