-- name: unread(container: &str, document: Uuid, from: u32, most: i64) -> Vec<(Chunk, Author)>
SELECT c.*, m.role, m.speaker, m.time_zone
FROM memory_store.chunks c,
     LATERAL (SELECT * FROM memory_store.messages m
              WHERE m.container = $container AND m.document_id = $document AND m.turn = c.turn OFFSET 0) m
WHERE c.container = $container AND c.document_id = $document AND c.is_unread AND c.position >= $from
ORDER BY c.position
LIMIT $most

-- name: all_unread(container: &str) -> Vec<(Chunk, Author)>
SELECT c.*, m.role, m.speaker, m.time_zone
FROM memory_store.chunks c,
     LATERAL (SELECT * FROM memory_store.messages m
              WHERE m.container = $container AND m.document_id = c.document_id AND m.turn = c.turn OFFSET 0) m
WHERE c.container = $container AND c.is_unread

-- name: passage_before(container: &str, document: Uuid, turn: u32, position: u32) -> Option<(Chunk, Author)>
SELECT c.*, m.role, m.speaker, m.time_zone
FROM (SELECT * FROM memory_store.chunks
      WHERE container = $container AND document_id = $document AND (turn, position) < ($turn, $position)
      ORDER BY turn DESC, position DESC LIMIT 1) c
JOIN memory_store.messages m ON m.container = $container AND m.document_id = $document AND m.turn = c.turn

-- name: document_context(container: &str, document: Uuid) -> Option<String>
SELECT context FROM memory_store.documents WHERE container = $container AND id = $document

-- name: hidden_in(container: &str, ord: u32) -> Vec<Option<Span>>
SELECT s.chunk_ord, s.span_start, s.span_end
FROM memory_store.sayings s
JOIN memory_store.memories m ON m.container = $container AND m.id = s.memory_id
WHERE s.container = $container AND s.chunk_ord = $ord AND m.forget_cause = 'caller'

-- name: mark_read(container: &str, ord: u32)
UPDATE memory_store.chunks SET is_unread = false WHERE container = $container AND ord = $ord

-- name: standing_sayings(container: &str, document: Uuid) -> Vec<SayingInPassage>
SELECT s.*, c.content AS passage
FROM memory_store.sayings s
JOIN memory_store.chunks c ON c.container = $container AND c.ord = s.chunk_ord
WHERE s.container = $container AND s.document_id = $document
ORDER BY s.seq

-- name: chain_length(container: &str, root: Uuid) -> Option<i64>
SELECT count(*) FROM memory_store.memories WHERE container = $container AND root_id = $root

-- name: stated_from(container: &str, from: u32, most: u32) -> Vec<StoredMemory>
SELECT * FROM memory_store.memories
WHERE container = $container AND ord >= $from AND is_latest AND forget_cause IS NULL AND forget_after IS NULL
  AND derivation IS NULL
ORDER BY ord LIMIT $most

-- name: stated_before(container: &str, before: u32, most: u32) -> Vec<StoredMemory>
SELECT * FROM memory_store.memories
WHERE container = $container AND ord < $before AND is_latest AND forget_cause IS NULL AND forget_after IS NULL
  AND derivation IS NULL
ORDER BY ord DESC LIMIT $most

-- name: mergeable_entities(container: &str) -> Vec<MergeableEntity>
SELECT id, name, entity_type, is_declared, is_compared FROM memory_store.shown_names
WHERE container = $container AND id = entity_id AND NOT is_apart
ORDER BY is_compared DESC, created_at, id

-- name: mark_compared(container: &str, ids: &[String])
UPDATE memory_store.names SET is_compared = true WHERE container = $container AND id = ANY ($ids)

-- name: summary_basis(container: &str, community: Option<Uuid>) -> Option<Vec<String>>
SELECT edge_ids FROM memory_store.communities
WHERE container = $container AND id = $community AND EXISTS (SELECT FROM memory.communities
    WHERE container = $container AND id = $community)

-- name: set_summary(container: &str, community: Option<Uuid>, summary: &str, at: Time)
UPDATE memory_store.communities SET summary = $summary, updated_at = $at WHERE container = $container AND id = $community
