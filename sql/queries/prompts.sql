-- name: profile(container: &str, staticness: &[u32], with_retired: bool, kind: Option<Kind>, most: i64, skipped: i64) -> Vec<Shown>
-- $staticness lists the values of is_static that are wanted, as 0 and 1. $with_retired lets in what is no longer the latest.
SELECT m.*, (SELECT d.custom_id FROM memory_store.documents d WHERE d.container = $container AND d.id = m.document_id)
FROM unnest(ARRAY(
         SELECT id FROM memory_store.memories
         WHERE container = $container AND is_static::integer = ANY ($staticness) AND (is_latest OR $with_retired)
           AND NOT is_inference
           AND kind = coalesce($kind, kind)
         ORDER BY importance = 'critical' DESC, last_said_at DESC, born DESC
         LIMIT $most OFFSET $skipped)) WITH ORDINALITY AS page (id, position),
     LATERAL (SELECT * FROM memory_store.memories m WHERE m.container = $container AND m.id = page.id OFFSET 0) m
ORDER BY page.position

-- name: section(container: &str, section: i32, with_retired: bool, most: i64, skipped: i64) -> Vec<Shown>
-- The expression is that of an index, which only a condition on weight opens.
SELECT m.*, (SELECT d.custom_id FROM memory_store.documents d WHERE d.container = $container AND d.id = m.document_id)
FROM (SELECT * FROM memory_store.memories
      WHERE container = $container AND weight >= 0 AND (is_latest OR $with_retired) AND NOT is_inference
        AND CASE WHEN kind = 'instruction' THEN 0 WHEN weight = 3 OR importance = 'critical' THEN 1
         WHEN is_static OR (weight = 2 AND kind = 'fact') THEN 2 WHEN weight > 0 AND stands_alone THEN 3 END = $section
      ORDER BY last_said_at DESC
      LIMIT $most OFFSET $skipped) m

-- name: speaker(container: &str, chunk: Uuid) -> Option<String>
SELECT coalesce(m.speaker, m.role)
FROM memory_store.chunks c,
     LATERAL (SELECT * FROM memory_store.messages m
              WHERE m.container = $container AND m.document_id = c.document_id AND m.turn = c.turn OFFSET 0) m
WHERE c.container = $container AND c.id = $chunk

-- name: passage(container: &str, id: Uuid) -> Option<LabelledChunk>
SELECT c.*, d.custom_id, d.source, d.metadata
FROM memory_store.chunks c,
     LATERAL (SELECT * FROM memory_store.documents d WHERE d.container = $container AND d.id = c.document_id OFFSET 0) d
WHERE c.container = $container AND c.id = $id
