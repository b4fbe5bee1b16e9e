-- name: chains(container: &str, roots: &[Uuid]) -> Vec<StoredMemory>
SELECT * FROM memory_store.memories WHERE container = $container AND root_id = ANY ($roots) ORDER BY root_id, position

-- name: still_said(container: &str, memories: &[Uuid]) -> Vec<Uuid>
SELECT memory_id FROM memory_store.sayings WHERE container = $container AND memory_id = ANY ($memories)

-- name: borrow_words(container: &str, patch: i64, memories: &[Uuid], document: Uuid) -> u64
UPDATE memory_store.sayings patch
SET document_id = other.document_id, message_id = other.message_id, content = other.content
FROM (SELECT * FROM memory_store.sayings
      WHERE container = $container AND memory_id = ANY ($memories) AND document_id IS DISTINCT FROM $document
      ORDER BY seq LIMIT 1) AS other
WHERE patch.container = $container AND patch.seq = $patch

-- name: seal(container: &str, id: Uuid, successor: Option<Uuid>)
UPDATE memory_store.memories SET replaced_by = $successor, is_sealed = true WHERE container = $container AND id = $id

-- name: spans_in_chunk(container: &str, ord: u32) -> Vec<(i64, Option<Span>)>
SELECT seq, chunk_ord, span_start, span_end FROM memory_store.sayings WHERE container = $container AND chunk_ord = $ord

-- name: sayings_of(container: &str, memory: Uuid)
DELETE FROM memory_store.sayings WHERE container = $container AND memory_id = $memory

-- name: sayings(container: &str, seqs: &[i64])
DELETE FROM memory_store.sayings WHERE container = $container AND seq = ANY ($seqs)

-- name: memories(container: &str, ids: &[Uuid])
WITH past AS (DELETE FROM memory_store.past_states WHERE container = $container AND memory_id = ANY ($ids)),
     verdicts_by AS (DELETE FROM memory_store.verdicts WHERE container = $container AND newer = ANY ($ids)),
     verdicts_on AS (DELETE FROM memory_store.verdicts WHERE container = $container AND older = ANY ($ids)),
     links_from AS (DELETE FROM memory_store.links WHERE container = $container AND memory_id = ANY ($ids)),
     links_to AS (DELETE FROM memory_store.links WHERE container = $container AND target_id = ANY ($ids))
DELETE FROM memory_store.memories WHERE container = $container AND id = ANY ($ids)

-- name: chunk(container: &str, ord: u32)
DELETE FROM memory_store.chunks WHERE container = $container AND ord = $ord

-- name: document(container: &str, id: Uuid)
DELETE FROM memory_store.documents WHERE container = $container AND id = $id

-- name: event_reasons(container: &str) -> Vec<Note>
SELECT id, reason AS note, ids FROM memory_store.events WHERE container = $container AND reason IS NOT NULL

-- name: clear_event_reasons(container: &str, ids: &[Uuid])
UPDATE memory_store.events SET reason = NULL WHERE container = $container AND id = ANY ($ids)

-- name: recall_queries(container: &str) -> Vec<Note>
SELECT id, query AS note, ids FROM memory_store.recalls WHERE container = $container AND query IS NOT NULL

-- name: clear_recall_queries(container: &str, ids: &[Uuid])
UPDATE memory_store.recalls SET query = NULL WHERE container = $container AND id = ANY ($ids)

-- name: forget_reasons(container: &str) -> Vec<Note>
SELECT id, forget_reason AS note, ARRAY[id] AS ids FROM memory_store.memories
WHERE container = $container AND forget_batch IS NOT NULL AND forget_reason IS NOT NULL

-- name: clear_forget_reasons(container: &str, ids: &[Uuid])
UPDATE memory_store.memories SET forget_reason = NULL WHERE container = $container AND id = ANY ($ids)

-- name: contents(container: &str) -> Option<(i64, i64, i64, bool)>
SELECT (SELECT count(*) FROM memory_store.memories WHERE container = $container) AS memories,
       (SELECT count(*) FROM memory_store.documents WHERE container = $container) AS documents,
       (SELECT count(*) FROM memory_store.chunks WHERE container = $container) AS chunks,
       created_at = updated_at AND created_at >= statement_timestamp() AS is_new
FROM memory_store.containers
WHERE container = $container

-- name: all_uses(container: &str)
DELETE FROM memory_store.uses WHERE container = $container

-- name: container(container: &str)
WITH documents AS (DELETE FROM memory_store.documents WHERE container = $container),
     messages AS (DELETE FROM memory_store.messages WHERE container = $container),
     chunks AS (DELETE FROM memory_store.chunks WHERE container = $container),
     sayings AS (DELETE FROM memory_store.sayings WHERE container = $container),
     memories AS (DELETE FROM memory_store.memories WHERE container = $container),
     verdicts AS (DELETE FROM memory_store.verdicts WHERE container = $container),
     past_states AS (DELETE FROM memory_store.past_states WHERE container = $container),
     claim_keys AS (DELETE FROM memory_store.claim_keys WHERE container = $container),
     links AS (DELETE FROM memory_store.links WHERE container = $container),
     vectors AS (DELETE FROM memory_store.vectors WHERE container = $container),
     segments AS (DELETE FROM memory_store.segments WHERE container = $container),
     tombstones AS (DELETE FROM memory_store.tombstones WHERE container = $container),
     events AS (DELETE FROM memory_store.events WHERE container = $container),
     recalls AS (DELETE FROM memory_store.recalls WHERE container = $container),
     jobs AS (DELETE FROM memory_store.jobs WHERE container = $container),
     names AS (DELETE FROM memory_store.names WHERE container = $container),
     mentions AS (DELETE FROM memory_store.mentions WHERE container = $container),
     edges AS (DELETE FROM memory_store.edges WHERE container = $container),
     communities AS (DELETE FROM memory_store.communities WHERE container = $container),
     progress AS (DELETE FROM memory_store.progress WHERE container = $container),
     revisits AS (DELETE FROM memory_store.revisits WHERE container = $container),
     cues AS (DELETE FROM memory_store.cues WHERE container = $container),
     refusals AS (DELETE FROM memory_store.refusals WHERE container = $container),
     own_settings AS (DELETE FROM memory_store.own_settings WHERE container = $container)
DELETE FROM memory_store.containers WHERE container = $container
