-- name: said_in_document
SELECT * FROM memory_store.memories
WHERE container = $1
  AND id = ANY (ARRAY(SELECT memory_id FROM memory_store.sayings WHERE container = $1 AND document_id = $2))

-- name: said_in_chunk
SELECT * FROM memory_store.memories
WHERE container = $1
  AND id = ANY (ARRAY(SELECT memory_id FROM memory_store.sayings WHERE container = $1 AND chunk_ord = $2))

-- name: set_forgotten
UPDATE memory_store.memories
SET known_from = $3, forgotten_at = $4, forget_cause = $5, forget_batch = $6, forget_reason = $7
WHERE container = $1 AND id = $2

-- name: clear_forgotten
UPDATE memory_store.memories
SET known_from = $3, forgotten_at = NULL, forget_cause = NULL, forget_batch = NULL, forget_reason = NULL
WHERE container = $1 AND id = $2

-- name: reinstate_sayings
UPDATE memory_store.sayings
SET withdrawn_at = NULL,
    forget_after = CASE WHEN forget_after > $3 THEN forget_after END,
    forget_reason = CASE WHEN forget_after > $3 THEN forget_reason END
WHERE container = $1 AND memory_id = $2

-- name: set_forgotten_words
UPDATE memory_store.chunks SET forgotten = $3 WHERE container = $1 AND ord = $2

-- name: mark_document
UPDATE memory_store.documents SET forgotten_at = $3, forget_batch = $4 WHERE container = $1 AND id = $2

-- name: unmark_documents
UPDATE memory_store.documents SET forgotten_at = NULL, forget_batch = NULL WHERE container = $1 AND forget_batch = $2

-- name: memories_in_batch
SELECT * FROM memory_store.memories WHERE container = $1 AND forget_batch = $2

-- name: chunks_in_batch
SELECT * FROM memory_store.chunks
WHERE container = $1 AND forgotten @> jsonb_build_array(jsonb_build_object('batch', $2))

-- name: with_same_words
WITH RECURSIVE run AS (
    SELECT * FROM memory_store.memories WHERE container = $1 AND id = $2
    UNION ALL
    SELECT m.* FROM run
    JOIN memory_store.memories m
        ON m.container = $1 AND m.id = run.parent_id AND m.replaced_by = run.id AND m.content = run.content
)
SELECT * FROM run
