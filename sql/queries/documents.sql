-- name: by_id(container: &str, id: Uuid) -> Option<Document>
SELECT * FROM memory_store.documents WHERE container = $container AND id = $id

-- name: by_custom_id(container: &str, custom_id: &str) -> Option<Document>
SELECT * FROM memory_store.documents WHERE container = $container AND custom_id = $custom_id

-- name: last_number(container: &str) -> Option<u32>
SELECT number FROM memory_store.documents WHERE container = $container AND number IS NOT NULL ORDER BY number DESC LIMIT 1

-- name: upsert(container: &str, document: &Document, clock: Time)
INSERT INTO memory_store.documents (
    container, id, number, bytes, custom_id, said_at, source, importance, context, extract_facts, metadata,
    created_at, updated_at)
VALUES ($container, $document.id, $document.number, $document.bytes, $document.custom_id, $document.said_at,
    $document.source, $document.importance, $document.context, $document.extract_facts, $document.metadata, $clock, $clock)
ON CONFLICT (container, id) DO UPDATE SET
    bytes = $document.bytes, custom_id = $document.custom_id, said_at = $document.said_at, source = $document.source,
        importance = $document.importance, context = $document.context, extract_facts = $document.extract_facts,
    metadata = $document.metadata, updated_at = $clock

-- name: end(container: &str, document: Uuid) -> Option<(u32, u32)>
SELECT coalesce((SELECT turn + 1 FROM memory_store.messages WHERE container = $container AND document_id = $document
                 ORDER BY turn DESC LIMIT 1), 0) AS turn,
       coalesce((SELECT position + 1 FROM memory_store.chunks WHERE container = $container AND document_id = $document
                 ORDER BY turn DESC, position DESC LIMIT 1), 0) AS position

-- name: messages(container: &str, document: Uuid, first: u32, end: u32) -> Vec<Message>
SELECT m.*,
       (SELECT coalesce(string_agg(c.content, '' ORDER BY c.position), '')
        FROM memory_store.chunks c
        WHERE c.container = $container AND c.document_id = $document AND c.turn = m.turn) AS content
FROM memory_store.messages m
WHERE m.container = $container AND m.document_id = $document AND m.turn >= $first AND m.turn < $end
ORDER BY m.turn

-- name: message(container: &str, document: Uuid, turn: u32) -> Option<Author>
SELECT * FROM memory_store.messages WHERE container = $container AND document_id = $document AND turn = $turn

-- name: time_zones(container: &str, document: Uuid) -> Vec<(Time, String)>
SELECT said_at, time_zone FROM memory_store.messages
WHERE container = $container AND document_id = $document AND time_zone IS NOT NULL

-- name: speaker(container: &str, document: Uuid) -> Option<String>
SELECT speaker FROM memory_store.messages WHERE container = $container AND document_id = $document AND turn = 0
AND role IS NULL

-- name: last_text(container: &str, document: Uuid, most: i64) -> Vec<String>
-- From the end backwards, each message on a line of its own.
SELECT CASE WHEN turn = lag(turn) OVER backwards THEN content ELSE content || E'\n' END
FROM memory_store.chunks
WHERE container = $container AND document_id = $document
WINDOW backwards AS (ORDER BY turn DESC, position DESC)
ORDER BY turn DESC, position DESC
LIMIT $most

-- name: known_ids(container: &str, document: Uuid, ids: &[String]) -> Vec<(String, String)>
SELECT m.message_id,
       (SELECT coalesce(string_agg(c.content, '' ORDER BY c.position), '')
        FROM memory_store.chunks c
        WHERE c.container = $container AND c.document_id = $document AND c.turn = m.turn) AS content
FROM memory_store.messages m WHERE m.container = $container AND m.document_id = $document AND m.message_id = ANY ($ids)

-- name: is_passing_remark(container: &str, document: Uuid, turn: u32, before: Time, words: &str) -> bool
-- Whether the turn is these words, said before then, not forgotten, and the source of nothing but episodes still shown.
SELECT true FROM memory_store.chunks c
WHERE c.container = $container AND c.document_id = $document AND c.turn = $turn AND btrim(c.content, E' \t\r\n') = $words
  AND c.said_at <= $before AND c.forgotten IS NULL AND NOT c.is_unread AND NOT EXISTS (
      SELECT FROM memory_store.sayings s, LATERAL (
          SELECT * FROM memory_store.memories m WHERE m.container = $container AND m.id = s.memory_id OFFSET 0) m
      WHERE s.container = $container AND s.chunk_ord = c.ord
        AND (s.kind <> 'episode' OR NOT m.is_latest OR m.forget_cause = 'caller') OFFSET 0)

-- name: insert_message(container: &str, document: Uuid, turn: u32, said_at: Time, zone: Option<&str>, message: &Message)
INSERT INTO memory_store.messages (container, document_id, turn, said_at, message_id, role, speaker, opening, closing, time_zone)
VALUES ($container, $document, $turn, $said_at, $message.id, $message.role, $message.speaker, $message.opening,
    $message.closing, $zone)

-- name: delete_messages(container: &str, document: Uuid)
DELETE FROM memory_store.messages WHERE container = $container AND document_id = $document

-- name: frames(container: &str, document: Uuid) -> Vec<(u32, String, String)>
SELECT turn, opening, closing FROM memory_store.messages WHERE container = $container AND document_id = $document ORDER BY turn

