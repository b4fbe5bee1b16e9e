-- name: active() -> Option<ModelRow>
SELECT * FROM memory_store.models WHERE is_active

-- name: of_container(container: &str) -> Option<ModelRow>
SELECT * FROM memory_store.models WHERE id = (SELECT model FROM memory_store.containers WHERE container = $container)

-- name: lock()
LOCK memory_store.models IN SHARE ROW EXCLUSIVE MODE

-- name: deactivate()
UPDATE memory_store.models SET is_active = false WHERE is_active

-- name: reactivate(endpoint: &str, name: &str, dimensions: u32) -> u64
UPDATE memory_store.models SET is_active = true WHERE (endpoint, name, dimensions) = ($endpoint, $name, $dimensions)

-- name: add(endpoint: &str, name: &str, dimensions: u32, centre: &[f64])
INSERT INTO memory_store.models (id, endpoint, name, dimensions, centre, is_active)
SELECT coalesce(max(id), 0) + 1, $endpoint, $name, $dimensions, $centre, true FROM memory_store.models

-- name: in_use_at(endpoint: &str) -> Option<String>
-- Across containers.
SELECT name FROM memory_store.models
WHERE endpoint = $endpoint AND (is_active OR id IN (SELECT DISTINCT model FROM memory_store.containers))

-- name: containers() -> Vec<(String, i16)>
-- Across containers.
SELECT container, model FROM memory_store.containers

-- name: switch_container(container: &str, model: i16)
UPDATE memory_store.containers SET model = $model WHERE container = $container AND model <> $model

-- name: unembedded(container: &str, model: i16, from: u32, most: i64) -> Vec<Unembedded>
(SELECT ord, content AS text, false AS has_chunk FROM memory_store.chunks c
 WHERE container = $container AND ord >= $from
   AND NOT EXISTS (SELECT FROM memory_store.vectors v WHERE v.container = $container AND v.ord = c.ord
       AND v.model = $model OFFSET 0)
 ORDER BY ord LIMIT $most)
UNION ALL
(SELECT ord, content, document_id IS NOT NULL FROM memory_store.memories m
 WHERE container = $container AND ord >= $from
   AND NOT EXISTS (SELECT FROM memory_store.vectors v WHERE v.container = $container AND v.ord = m.ord
       AND v.model = $model OFFSET 0)
 ORDER BY ord LIMIT $most)
UNION ALL
(SELECT ord, content, false FROM memory_store.edges e
 WHERE container = $container AND ord >= $from
   AND NOT EXISTS (SELECT FROM memory_store.vectors v WHERE v.container = $container AND v.ord = e.ord
       AND v.model = $model OFFSET 0)
 ORDER BY ord LIMIT $most)
ORDER BY ord LIMIT $most

-- name: embedded(container: &str, model: i16) -> Vec<u32>
SELECT ord FROM memory_store.vectors WHERE container = $container AND model = $model ORDER BY ord

-- name: not_given(container: &str, model: i16, first: u32, last: u32) -> Vec<u32>
-- A vector that a caller gave has no token codes, and is of no extracted memory.
SELECT ord FROM memory_store.vectors v
WHERE container = $container AND ord BETWEEN $first AND $last AND model = $model
  AND (length(tokens) > 0 OR EXISTS (
      SELECT FROM memory_store.memories m WHERE m.container = $container AND m.ord = v.ord AND m.document_id IS NOT NULL OFFSET 0))

-- name: vectors(container: &str, ords: &[u32], model: i16) -> Vec<(u32, StoredVector)>
SELECT ord, embedding FROM memory_store.vectors WHERE container = $container AND ord = ANY ($ords) AND model = $model

-- name: delete_other_vectors(container: &str, model: i16)
DELETE FROM memory_store.vectors WHERE container = $container AND model <> $model

-- name: first_awaited(container: &str) -> Option<u32>
SELECT min((payload ->> 'from')::integer) FROM memory_store.jobs
WHERE container = $container AND kind || '' = 'embed' AND status <> 'done'

-- name: switching(model: i16) -> Option<i64>
-- Across containers.
SELECT count(*) FROM memory_store.containers WHERE model <> $model AND EXISTS (SELECT FROM memory_store.models WHERE id > 0)
