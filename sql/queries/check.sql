-- name: containers() -> Vec<String>
-- Across containers.
SELECT container FROM memory_store.containers
UNION SELECT DISTINCT container FROM memory_store.documents
UNION SELECT DISTINCT container FROM memory_store.memories
UNION SELECT DISTINCT container FROM memory_store.segments

-- name: places(container: &str) -> Vec<Place>
SELECT id, born, first_at, first_seq, replaced_by, root_id, parent_id, position
FROM memory_store.memories
WHERE container = $container
ORDER BY root_id

-- name: segments(container: &str) -> Vec<(u32, u32, Vec<u8>)>
SELECT first_ord, last_ord, data FROM memory_store.segments WHERE container = $container ORDER BY first_ord

-- name: items(container: &str) -> Vec<u32>
SELECT ord FROM memory_store.chunks WHERE container = $container
UNION ALL SELECT ord FROM memory_store.memories WHERE container = $container
UNION ALL SELECT ord FROM memory_store.edges WHERE container = $container AND ord IS NOT NULL

-- name: vectors(container: &str) -> Vec<u32>
SELECT DISTINCT ord FROM memory_store.vectors WHERE container = $container

-- name: rows(container: &str) -> Vec<(String, String)>
SELECT 'stored rows have a container' AS invariant, $container AS subject
WHERE NOT EXISTS (SELECT FROM memory_store.containers WHERE container = $container)
  AND EXISTS (SELECT FROM memory_store.segments WHERE container = $container)
UNION ALL
SELECT 'a chain has one head', root_id::text
FROM memory_store.memories WHERE container = $container
GROUP BY root_id
HAVING count(*) FILTER (WHERE is_latest) > 1
    -- Only erasing its head leaves a chain without one.
    OR NOT bool_or(is_latest OR (is_sealed AND replaced_by IS NULL))
UNION ALL
SELECT 'a version is either current or retired', id::text
FROM memory_store.memories
WHERE container = $container
  AND (num_nonnulls(replaced_at, replaced_seq, valid_until, superseded_at) <> CASE WHEN is_latest THEN 0 ELSE 4 END
       OR (is_latest AND replaced_by IS NOT NULL)
       OR valid_until < valid_from)
UNION ALL
SELECT 'a memory has a saying', m.id::text
FROM memory_store.memories m
WHERE m.container = $container
  AND NOT EXISTS (SELECT FROM memory_store.sayings s WHERE s.container = $container AND s.memory_id = m.id)
UNION ALL
SELECT 'a saying has its memory, document and words', s.seq::text
FROM memory_store.sayings s
WHERE s.container = $container
  AND (NOT EXISTS (SELECT FROM memory_store.memories m WHERE m.container = $container AND m.id = s.memory_id OFFSET 0)
       OR (s.document_id IS NOT NULL AND NOT EXISTS (
           SELECT FROM memory_store.documents d WHERE d.container = $container AND d.id = s.document_id OFFSET 0))
       OR (s.chunk_ord IS NOT NULL AND NOT EXISTS (
           SELECT FROM memory_store.chunks c
           WHERE c.container = $container AND c.ord = s.chunk_ord AND c.document_id = s.document_id
             AND s.span_start <= s.span_end AND s.span_end <= octet_length(c.content) OFFSET 0)))
UNION ALL
SELECT 'a chunk has its message', c.id::text
FROM memory_store.chunks c
WHERE c.container = $container AND NOT EXISTS (
    SELECT FROM memory_store.messages m WHERE m.container = $container AND m.document_id = c.document_id
    AND m.turn = c.turn)
UNION ALL
SELECT 'a message has its document', m.document_id::text
FROM memory_store.messages m
WHERE m.container = $container
  AND NOT EXISTS (SELECT FROM memory_store.documents d WHERE d.container = $container AND d.id = m.document_id)
UNION ALL
SELECT 'links, verdicts and past states have their memories', dangling.id::text
FROM (SELECT unnest(ARRAY[memory_id, target_id]) FROM memory_store.links WHERE container = $container
      UNION SELECT unnest(ARRAY[older, newer]) FROM memory_store.verdicts WHERE container = $container
      UNION SELECT memory_id FROM memory_store.past_states WHERE container = $container
      EXCEPT SELECT id FROM memory_store.memories WHERE container = $container) AS dangling (id)
UNION ALL
SELECT 'claim keys agree with memories', min(ord)::text
FROM (SELECT key, ord FROM memory_store.claim_keys WHERE container = $container
      UNION ALL SELECT unnest(claim_keys), ord FROM memory_store.memories WHERE container = $container) AS filed
GROUP BY key, ord
HAVING count(*) <> 2