-- name: chunk(container: &str, id: Uuid) -> Option<Chunk>
SELECT * FROM memory_store.chunks WHERE container = $container AND id = $id

-- name: chunk_at(container: &str, ord: u32) -> Option<Chunk>
SELECT * FROM memory_store.chunks WHERE container = $container AND ord = $ord

-- name: table_above(container: &str, document: Uuid, turn: u32, position: u32) -> Option<Chunk>
SELECT * FROM memory_store.chunks
WHERE container = $container AND document_id = $document AND turn = $turn AND position < $position
  AND (strpos(content, '</th>') > 0 OR content ~ '(?n)^[ :|-]*(-[ :]*[|]|[|][ :]*-)[ :|\r-]*$')
ORDER BY position DESC LIMIT 1

-- name: chunks(container: &str, document: Uuid) -> Vec<Chunk>
SELECT * FROM memory_store.chunks WHERE container = $container AND document_id = $document ORDER BY turn, position

-- name: message_parts(container: &str, document: Uuid, turn: u32) -> Vec<(u32, String)>
SELECT ord, content FROM memory_store.chunks WHERE container = $container AND document_id = $document AND turn = $turn
ORDER BY position

-- name: chunks_with_vectors(container: &str, document: Uuid, model: i16) -> Vec<EncodedChunk>
SELECT c.*, v.embedding, v.tokens
FROM memory_store.chunks c
LEFT JOIN memory_store.vectors v ON (v.container, v.ord, v.model) = (c.container, c.ord, $model)
WHERE c.container = $container AND c.document_id = $document
ORDER BY c.turn, c.position

-- name: insert_chunk(container: &str, chunk: &Chunk, forgotten: Option<Json>)
INSERT INTO memory_store.chunks (
    container, ord, id, document_id, turn, position, message_id, said_at, created_at, content, forgotten, is_unread, marks)
VALUES ($container, $chunk.ord, $chunk.id, $chunk.document, $chunk.turn, $chunk.position, $chunk.message_id,
    $chunk.said_at, $chunk.created_at, $chunk.content, $forgotten, $chunk.is_unread, $chunk.marks)

-- name: delete_chunks(container: &str, document: Uuid)
DELETE FROM memory_store.chunks WHERE container = $container AND document_id = $document

-- name: sayings(container: &str, document: Uuid) -> Vec<Saying>
SELECT * FROM memory_store.sayings WHERE container = $container AND document_id = $document ORDER BY seq

-- name: move_span(container: &str, seq: i64, chunk: u32, start: u32, end: u32)
UPDATE memory_store.sayings SET chunk_ord = $chunk, span_start = $start, span_end = $end
WHERE container = $container AND seq = $seq

-- name: relabel_sayings(container: &str, document: &Document) -> Vec<(Uuid, Time, i64)>
UPDATE memory_store.sayings SET source = $document.source, importance = $document.importance, metadata = $document.metadata
WHERE container = $container AND document_id = $document.id AND origin <> 'patched'
RETURNING memory_id, least(as_of, said_at) AS at, seq

-- name: withdraw_sayings(container: &str, seqs: &[i64], clock: Time)
UPDATE memory_store.sayings s
SET withdrawn_at = $clock, chunk_ord = NULL, span_start = NULL, span_end = NULL,
    withdrawn_words = (
        SELECT convert_from(substr(convert_to(c.content, 'UTF8'), s.span_start + 1, s.span_end - s.span_start), 'UTF8')
        FROM memory_store.chunks c WHERE c.container = $container AND c.ord = s.chunk_ord)
WHERE container = $container AND seq = ANY ($seqs)

-- name: set_withdrawn(container: &str, document: Uuid, at: Option<Time>) -> Vec<(Uuid, Time, i64)>
-- For the sayings that its present text makes, which keep their spans.
UPDATE memory_store.sayings SET withdrawn_at = $at
WHERE container = $container AND document_id = $document AND chunk_ord IS NOT NULL AND (withdrawn_at IS NULL) <> ($at IS NULL)
RETURNING memory_id, least(as_of, said_at) AS at, seq

-- name: revise_saying(container: &str, seq: i64, new: &Saying) -> u64
UPDATE memory_store.sayings
SET (content, said_at, as_of, valid_from, event_at, event_until, forget_after, kind, is_static, weight, stands_alone,
     announces_change)
  = ($new.content, $new.said_at, $new.as_of, $new.valid_from, $new.event_at, $new.event_until, $new.forget_after, $new.kind,
     $new.is_static, $new.weight, $new.stands_alone, $new.announces_change)
WHERE container = $container AND seq = $seq
  AND (content, said_at, as_of, valid_from, event_at, event_until, forget_after, kind, is_static, weight, stands_alone,
       announces_change) IS DISTINCT FROM
      ($new.content, $new.said_at, $new.as_of, $new.valid_from, $new.event_at, $new.event_until, $new.forget_after, $new.kind,
       $new.is_static, $new.weight, $new.stands_alone, $new.announces_change)

-- name: wholly_withdrawn(container: &str, ids: &[Uuid]) -> Vec<StoredMemory>
SELECT * FROM memory_store.memories m
WHERE m.container = $container AND m.id = ANY ($ids) AND NOT EXISTS (
    SELECT FROM memory_store.sayings s WHERE s.container = $container AND s.memory_id = m.id AND s.withdrawn_at IS NULL OFFSET 0)
