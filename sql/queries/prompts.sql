-- name: profile
-- $2 lists the values of is_static that are wanted, as 0 and 1. $3 lets in what is no longer the latest.
SELECT m.*, (SELECT d.custom_id FROM memory_store.documents d WHERE d.container = $1 AND d.id = m.document_id)
FROM unnest(ARRAY(
         SELECT id FROM memory_store.memories
         WHERE container = $1 AND is_static::integer = ANY ($2) AND (is_latest OR $3) AND NOT is_inference
           AND kind = coalesce($4, kind)
         ORDER BY importance = 'critical' DESC, last_said_at DESC, born DESC
         LIMIT $5 OFFSET $6)) WITH ORDINALITY AS page (id, position),
     LATERAL (SELECT * FROM memory_store.memories m WHERE m.container = $1 AND m.id = page.id OFFSET 0) m
ORDER BY page.position

-- name: speaker
SELECT coalesce(m.speaker, m.role)
FROM memory_store.chunks c,
     LATERAL (SELECT * FROM memory_store.messages m
              WHERE m.container = $1 AND m.document_id = c.document_id AND m.turn = c.turn OFFSET 0) m
WHERE c.container = $1 AND c.id = $2

-- name: passage
SELECT c.*, d.metadata
FROM memory_store.chunks c,
     LATERAL (SELECT * FROM memory_store.documents d WHERE d.container = $1 AND d.id = c.document_id OFFSET 0) d
WHERE c.container = $1 AND c.id = $2
