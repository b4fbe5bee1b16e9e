-- What a record says of the columns that are given beside it is overridden.

-- name: document(container: &str, record: &Json, number: u32)
INSERT INTO memory_store.documents
SELECT * FROM jsonb_populate_record(
    NULL::memory_store.documents, $record - '{messages, chunks}'::text[] || jsonb_build_object('container', $container,
        'number', $number))

-- name: message(container: &str, record: &Json, document: Uuid)
INSERT INTO memory_store.messages
SELECT * FROM jsonb_populate_record(
    NULL::memory_store.messages, $record || jsonb_build_object('container', $container, 'document_id', $document))

-- name: chunk(record: &Json, document: Uuid) -> Option<Chunk>
SELECT * FROM jsonb_populate_record(NULL::memory_store.chunks, $record || jsonb_build_object('document_id', $document,
    'ord', 0))

-- name: has_seq(container: &str, seqs: &[i64]) -> bool
SELECT true FROM memory_store.sayings WHERE container = $container AND seq = ANY ($seqs) LIMIT 1

-- name: saying(container: &str, record: &Json, memory: Uuid, shift: i64) -> Option<Saying>
INSERT INTO memory_store.sayings
SELECT s.*
FROM (SELECT) AS one
LEFT JOIN memory_store.chunks c ON c.container = $container AND c.id = ($record ->> 'chunk_id')::uuid,
LATERAL jsonb_populate_record(NULL::memory_store.sayings,
         '{"weight": 1, "stands_alone": true, "announces_change": false, "is_expiry_read": false}'
         || $record || jsonb_build_object(
    'container', $container, 'memory_id', $memory, 'seq', ($record -> 'seq')::bigint + $shift, 'chunk_ord', c.ord)) AS s
WHERE (s.document_id IS NULL
       OR EXISTS (SELECT FROM memory_store.documents d WHERE d.container = $container AND d.id = s.document_id OFFSET 0))
  AND ($record ->> 'chunk_id' IS NULL
       OR (c.document_id = s.document_id
           AND 0 <= s.span_start AND s.span_start <= s.span_end AND s.span_end <= octet_length(c.content)
           -- Raises an error if the span cuts a character.
           AND convert_from(substr(convert_to(c.content, 'UTF8'), s.span_start + 1, s.span_end - s.span_start), 'UTF8')
               IS NOT NULL))
RETURNING *

-- name: past_state(container: &str, record: &Json, memory: Uuid) -> Option<State>
INSERT INTO memory_store.past_states
SELECT * FROM jsonb_populate_record(
    NULL::memory_store.past_states, $record || jsonb_build_object('container', $container, 'memory_id', $memory))
RETURNING *

-- name: memory(container: &str, record: &Json, ord: u32, shift: i64) -> Option<StoredMemory>
INSERT INTO memory_store.memories
SELECT m.*
FROM jsonb_populate_record(NULL::memory_store.memories,
    '{"weight": 1, "stands_alone": true}' || ($record - '{sayings, past_states}'::text[]) || jsonb_build_object(
    'container', $container, 'ord', $ord, 'claim_keys', '[]'::jsonb,
    'born', ($record ->> 'born')::bigint + $shift,
    'first_seq', ($record ->> 'first_seq')::bigint + $shift,
    'replaced_seq', ($record ->> 'replaced_seq')::bigint + $shift,
    'kept_through', ($record ->> 'kept_through')::bigint + $shift)) AS m
WHERE $record -> 'sayings' <> '[]'
  AND m.source_count > 0
  AND num_nonnulls(m.replaced_at, m.replaced_seq, m.valid_until, m.superseded_at) = CASE WHEN m.is_latest THEN 0 ELSE 4 END
  AND CASE WHEN m.is_latest THEN m.replaced_by IS NULL ELSE m.replaced_by IS NOT NULL OR m.is_sealed END
RETURNING *

-- name: file_memory(container: &str, id: Uuid, keys: &[i64])
UPDATE memory_store.memories SET claim_keys = $keys WHERE container = $container AND id = $id

-- name: link(container: &str, record: &Json) -> u64
INSERT INTO memory_store.links
SELECT l.*
FROM jsonb_populate_record(NULL::memory_store.links, $record || jsonb_build_object('container', $container)) AS l
WHERE (SELECT count(*) FROM memory_store.memories WHERE container = $container
  AND id = ANY (ARRAY[l.memory_id, l.target_id])) = 2
ON CONFLICT DO NOTHING

-- name: tombstone(container: &str, record: &Json) -> u64
INSERT INTO memory_store.tombstones
SELECT * FROM jsonb_populate_record(NULL::memory_store.tombstones, $record || jsonb_build_object('container', $container))
ON CONFLICT DO NOTHING

-- name: event(container: &str, record: &Json) -> u64
INSERT INTO memory_store.events
SELECT * FROM jsonb_populate_record(NULL::memory_store.events, $record || jsonb_build_object('container', $container))
ON CONFLICT DO NOTHING

-- name: recall(container: &str, record: &Json) -> u64
INSERT INTO memory_store.recalls
SELECT * FROM jsonb_populate_record(NULL::memory_store.recalls, $record || jsonb_build_object('container', $container))
ON CONFLICT DO NOTHING
