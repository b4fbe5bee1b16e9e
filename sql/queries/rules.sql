-- name: next_stale(after: &str, rules: i64) -> Vec<String>
-- Across containers.
SELECT container FROM memory_store.containers WHERE (rules < $rules OR rules > $rules) AND container || '' > $after
ORDER BY container || '' LIMIT 256

-- name: adopt(container: &str, rules: i64) -> u64
UPDATE memory_store.containers SET rules = $rules WHERE container = $container AND rules <> $rules

-- name: is_stale(container: &str, rules: i64) -> bool
SELECT rules <> $rules OR EXISTS (
    SELECT FROM memory_store.jobs WHERE container = $container AND kind || '' = 'reindex' AND status <> 'done')
FROM memory_store.containers WHERE container = $container

-- name: segment_reaching(container: &str, ord: u32) -> Option<(u32, u32, Vec<u8>)>
SELECT first_ord, last_ord, data FROM memory_store.segments WHERE container = $container AND last_ord >= $ord
ORDER BY first_ord LIMIT 1

-- name: chunks(container: &str, first: u32, last: u32) -> Vec<Chunk>
SELECT * FROM memory_store.chunks WHERE container = $container AND ord BETWEEN $first AND $last ORDER BY ord

-- name: statements(container: &str, first: u32, last: u32) -> Vec<(u32, String)>
SELECT ord, content FROM memory_store.memories WHERE container = $container AND ord BETWEEN $first AND $last
UNION ALL
SELECT ord, content FROM memory_store.edges WHERE container = $container AND ord BETWEEN $first AND $last

-- name: rekey(container: &str, id: &str, key: &str)
UPDATE memory_store.names SET key = $key WHERE container = $container AND id = $id
