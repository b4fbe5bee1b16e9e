-- name: last_ord(container: &str) -> Option<u32>
SELECT max(last_ord) FROM memory_store.segments WHERE container = $container

-- name: memories(container: &str, first: u32, end: u32, model: i16, user: Option<&str>) -> Vec<ScannedMemory>
-- A scan reads the ordinals from $first to before $end, so that it never holds a whole container.
SELECT m.ord, m.id, m.content, coalesce(m.speaker, CASE WHEN m.role = 'user' THEN $user END) AS speaker, m.forget_cause,
       (SELECT v.embedding FROM memory_store.vectors v WHERE v.container = $container AND v.ord = m.ord
           AND v.model = $model)
FROM memory_store.memories m
WHERE m.container = $container AND m.ord >= $first AND m.ord < $end
ORDER BY m.ord

-- name: chunks(container: &str, first: u32, end: u32, model: i16, user: Option<&str>) -> Vec<ScannedChunk>
SELECT c.*,
       (SELECT coalesce(m.speaker, CASE WHEN coalesce(m.role, 'user') = 'user' THEN $user END) AS speaker
        FROM memory_store.messages m
        WHERE m.container = $container AND m.document_id = c.document_id AND m.turn = c.turn),
       (SELECT v.embedding FROM memory_store.vectors v WHERE v.container = $container AND v.ord = c.ord
           AND v.model = $model)
FROM memory_store.chunks c
WHERE c.container = $container AND c.ord >= $first AND c.ord < $end
ORDER BY c.ord

-- name: said_in(container: &str, ord: u32) -> Vec<SaidSpan>
SELECT s.memory_id, s.chunk_ord, s.span_start, s.span_end, m.forget_cause
FROM memory_store.sayings s,
     LATERAL (SELECT * FROM memory_store.memories m WHERE m.container = $container AND m.id = s.memory_id OFFSET 0) m
WHERE s.container = $container AND s.chunk_ord = $ord

-- name: other_wordings(container: &str) -> Vec<(Uuid, String)>
SELECT s.memory_id, s.content
FROM memory_store.sayings s,
     LATERAL (SELECT * FROM memory_store.memories m WHERE m.container = $container AND m.id = s.memory_id OFFSET 0) m
WHERE s.container = $container AND s.content <> m.content

-- name: notes(container: &str) -> Vec<String>
-- What callers wrote beside the text. A metadata entry reads "key: value".
SELECT DISTINCT note
FROM (SELECT unnest(ARRAY[context, source]) FROM memory_store.documents WHERE container = $container
      UNION ALL
      SELECT key || ': ' || value FROM memory_store.documents, jsonb_each_text(metadata) WHERE container = $container
      UNION ALL
      SELECT unnest(ARRAY[speaker, opening, closing]) FROM memory_store.messages WHERE container = $container
      UNION ALL
      SELECT unnest(ARRAY[speaker, source, key, forget_reason]) FROM memory_store.sayings WHERE container = $container
      UNION ALL
      SELECT e.key || ': ' || e.value FROM memory_store.sayings, jsonb_each_text(metadata) e WHERE container = $container
      UNION ALL
      SELECT forget_reason FROM memory_store.memories WHERE container = $container
      UNION ALL
      SELECT reason FROM memory_store.events WHERE container = $container
      UNION ALL
      SELECT query FROM memory_store.recalls WHERE container = $container) AS notes (note)
WHERE note <> ''
ORDER BY note

-- name: clear_documents(container: &str, notes: &[String])
UPDATE memory_store.documents
SET context = CASE WHEN context <> ALL ($notes) THEN context END,
    source = CASE WHEN source <> ALL ($notes) THEN source END,
    metadata = metadata - ARRAY(SELECT key FROM jsonb_each_text(metadata) WHERE key || ': ' || value = ANY ($notes))
WHERE container = $container
  AND (ARRAY[context, source] && $notes OR EXISTS (SELECT FROM jsonb_each_text(metadata)
      WHERE key || ': ' || value = ANY ($notes)))

-- name: clear_messages(container: &str, notes: &[String])
UPDATE memory_store.messages
SET speaker = CASE WHEN speaker <> ALL ($notes) THEN speaker END,
    opening = CASE WHEN opening = ANY ($notes) THEN coalesce(role || ': ', '') ELSE opening END,
    closing = CASE WHEN closing = ANY ($notes) THEN E'\n' ELSE closing END
WHERE container = $container AND ARRAY[speaker, opening, closing] && $notes

-- name: clear_sayings(container: &str, notes: &[String])
-- A key becomes its digest, which still ties the versions that shared it.
UPDATE memory_store.sayings s
SET speaker = CASE WHEN speaker <> ALL ($notes) THEN speaker END,
    source = CASE WHEN source <> ALL ($notes) THEN source END,
    key = CASE WHEN key = ANY ($notes) THEN encode(sha256(convert_to(key, 'UTF8')), 'hex') ELSE key END,
    forget_reason = CASE WHEN forget_reason <> ALL ($notes) THEN forget_reason END,
    metadata = metadata - ARRAY(SELECT e.key FROM jsonb_each_text(metadata) e WHERE e.key || ': ' || e.value = ANY ($notes))
WHERE container = $container
  AND (ARRAY[speaker, source, key, forget_reason] && $notes
       OR EXISTS (SELECT FROM jsonb_each_text(metadata) e WHERE e.key || ': ' || e.value = ANY ($notes)))

-- name: clear_memories(container: &str, notes: &[String])
UPDATE memory_store.memories m
SET speaker = CASE WHEN speaker <> ALL ($notes) THEN speaker END,
    source = CASE WHEN source <> ALL ($notes) THEN source END,
    key = CASE WHEN key = ANY ($notes) THEN encode(sha256(convert_to(key, 'UTF8')), 'hex') ELSE key END,
    forget_reason = CASE WHEN forget_reason <> ALL ($notes) THEN forget_reason END,
    expiry_reason = CASE WHEN expiry_reason <> ALL ($notes) THEN expiry_reason END,
    metadata = metadata - ARRAY(SELECT e.key FROM jsonb_each_text(metadata) e WHERE e.key || ': ' || e.value = ANY ($notes))
WHERE container = $container
  AND (ARRAY[speaker, source, key, forget_reason, expiry_reason] && $notes
       OR EXISTS (SELECT FROM jsonb_each_text(metadata) e WHERE e.key || ': ' || e.value = ANY ($notes)))

-- name: clear_events(container: &str, notes: &[String])
UPDATE memory_store.events SET reason = NULL WHERE container = $container AND reason = ANY ($notes)

-- name: clear_recalls(container: &str, notes: &[String])
UPDATE memory_store.recalls SET query = NULL WHERE container = $container AND query = ANY ($notes)

-- name: edges(container: &str, first: u32, end: u32, model: i16) -> Vec<(Uuid, String, bool, StoredVector)>
SELECT e.hit_id, e.content, e.forget_batch IS NOT NULL AS is_forgotten,
       (SELECT v.embedding FROM memory_store.vectors v WHERE v.container = $container AND v.ord = e.ord
           AND v.model = $model)
FROM memory_store.edges e
WHERE e.container = $container AND e.ord >= $first AND e.ord < $end
ORDER BY e.ord
