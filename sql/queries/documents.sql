-- name: by_id
SELECT * FROM memory_store.documents WHERE container = $1 AND id = $2

-- name: by_custom_id
SELECT * FROM memory_store.documents WHERE container = $1 AND custom_id = $2

-- name: last_number
SELECT number FROM memory_store.documents WHERE container = $1 AND number IS NOT NULL ORDER BY number DESC LIMIT 1

-- name: upsert
INSERT INTO memory_store.documents (
    container, id, number, bytes, custom_id, said_at, source, importance, context, extract_facts, metadata,
    created_at, updated_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $12)
ON CONFLICT (container, id) DO UPDATE SET
    bytes = $4, custom_id = $5, said_at = $6, source = $7, importance = $8, context = $9, extract_facts = $10,
    metadata = $11, updated_at = $12

-- name: end
SELECT coalesce((SELECT turn + 1 FROM memory_store.messages WHERE container = $1 AND document_id = $2
                 ORDER BY turn DESC LIMIT 1), 0) AS turn,
       coalesce((SELECT position + 1 FROM memory_store.chunks WHERE container = $1 AND document_id = $2
                 ORDER BY turn DESC, position DESC LIMIT 1), 0) AS position

-- name: messages
SELECT m.*,
       (SELECT coalesce(string_agg(c.content, '' ORDER BY c.position), '')
        FROM memory_store.chunks c
        WHERE c.container = $1 AND c.document_id = $2 AND c.turn = m.turn) AS content
FROM memory_store.messages m
WHERE m.container = $1 AND m.document_id = $2 AND m.turn >= $3 AND m.turn < $4
ORDER BY m.turn

-- name: message
SELECT role, speaker FROM memory_store.messages WHERE container = $1 AND document_id = $2 AND turn = $3

-- name: speaker
SELECT speaker FROM memory_store.messages WHERE container = $1 AND document_id = $2 AND turn = 0 AND role IS NULL

-- name: last_text
-- From the end backwards, each message on a line of its own.
SELECT CASE WHEN turn = lag(turn) OVER backwards THEN content ELSE content || E'\n' END
FROM memory_store.chunks
WHERE container = $1 AND document_id = $2
WINDOW backwards AS (ORDER BY turn DESC, position DESC)
ORDER BY turn DESC, position DESC
LIMIT $3

-- name: known_ids
SELECT message_id FROM memory_store.messages WHERE container = $1 AND document_id = $2 AND message_id = ANY ($3)

-- name: insert_message
INSERT INTO memory_store.messages (container, document_id, turn, said_at, message_id, role, speaker, opening, closing)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)

-- name: delete_messages
DELETE FROM memory_store.messages WHERE container = $1 AND document_id = $2

-- name: chunk
SELECT * FROM memory_store.chunks WHERE container = $1 AND id = $2

-- name: chunk_at
SELECT * FROM memory_store.chunks WHERE container = $1 AND ord = $2

-- name: chunks
SELECT * FROM memory_store.chunks WHERE container = $1 AND document_id = $2 ORDER BY turn, position

-- name: chunks_with_vectors
SELECT c.*, v.embedding, v.tokens
FROM memory_store.chunks c
LEFT JOIN memory_store.vectors v ON (v.container, v.ord, v.model) = (c.container, c.ord, $3)
WHERE c.container = $1 AND c.document_id = $2
ORDER BY c.turn, c.position

-- name: insert_chunk
INSERT INTO memory_store.chunks (
    container, ord, id, document_id, turn, position, message_id, said_at, created_at, content, forgotten, is_unread)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)

-- name: delete_chunks
DELETE FROM memory_store.chunks WHERE container = $1 AND document_id = $2

-- name: sayings
SELECT * FROM memory_store.sayings WHERE container = $1 AND document_id = $2 ORDER BY seq

-- name: move_span
UPDATE memory_store.sayings SET chunk_ord = $3, span_start = $4, span_end = $5 WHERE container = $1 AND seq = $2

-- name: relabel_sayings
UPDATE memory_store.sayings SET source = $3, importance = $4, metadata = $5
WHERE container = $1 AND document_id = $2 AND origin <> 'patched'
RETURNING memory_id, least(as_of, said_at) AS at, seq

-- name: withdraw_sayings
UPDATE memory_store.sayings s
SET withdrawn_at = $3, chunk_ord = NULL, span_start = NULL, span_end = NULL,
    withdrawn_words = (
        SELECT convert_from(substr(convert_to(c.content, 'UTF8'), s.span_start + 1, s.span_end - s.span_start), 'UTF8')
        FROM memory_store.chunks c WHERE c.container = $1 AND c.ord = s.chunk_ord)
WHERE container = $1 AND seq = ANY ($2)

-- name: redate_saying
UPDATE memory_store.sayings
SET content = $3, said_at = $4, as_of = $5, valid_from = $6, event_at = $7, event_until = $8, forget_after = $9
WHERE container = $1 AND seq = $2
