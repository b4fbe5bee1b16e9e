-- name: chains
SELECT * FROM memory_store.memories WHERE container = $1 AND root_id = ANY ($2) ORDER BY root_id, position

-- name: any_in_chain
SELECT id FROM memory_store.memories WHERE container = $1 AND root_id = $2 LIMIT 1

-- name: still_said
SELECT memory_id FROM memory_store.sayings WHERE container = $1 AND memory_id = ANY ($2)

-- name: borrow_words
UPDATE memory_store.sayings patch
SET document_id = other.document_id, message_id = other.message_id, content = other.content
FROM (SELECT * FROM memory_store.sayings
      WHERE container = $1 AND memory_id = ANY ($3) AND document_id IS DISTINCT FROM $4
      ORDER BY seq LIMIT 1) AS other
WHERE patch.container = $1 AND patch.seq = $2

-- name: seal
UPDATE memory_store.memories SET replaced_by = $4, is_sealed = true
WHERE container = $1 AND root_id = $2 AND replaced_by = $3

-- name: spans_in_chunk
SELECT seq, chunk_ord, span_start, span_end FROM memory_store.sayings WHERE container = $1 AND chunk_ord = $2

-- name: sayings
DELETE FROM memory_store.sayings WHERE container = $1 AND seq = ANY ($2)

-- name: memories
DELETE FROM memory_store.memories WHERE container = $1 AND id = ANY ($2)

-- name: past_states
DELETE FROM memory_store.past_states WHERE container = $1 AND memory_id = ANY ($2)

-- name: links_from
DELETE FROM memory_store.links WHERE container = $1 AND memory_id = ANY ($2)

-- name: links_to
DELETE FROM memory_store.links WHERE container = $1 AND target_id = ANY ($2)

-- name: chunk
DELETE FROM memory_store.chunks WHERE container = $1 AND ord = $2

-- name: document
DELETE FROM memory_store.documents WHERE container = $1 AND id = $2

-- name: event_reasons
SELECT id, reason AS note, ids FROM memory_store.events WHERE container = $1 AND reason IS NOT NULL

-- name: clear_event_reasons
UPDATE memory_store.events SET reason = NULL WHERE container = $1 AND id = ANY ($2)

-- name: recall_queries
SELECT id, query AS note, ids FROM memory_store.recalls WHERE container = $1 AND query IS NOT NULL

-- name: clear_recall_queries
UPDATE memory_store.recalls SET query = NULL WHERE container = $1 AND id = ANY ($2)

-- name: forget_reasons
SELECT id, forget_reason AS note, ARRAY[id] AS ids FROM memory_store.memories
WHERE container = $1 AND forget_batch IS NOT NULL AND forget_reason IS NOT NULL

-- name: clear_forget_reasons
UPDATE memory_store.memories SET forget_reason = NULL WHERE container = $1 AND id = ANY ($2)

-- name: contents
SELECT (SELECT count(*) FROM memory_store.memories WHERE container = $1) AS memories,
       (SELECT count(*) FROM memory_store.documents WHERE container = $1) AS documents,
       (SELECT count(*) FROM memory_store.chunks WHERE container = $1) AS chunks,
       created_at = updated_at AND created_at >= statement_timestamp() AS is_new
FROM memory_store.containers
WHERE container = $1

-- name: all_documents
DELETE FROM memory_store.documents WHERE container = $1

-- name: all_messages
DELETE FROM memory_store.messages WHERE container = $1

-- name: all_chunks
DELETE FROM memory_store.chunks WHERE container = $1

-- name: all_sayings
DELETE FROM memory_store.sayings WHERE container = $1

-- name: all_memories
DELETE FROM memory_store.memories WHERE container = $1

-- name: all_past_states
DELETE FROM memory_store.past_states WHERE container = $1

-- name: all_claim_keys
DELETE FROM memory_store.claim_keys WHERE container = $1

-- name: all_links
DELETE FROM memory_store.links WHERE container = $1

-- name: all_vectors
DELETE FROM memory_store.vectors WHERE container = $1

-- name: all_segments
DELETE FROM memory_store.segments WHERE container = $1

-- name: all_tombstones
DELETE FROM memory_store.tombstones WHERE container = $1

-- name: all_events
DELETE FROM memory_store.events WHERE container = $1

-- name: all_recalls
DELETE FROM memory_store.recalls WHERE container = $1

-- name: all_uses
DELETE FROM memory_store.uses WHERE container = $1

-- name: container
DELETE FROM memory_store.containers WHERE container = $1
