-- name: documents(container: &str) -> Vec<Document>
-- Those that only the built-in reader has read.
SELECT * FROM memory_store.documents d
WHERE d.container = $container AND d.extract_facts AND d.forget_batch IS NULL
  AND NOT EXISTS (SELECT FROM memory_store.sayings s
                  WHERE s.container = $container AND s.document_id = d.id AND s.origin = 'llm' OFFSET 0)
  AND NOT EXISTS (SELECT FROM memory_store.chunks c WHERE c.container = $container AND c.document_id = d.id AND c.is_unread OFFSET 0)
ORDER BY d.said_at, d.number

-- name: acted_on(container: &str, document: Uuid) -> Vec<Saying>
-- The sayings whose memory, or the merge that it is in, a caller has forgotten, patched, undone or reviewed, or has
-- erased the successor of.
SELECT s.*
FROM memory_store.sayings s
WHERE s.container = $container AND s.document_id = $document AND s.chunk_ord + 0 IS NOT NULL AND EXISTS (
    SELECT FROM memory_store.memories own
    JOIN memory_store.memories m ON m.container = $container AND m.id = ANY (ARRAY[own.id, own.merged_into])
    WHERE own.container = $container AND own.id = s.memory_id
      AND (m.forget_cause = 'caller' OR m.kept_through IS NOT NULL OR m.is_sealed
           OR (SELECT origin FROM memory_store.sayings p WHERE p.container = $container AND p.seq = m.replaced_seq) = 'patched'
           OR EXISTS (SELECT FROM memory_store.verdicts v WHERE v.container = $container AND v.older = m.id AND v.review IS NOT NULL OFFSET 0)
           OR EXISTS (SELECT FROM memory_store.verdicts v WHERE v.container = $container AND v.newer = m.id AND v.review IS NOT NULL OFFSET 0))
    OFFSET 0)

-- name: states(container: &str) -> Vec<(Uuid, bool, bool)>
-- Each stated memory in order of time, whether it is the latest, and whether its text has gone.
SELECT id, is_latest OR merged_into IS NOT NULL, forget_cause IS NOT DISTINCT FROM 'replaced'
FROM memory_store.memories WHERE container = $container AND derivation IS NULL ORDER BY first_at, first_seq

-- name: retract(container: &str, newer: Uuid)
DELETE FROM memory_store.verdicts
WHERE container = $container AND newer = $newer AND review IS NULL AND judged_by NOT IN ('llm', 'alias')
