-- name: any
SELECT true FROM memory_store.tombstones WHERE container = $1 LIMIT 1

-- name: in_scope
SELECT digest, length, hint FROM memory_store.tombstones WHERE container = $1 AND scope = $2

-- name: bury
INSERT INTO memory_store.tombstones (container, scope, digest, length, hint) SELECT $1, unnest($2), $3, $4, $5
ON CONFLICT DO NOTHING

-- name: carry
-- Across containers.
INSERT INTO memory_store.tombstones (container, scope, digest, length, hint)
SELECT $3, $2, digest, length, hint FROM memory_store.tombstones WHERE container = $1 AND scope = $2
ON CONFLICT DO NOTHING

-- name: copy
INSERT INTO memory_store.tombstones (container, scope, digest, length, hint)
SELECT $1, $3, digest, length, hint FROM memory_store.tombstones WHERE container = $1 AND scope = $2
ON CONFLICT DO NOTHING

-- name: withdrawn_words
SELECT document_id, said_at, withdrawn_words FROM memory_store.sayings
WHERE container = $1 AND seq = ANY ($2) AND withdrawn_words IS NOT NULL
