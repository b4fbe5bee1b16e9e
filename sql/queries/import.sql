-- $1 is the container and $2 the record. What the record says of the columns given after it is overridden.

-- name: document
INSERT INTO memory_store.documents
SELECT * FROM jsonb_populate_record(
    NULL::memory_store.documents, $2 - '{messages, chunks}'::text[] || jsonb_build_object('container', $1, 'number', $3))

-- name: message
INSERT INTO memory_store.messages
SELECT * FROM jsonb_populate_record(
    NULL::memory_store.messages, $2 || jsonb_build_object('container', $1, 'document_id', $3))

-- name: chunk
SELECT * FROM jsonb_populate_record(NULL::memory_store.chunks, $1 || jsonb_build_object('document_id', $2, 'ord', 0))

-- name: has_seq
SELECT true FROM memory_store.sayings WHERE container = $1 AND seq = ANY ($2) LIMIT 1

-- name: saying
INSERT INTO memory_store.sayings
SELECT s.*
FROM (SELECT) AS one
LEFT JOIN memory_store.chunks c ON c.container = $1 AND c.id = ($2 ->> 'chunk_id')::uuid,
LATERAL jsonb_populate_record(NULL::memory_store.sayings, $2 || jsonb_build_object(
    'container', $1, 'memory_id', $3, 'seq', ($2 -> 'seq')::bigint + $4, 'chunk_ord', c.ord)) AS s
WHERE (s.document_id IS NULL
       OR EXISTS (SELECT FROM memory_store.documents d WHERE d.container = $1 AND d.id = s.document_id OFFSET 0))
  AND ($2 ->> 'chunk_id' IS NULL
       OR (c.document_id = s.document_id
           AND 0 <= s.span_start AND s.span_start <= s.span_end AND s.span_end <= octet_length(c.content)
           -- Raises an error if the span cuts a character.
           AND convert_from(substr(convert_to(c.content, 'UTF8'), s.span_start + 1, s.span_end - s.span_start), 'UTF8')
               IS NOT NULL))
RETURNING *

-- name: past_state
INSERT INTO memory_store.past_states
SELECT * FROM jsonb_populate_record(
    NULL::memory_store.past_states, $2 || jsonb_build_object('container', $1, 'memory_id', $3))
RETURNING *

-- name: memory
INSERT INTO memory_store.memories
SELECT m.*
FROM jsonb_populate_record(NULL::memory_store.memories, $2 - '{sayings, past_states}'::text[] || jsonb_build_object(
    'container', $1, 'ord', $3, 'claim_keys', '[]'::jsonb,
    'born', ($2 ->> 'born')::bigint + $4,
    'first_seq', ($2 ->> 'first_seq')::bigint + $4,
    'replaced_seq', ($2 ->> 'replaced_seq')::bigint + $4,
    'kept_through', ($2 ->> 'kept_through')::bigint + $4)) AS m
WHERE $2 -> 'sayings' <> '[]'
  AND m.source_count > 0
  AND num_nonnulls(m.replaced_at, m.replaced_seq, m.valid_until, m.superseded_at) = CASE WHEN m.is_latest THEN 0 ELSE 4 END
  AND CASE WHEN m.is_latest THEN m.replaced_by IS NULL ELSE m.replaced_by IS NOT NULL OR m.is_sealed END
RETURNING *

-- name: file_memory
UPDATE memory_store.memories SET claim_keys = $3 WHERE container = $1 AND id = $2

-- name: link
INSERT INTO memory_store.links
SELECT l.*
FROM jsonb_populate_record(NULL::memory_store.links, $2 || jsonb_build_object('container', $1)) AS l
WHERE (SELECT count(*) FROM memory_store.memories WHERE container = $1 AND id = ANY (ARRAY[l.memory_id, l.target_id])) = 2
ON CONFLICT DO NOTHING

-- name: tombstone
INSERT INTO memory_store.tombstones
SELECT * FROM jsonb_populate_record(NULL::memory_store.tombstones, $2 || jsonb_build_object('container', $1))
ON CONFLICT DO NOTHING

-- name: event
INSERT INTO memory_store.events
SELECT * FROM jsonb_populate_record(NULL::memory_store.events, $2 || jsonb_build_object('container', $1))
ON CONFLICT DO NOTHING

-- name: recall
INSERT INTO memory_store.recalls
SELECT * FROM jsonb_populate_record(NULL::memory_store.recalls, $2 || jsonb_build_object('container', $1))
ON CONFLICT DO NOTHING
