-- name: last_ord
SELECT max(last_ord) FROM memory_store.segments WHERE container = $1

-- name: memories
-- A scan reads the ordinals from $2 to before $3, so that it never holds a whole container.
SELECT m.ord, m.id, m.content, m.speaker, m.forget_cause,
       (SELECT v.embedding FROM memory_store.vectors v WHERE v.container = $1 AND v.ord = m.ord AND v.model = $4)
FROM memory_store.memories m
WHERE m.container = $1 AND m.ord >= $2 AND m.ord < $3
ORDER BY m.ord

-- name: chunks
SELECT c.*,
       (SELECT m.speaker FROM memory_store.messages m
        WHERE m.container = $1 AND m.document_id = c.document_id AND m.turn = c.turn),
       (SELECT v.embedding FROM memory_store.vectors v WHERE v.container = $1 AND v.ord = c.ord AND v.model = $4)
FROM memory_store.chunks c
WHERE c.container = $1 AND c.ord >= $2 AND c.ord < $3
ORDER BY c.ord

-- name: said_in
SELECT s.memory_id, s.chunk_ord, s.span_start, s.span_end, m.forget_cause
FROM memory_store.sayings s,
     LATERAL (SELECT * FROM memory_store.memories m WHERE m.container = $1 AND m.id = s.memory_id OFFSET 0) m
WHERE s.container = $1 AND s.chunk_ord = $2

-- name: other_wordings
SELECT s.memory_id, s.content
FROM memory_store.sayings s,
     LATERAL (SELECT * FROM memory_store.memories m WHERE m.container = $1 AND m.id = s.memory_id OFFSET 0) m
WHERE s.container = $1 AND s.content <> m.content

-- name: notes
-- What callers wrote beside the text. A metadata entry reads "key: value".
SELECT DISTINCT note
FROM (SELECT unnest(ARRAY[context, source]) FROM memory_store.documents WHERE container = $1
      UNION ALL
      SELECT key || ': ' || value FROM memory_store.documents, jsonb_each_text(metadata) WHERE container = $1
      UNION ALL
      SELECT unnest(ARRAY[speaker, opening, closing]) FROM memory_store.messages WHERE container = $1
      UNION ALL
      SELECT unnest(ARRAY[speaker, source, key, forget_reason]) FROM memory_store.sayings WHERE container = $1
      UNION ALL
      SELECT e.key || ': ' || e.value FROM memory_store.sayings, jsonb_each_text(metadata) e WHERE container = $1
      UNION ALL
      SELECT forget_reason FROM memory_store.memories WHERE container = $1
      UNION ALL
      SELECT reason FROM memory_store.events WHERE container = $1
      UNION ALL
      SELECT query FROM memory_store.recalls WHERE container = $1) AS notes (note)
WHERE note <> ''
ORDER BY note

-- name: clear_documents
UPDATE memory_store.documents
SET context = CASE WHEN context <> ALL ($2) THEN context END,
    source = CASE WHEN source <> ALL ($2) THEN source END,
    metadata = metadata - ARRAY(SELECT key FROM jsonb_each_text(metadata) WHERE key || ': ' || value = ANY ($2))
WHERE container = $1
  AND (ARRAY[context, source] && $2 OR EXISTS (SELECT FROM jsonb_each_text(metadata) WHERE key || ': ' || value = ANY ($2)))

-- name: clear_messages
UPDATE memory_store.messages
SET speaker = CASE WHEN speaker <> ALL ($2) THEN speaker END,
    opening = CASE WHEN opening = ANY ($2) THEN coalesce(role || ': ', '') ELSE opening END,
    closing = CASE WHEN closing = ANY ($2) THEN E'\n' ELSE closing END
WHERE container = $1 AND ARRAY[speaker, opening, closing] && $2

-- name: clear_sayings
-- A key becomes its digest, which still ties the versions that shared it.
UPDATE memory_store.sayings s
SET speaker = CASE WHEN speaker <> ALL ($2) THEN speaker END,
    source = CASE WHEN source <> ALL ($2) THEN source END,
    key = CASE WHEN key = ANY ($2) THEN encode(sha256(convert_to(key, 'UTF8')), 'hex') ELSE key END,
    forget_reason = CASE WHEN forget_reason <> ALL ($2) THEN forget_reason END,
    metadata = metadata - ARRAY(SELECT e.key FROM jsonb_each_text(metadata) e WHERE e.key || ': ' || e.value = ANY ($2))
WHERE container = $1
  AND (ARRAY[speaker, source, key, forget_reason] && $2
       OR EXISTS (SELECT FROM jsonb_each_text(metadata) e WHERE e.key || ': ' || e.value = ANY ($2)))

-- name: clear_memories
UPDATE memory_store.memories m
SET speaker = CASE WHEN speaker <> ALL ($2) THEN speaker END,
    source = CASE WHEN source <> ALL ($2) THEN source END,
    key = CASE WHEN key = ANY ($2) THEN encode(sha256(convert_to(key, 'UTF8')), 'hex') ELSE key END,
    forget_reason = CASE WHEN forget_reason <> ALL ($2) THEN forget_reason END,
    expiry_reason = CASE WHEN expiry_reason <> ALL ($2) THEN expiry_reason END,
    metadata = metadata - ARRAY(SELECT e.key FROM jsonb_each_text(metadata) e WHERE e.key || ': ' || e.value = ANY ($2))
WHERE container = $1
  AND (ARRAY[speaker, source, key, forget_reason, expiry_reason] && $2
       OR EXISTS (SELECT FROM jsonb_each_text(metadata) e WHERE e.key || ': ' || e.value = ANY ($2)))

-- name: clear_events
UPDATE memory_store.events SET reason = NULL WHERE container = $1 AND reason = ANY ($2)

-- name: clear_recalls
UPDATE memory_store.recalls SET query = NULL WHERE container = $1 AND query = ANY ($2)

-- name: edges
SELECT e.hit_id, e.content, e.forget_batch IS NOT NULL AS is_forgotten,
       (SELECT v.embedding FROM memory_store.vectors v WHERE v.container = $1 AND v.ord = e.ord AND v.model = $4)
FROM memory_store.edges e
WHERE e.container = $1 AND e.ord >= $2 AND e.ord < $3
ORDER BY e.ord
