-- name: passage
SELECT d.number, c.turn
FROM memory_store.chunks c
JOIN memory_store.documents d ON (d.container, d.id) = (c.container, c.document_id)
WHERE c.container = $1 AND c.ord = $2

-- name: insert_vector
INSERT INTO memory_store.vectors (container, ord, model, embedding, tokens) VALUES ($1, $2, $3, $4, $5)

-- name: delete_vectors
DELETE FROM memory_store.vectors WHERE container = $1 AND ord = ANY ($2)

-- name: segments_from
SELECT first_ord, data FROM memory_store.segments WHERE container = $1 AND first_ord >= $2 ORDER BY first_ord

-- name: segment_holding
SELECT first_ord, data FROM memory_store.segments WHERE container = $1 AND first_ord <= $2
ORDER BY first_ord DESC LIMIT 1

-- name: insert_segment
INSERT INTO memory_store.segments (container, first_ord, last_ord, data) VALUES ($1, $2, $3, $4)

-- name: rewrite_segment
UPDATE memory_store.segments SET data = $3 WHERE container = $1 AND first_ord = $2

-- name: delete_segments
DELETE FROM memory_store.segments WHERE container = $1 AND first_ord >= $2 AND first_ord < $3
