-- name: active
SELECT * FROM memory_store.models WHERE is_active

-- name: of_container
SELECT * FROM memory_store.models WHERE id = (SELECT model FROM memory_store.containers WHERE container = $1)

-- name: lock
LOCK memory_store.models IN SHARE ROW EXCLUSIVE MODE

-- name: deactivate
UPDATE memory_store.models SET is_active = false WHERE is_active

-- name: reactivate
UPDATE memory_store.models SET is_active = true WHERE (endpoint, name, dimensions) = ($1, $2, $3)

-- name: add
INSERT INTO memory_store.models (id, endpoint, name, dimensions, centre, is_active)
SELECT max(id) + 1, $1, $2, $3, $4, true FROM memory_store.models

-- name: in_use_at
-- Across containers.
SELECT name FROM memory_store.models
WHERE endpoint = $1 AND (is_active OR id IN (SELECT DISTINCT model FROM memory_store.containers))

-- name: containers
-- Across containers.
SELECT container, model FROM memory_store.containers

-- name: switch_container
UPDATE memory_store.containers SET model = $2 WHERE container = $1 AND model <> $2

-- name: unembedded
(SELECT ord, content AS text, false AS has_chunk FROM memory_store.chunks c
 WHERE container = $1 AND ord >= $3
   AND NOT EXISTS (SELECT FROM memory_store.vectors v WHERE v.container = $1 AND v.ord = c.ord AND v.model = $2 OFFSET 0)
 ORDER BY ord LIMIT $4)
UNION ALL
(SELECT ord, content, document_id IS NOT NULL FROM memory_store.memories m
 WHERE container = $1 AND ord >= $3
   AND NOT EXISTS (SELECT FROM memory_store.vectors v WHERE v.container = $1 AND v.ord = m.ord AND v.model = $2 OFFSET 0)
 ORDER BY ord LIMIT $4)
UNION ALL
(SELECT ord, content, false FROM memory_store.edges e
 WHERE container = $1 AND ord >= $3
   AND NOT EXISTS (SELECT FROM memory_store.vectors v WHERE v.container = $1 AND v.ord = e.ord AND v.model = $2 OFFSET 0)
 ORDER BY ord LIMIT $4)
ORDER BY ord LIMIT $4

-- name: embedded
SELECT ord FROM memory_store.vectors WHERE container = $1 AND model = $2 ORDER BY ord

-- name: vectors
SELECT ord, embedding FROM memory_store.vectors WHERE container = $1 AND ord = ANY ($2) AND model = $3

-- name: delete_other_vectors
DELETE FROM memory_store.vectors WHERE container = $1 AND model <> $2

-- name: first_awaited
SELECT min((payload ->> 'from')::integer) FROM memory_store.jobs
WHERE container = $1 AND kind || '' = 'embed' AND status <> 'done'

-- name: switching
-- Across containers.
SELECT count(*) FROM memory_store.containers WHERE model <> $1 AND EXISTS (SELECT FROM memory_store.models WHERE id > 0)
