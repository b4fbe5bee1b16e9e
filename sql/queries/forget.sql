-- name: said_in_document(container: &str, document: Uuid) -> Vec<StoredMemory>
SELECT * FROM memory_store.memories
WHERE container = $container
  AND id = ANY (ARRAY(SELECT memory_id FROM memory_store.sayings WHERE container = $container AND document_id = $document))

-- name: said_in_chunk(container: &str, ord: u32) -> Vec<StoredMemory>
SELECT * FROM memory_store.memories
WHERE container = $container
  AND id = ANY (ARRAY(SELECT memory_id FROM memory_store.sayings WHERE container = $container AND chunk_ord = $ord))

-- name: is_still_said(container: &str, memories: &[Uuid]) -> bool
-- Whether a caller added one of them, or it is in text that has been neither forgotten nor replaced.
SELECT true FROM memory_store.sayings s
WHERE s.container = $container AND s.memory_id = ANY ($memories) AND s.withdrawn_at IS NULL
  AND CASE WHEN s.chunk_ord IS NULL THEN s.document_id IS NULL AND s.origin <> 'patched' ELSE NOT EXISTS (
      SELECT FROM memory_store.chunks c, jsonb_to_recordset(c.forgotten) AS hidden (start integer, "end" integer)
      WHERE c.container = $container AND c.ord = s.chunk_ord AND hidden.start <= s.span_start AND s.span_end <= hidden."end") END
LIMIT 1

-- name: said_alike_before(container: &str, id: Uuid) -> Vec<Uuid>
-- The memory, and the versions with its words that lead up to it, passing over a few that never held or are no
-- longer said.
WITH RECURSIVE run AS (
    SELECT id, parent_id, content AS words, true AS is_alike, 0 AS steps FROM memory_store.memories WHERE container = $container AND id = $id
    UNION ALL
    SELECT m.id, m.parent_id, run.words, m.content = run.words, steps + 1 FROM run
    JOIN memory_store.memories m ON m.container = $container AND m.id = run.parent_id
    WHERE steps < 32 AND (m.content = run.words OR m.replaced_seq = m.first_seq OR NOT EXISTS (
        SELECT FROM memory_store.sayings s WHERE s.container = $container AND s.memory_id = m.id AND s.withdrawn_at IS NULL OFFSET 0))
)
SELECT id FROM run WHERE is_alike

-- name: any_document(container: &str) -> bool
SELECT true FROM memory_store.documents WHERE container = $container AND forget_batch IS NOT NULL LIMIT 1

-- name: forgotten_source(container: &str, memories: &[Uuid]) -> Option<Uuid>
-- The batch of a forgotten document that said one of them.
SELECT d.forget_batch FROM memory_store.sayings s
JOIN LATERAL (SELECT * FROM memory_store.documents d WHERE d.container = $container AND d.id = s.document_id OFFSET 0) d ON true
WHERE s.container = $container AND s.memory_id = ANY ($memories) AND d.forget_batch IS NOT NULL
ORDER BY s.withdrawn_at IS NOT NULL
LIMIT 1

-- name: documents_in_batch(container: &str, batch: Uuid) -> Vec<Uuid>
SELECT id FROM memory_store.documents WHERE container = $container AND forget_batch = $batch

-- name: set_forgotten(container: &str, id: Uuid, clock: Time, forgotten: &Forgotten)
UPDATE memory_store.memories
SET known_from = $clock, forgotten_at = $forgotten.at, forget_cause = $forgotten.cause,
    forget_batch = $forgotten.batch, forget_reason = $forgotten.reason
WHERE container = $container AND id = $id

-- name: clear_forgotten(container: &str, id: Uuid, clock: Time)
UPDATE memory_store.memories
SET known_from = $clock, forgotten_at = NULL, forget_cause = NULL, forget_batch = NULL, forget_reason = NULL
WHERE container = $container AND id = $id

-- name: reinstate_sayings(container: &str, memory: Uuid, now: Time)
UPDATE memory_store.sayings
SET withdrawn_at = NULL,
    forget_after = CASE WHEN forget_after > $now THEN forget_after END,
    forget_reason = CASE WHEN forget_after > $now THEN forget_reason END
WHERE container = $container AND memory_id = $memory

-- name: set_forgotten_words(container: &str, ord: u32, spans: Option<Json>)
UPDATE memory_store.chunks SET forgotten = $spans WHERE container = $container AND ord = $ord

-- name: mark_document(container: &str, id: Uuid, at: Time, batch: Uuid)
UPDATE memory_store.documents SET forgotten_at = $at, forget_batch = $batch WHERE container = $container AND id = $id

-- name: unmark_documents(container: &str, batch: Uuid)
UPDATE memory_store.documents SET forgotten_at = NULL, forget_batch = NULL WHERE container = $container
AND forget_batch = $batch

-- name: memories_in_batch(container: &str, batch: Uuid) -> Vec<StoredMemory>
SELECT * FROM memory_store.memories WHERE container = $container AND forget_batch = $batch

-- name: chunks_in_batch(container: &str, batch: Uuid) -> Vec<Chunk>
SELECT * FROM memory_store.chunks
WHERE container = $container AND forgotten @> jsonb_build_array(jsonb_build_object('batch', $batch))

-- name: with_same_words(container: &str, id: Uuid) -> Vec<StoredMemory>
WITH RECURSIVE run AS (
    SELECT * FROM memory_store.memories WHERE container = $container AND id = $id
    UNION ALL
    SELECT m.* FROM run
    JOIN memory_store.memories m
        ON m.container = $container AND m.id = run.parent_id AND m.replaced_by = run.id AND m.content = run.content
)
SELECT * FROM run
