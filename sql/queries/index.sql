-- name: passage(container: &str, ord: u32) -> Option<(u32, u32)>
SELECT d.number, c.turn
FROM memory_store.chunks c
JOIN memory_store.documents d ON (d.container, d.id) = (c.container, c.document_id)
WHERE c.container = $container AND c.ord = $ord

-- name: insert_vector(container: &str, ord: u32, model: i16, vector: &[f32], tokens: &[u8])
INSERT INTO memory_store.vectors (container, ord, model, embedding, tokens)
VALUES ($container, $ord, $model, $vector, $tokens)

-- name: delete_vectors(container: &str, ords: &[u32])
DELETE FROM memory_store.vectors WHERE container = $container AND ord = ANY ($ords)

-- name: segments_from(container: &str, ord: u32) -> Vec<(u32, Vec<u8>)>
SELECT first_ord, data FROM memory_store.segments WHERE container = $container AND first_ord >= $ord ORDER BY first_ord

-- name: segment_holding(container: &str, ord: u32) -> Option<(u32, Vec<u8>)>
SELECT first_ord, data FROM memory_store.segments WHERE container = $container AND first_ord <= $ord
ORDER BY first_ord DESC LIMIT 1

-- name: insert_segment(container: &str, first: u32, last: u32, data: &[u8])
INSERT INTO memory_store.segments (container, first_ord, last_ord, data) VALUES ($container, $first, $last, $data)

-- name: rewrite_segment(container: &str, first: u32, data: &[u8])
UPDATE memory_store.segments SET data = $data WHERE container = $container AND first_ord = $first

-- name: delete_segments(container: &str, first: u32, end: u32)
DELETE FROM memory_store.segments WHERE container = $container AND first_ord >= $first AND first_ord < $end
