-- name: unread
SELECT c.*, m.role, m.speaker
FROM memory_store.chunks c,
     LATERAL (SELECT * FROM memory_store.messages m
              WHERE m.container = $1 AND m.document_id = $2 AND m.turn = c.turn OFFSET 0) m
WHERE c.container = $1 AND c.document_id = $2 AND c.is_unread AND c.position >= $3
ORDER BY c.position
LIMIT $4

-- name: all_unread
SELECT c.*, m.role, m.speaker
FROM memory_store.chunks c,
     LATERAL (SELECT * FROM memory_store.messages m
              WHERE m.container = $1 AND m.document_id = c.document_id AND m.turn = c.turn OFFSET 0) m
WHERE c.container = $1 AND c.is_unread

-- name: passage_before
SELECT c.*, m.role, m.speaker
FROM (SELECT * FROM memory_store.chunks
      WHERE container = $1 AND document_id = $2 AND (turn, position) < ($3, $4)
      ORDER BY turn DESC, position DESC LIMIT 1) c
JOIN memory_store.messages m ON m.container = $1 AND m.document_id = $2 AND m.turn = c.turn

-- name: document_context
SELECT context FROM memory_store.documents WHERE container = $1 AND id = $2

-- name: hidden_in
SELECT s.chunk_ord, s.span_start, s.span_end
FROM memory_store.sayings s
JOIN memory_store.memories m ON m.container = $1 AND m.id = s.memory_id
WHERE s.container = $1 AND s.chunk_ord = $2 AND m.forget_cause = 'caller'

-- name: mark_read
UPDATE memory_store.chunks SET is_unread = false WHERE container = $1 AND ord = $2

-- name: standing_sayings
SELECT s.*, c.content AS passage
FROM memory_store.sayings s
JOIN memory_store.chunks c ON c.container = $1 AND c.ord = s.chunk_ord
WHERE s.container = $1 AND s.document_id = $2
ORDER BY s.seq

-- name: saying
SELECT * FROM memory_store.sayings WHERE container = $1 AND seq = $2

-- name: store_contradictions
UPDATE memory_store.sayings SET contradicts = $3 WHERE container = $1 AND seq = $2

-- name: chain_length
SELECT count(*) FROM memory_store.memories WHERE container = $1 AND root_id = $2

-- name: stated_from
SELECT * FROM memory_store.memories
WHERE container = $1 AND ord >= $2 AND is_latest AND forget_cause IS NULL AND forget_after IS NULL AND derivation IS NULL
ORDER BY ord LIMIT $3

-- name: stated_before
SELECT * FROM memory_store.memories
WHERE container = $1 AND ord < $2 AND is_latest AND forget_cause IS NULL AND forget_after IS NULL AND derivation IS NULL
ORDER BY ord DESC LIMIT $3

-- name: mergeable_entities
SELECT id, name, entity_type, is_declared, is_compared FROM memory_store.shown_names
WHERE container = $1 AND id = entity_id AND NOT is_apart
ORDER BY is_compared DESC, created_at, id

-- name: mark_compared
UPDATE memory_store.names SET is_compared = true WHERE container = $1 AND id = ANY ($2)

-- name: summary_basis
SELECT edge_ids FROM memory_store.communities
WHERE container = $1 AND id = $2 AND EXISTS (SELECT FROM memory.communities WHERE container = $1 AND id = $2)

-- name: set_summary
UPDATE memory_store.communities SET summary = $3, updated_at = $4 WHERE container = $1 AND id = $2
