-- name: candidates
-- Only the newest under each key, so that a common key cannot slow every write.
SELECT m.*
FROM memory_store.memories m
WHERE m.container = $1 AND m.ord = ANY (ARRAY(
    SELECT found.ord
    FROM unnest($2) AS sought (key),
         LATERAL (SELECT k.ord FROM memory_store.claim_keys k
                  WHERE k.container = $1 AND k.key = sought.key
                  ORDER BY k.ord DESC LIMIT 32) AS found))

-- name: roots
SELECT DISTINCT root_id FROM memory_store.memories WHERE container = $1 AND id = ANY ($2)

-- name: places
SELECT id, born, first_at, first_seq, replaced_by, root_id, parent_id, position
FROM memory_store.memories
WHERE container = $1 AND root_id = ANY ($2)

-- name: live_since
SELECT * FROM memory_store.memories
WHERE container = $1 AND root_id = ANY ($2)
  AND (is_latest OR array_position($4, id) IS NOT NULL OR (replaced_at, replaced_seq) >= ($3, $5)
       OR last_said_at > $3 OR (last_said_at = $3 AND NOT $6))

-- name: landmarks
-- The versions at the ends of a chain, and on either side of a moment.
(SELECT * FROM memory_store.memories WHERE container = $1 AND root_id = $2 ORDER BY first_at, first_seq LIMIT 1)
UNION ALL
(SELECT * FROM memory_store.memories WHERE container = $1 AND root_id = $2 AND (first_at, first_seq) < ($3, $4)
 ORDER BY first_at DESC, first_seq DESC LIMIT 1)
UNION ALL
(SELECT * FROM memory_store.memories WHERE container = $1 AND root_id = $2 AND (first_at, first_seq) > ($3, $4)
 ORDER BY first_at, first_seq LIMIT 1)
UNION ALL
(SELECT * FROM memory_store.memories WHERE container = $1 AND root_id = $2
 ORDER BY first_at DESC, first_seq DESC LIMIT 1)

-- name: live_at
-- Of the versions first said from ($5, $6) until ($3, $4), those that still mattered then, and the losers among $7.
SELECT * FROM memory_store.memories
WHERE container = $1 AND root_id = $2 AND (first_at, first_seq) >= ($5, $6) AND (first_at, first_seq) < ($3, $4)
  AND (is_latest OR (replaced_at, replaced_seq) >= ($3, $4) OR last_said_at > $3
       OR (replaced_seq = first_seq AND array_position($7, id) IS NOT NULL))

-- name: saying
SELECT * FROM memory_store.sayings WHERE container = $1 AND seq = $2

-- name: sayings_of
SELECT * FROM memory_store.sayings WHERE container = $1 AND memory_id = ANY ($2)

-- name: link
INSERT INTO memory_store.links (container, memory_id, target_id, relation) VALUES ($1, $2, $3, $4)
ON CONFLICT DO NOTHING

-- name: memory
SELECT * FROM memory_store.memories WHERE container = $1 AND id = $2

-- name: head
SELECT * FROM memory_store.memories WHERE container = $1 AND root_id = $2 AND is_latest
ORDER BY first_at DESC, first_seq DESC LIMIT 1

-- name: replaced_any
SELECT true FROM memory_store.memories WHERE container = $1 AND root_id = $2 AND replaced_by = $3 LIMIT 1

-- name: current_with_content
SELECT * FROM memory_store.memories WHERE container = $1 AND is_latest AND content = $2 ORDER BY born

-- name: keep
UPDATE memory_store.memories SET kept_through = $3, is_sealed = false WHERE container = $1 AND id = $2

-- name: history
SELECT v.* FROM memory.versions v
WHERE v.container = $1
  AND v.root_id = coalesce((SELECT root_id FROM memory_store.memories WHERE container = $1 AND id = $2), $2)
ORDER BY v.version

-- name: carry_links
INSERT INTO memory_store.links (container, memory_id, target_id, relation)
SELECT container, $3, target_id, relation FROM memory_store.links
WHERE container = $1 AND memory_id = $2 AND relation = 'extends' AND target_id <> $3
UNION ALL
SELECT container, memory_id, $3, relation FROM memory_store.links
WHERE container = $1 AND target_id = $2 AND relation = 'extends' AND memory_id <> $3
ON CONFLICT DO NOTHING
