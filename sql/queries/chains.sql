-- name: candidates(container: &str, keys: &[i64]) -> Vec<StoredMemory>
-- Only the newest under each key, so that a common key cannot slow every write.
SELECT m.*
FROM memory_store.memories m
WHERE m.container = $container AND m.ord = ANY (ARRAY(
    SELECT found.ord
    FROM unnest($keys) AS sought (key),
         LATERAL (SELECT k.ord FROM memory_store.claim_keys k
                  WHERE k.container = $container AND k.key = sought.key
                  ORDER BY k.ord DESC LIMIT 32) AS found))

-- name: at_ords(container: &str, ords: &[u32]) -> Vec<StoredMemory>
SELECT * FROM memory_store.memories WHERE container = $container AND ord = ANY ($ords)

-- name: memories(container: &str, ids: &[Uuid]) -> Vec<StoredMemory>
SELECT * FROM memory_store.memories WHERE container = $container AND id = ANY ($ids)

-- name: roots(container: &str, ids: &[Uuid]) -> Vec<Uuid>
SELECT DISTINCT root_id FROM memory_store.memories WHERE container = $container AND id = ANY ($ids)

-- name: places(container: &str, roots: &[Uuid]) -> Vec<Place>
SELECT id, born, first_at, first_seq, replaced_by, root_id, parent_id, position
FROM memory_store.memories
WHERE container = $container AND root_id = ANY ($roots)

-- name: later(container: &str, root: Uuid, moment: Moment, most: i64) -> Vec<StoredMemory>
SELECT * FROM memory_store.memories
WHERE container = $container AND root_id = $root AND (first_at, first_seq) >= ($moment.at, $moment.seq)
ORDER BY first_at, first_seq LIMIT $most

-- name: landmarks(container: &str, root: Uuid, moment: Moment) -> Vec<StoredMemory>
-- The versions at the ends of a chain, and on either side of a moment.
(SELECT * FROM memory_store.memories WHERE container = $container AND root_id = $root ORDER BY first_at, first_seq LIMIT 1)
UNION ALL
(SELECT * FROM memory_store.memories WHERE container = $container AND root_id = $root
    AND (first_at, first_seq) < ($moment.at, $moment.seq)
 ORDER BY first_at DESC, first_seq DESC LIMIT 1)
UNION ALL
(SELECT * FROM memory_store.memories WHERE container = $container AND root_id = $root
    AND (first_at, first_seq) > ($moment.at, $moment.seq)
 ORDER BY first_at, first_seq LIMIT 1)
UNION ALL
(SELECT * FROM memory_store.memories WHERE container = $container AND root_id = $root
 ORDER BY first_at DESC, first_seq DESC LIMIT 1)

-- name: live_at(container: &str, root: Uuid, start: Moment, moment: Moment, said_after: Time) -> Vec<StoredMemory>
SELECT * FROM memory_store.memories
WHERE container = $container AND root_id = $root
  AND (first_at, first_seq) >= ($start.at, $start.seq) AND (first_at, first_seq) < ($moment.at, $moment.seq)
  AND (is_latest OR (replaced_at, replaced_seq) >= ($moment.at, $moment.seq) OR last_said_at > $said_after)

-- name: saying(container: &str, seq: i64) -> Option<Saying>
SELECT * FROM memory_store.sayings WHERE container = $container AND seq = $seq

-- name: sayings_of(container: &str, memories: &[Uuid]) -> Vec<Saying>
SELECT * FROM memory_store.sayings WHERE container = $container AND memory_id = ANY ($memories)

-- name: link(container: &str, detail: Uuid, base: Uuid, relation: &str)
INSERT INTO memory_store.links (container, memory_id, target_id, relation) VALUES ($container, $detail, $base, $relation)
ON CONFLICT DO NOTHING

-- name: memory(container: &str, id: Uuid) -> Option<StoredMemory>
SELECT * FROM memory_store.memories WHERE container = $container AND id = $id

-- name: head(container: &str, root: Uuid) -> Option<StoredMemory>
SELECT * FROM memory_store.memories WHERE container = $container AND root_id = $root AND is_latest
ORDER BY first_at DESC, first_seq DESC LIMIT 1

-- name: replaced_any(container: &str, root: Uuid, id: Uuid) -> bool
SELECT true FROM memory_store.memories WHERE container = $container AND root_id = $root AND replaced_by = $id LIMIT 1

-- name: current_with_content(container: &str, content: &str) -> Vec<StoredMemory>
SELECT * FROM memory_store.memories WHERE container = $container AND is_latest AND content = $content ORDER BY born

-- name: keep(container: &str, id: Uuid, through: i64)
UPDATE memory_store.memories SET kept_through = $through, is_sealed = false WHERE container = $container AND id = $id

-- name: history(container: &str, id: Uuid) -> Vec<CopiedRow>
SELECT v.* FROM memory.versions v
WHERE v.container = $container
  AND v.root_id = coalesce((SELECT root_id FROM memory_store.memories WHERE container = $container AND id = $id), $id)
ORDER BY v.version

-- name: carry_links(container: &str, old: Uuid, new: Uuid)
INSERT INTO memory_store.links (container, memory_id, target_id, relation)
SELECT container, $new, target_id, relation FROM memory_store.links
WHERE container = $container AND memory_id = $old AND relation = 'extends' AND target_id <> $new
UNION ALL
SELECT container, memory_id, $new, relation FROM memory_store.links
WHERE container = $container AND target_id = $old AND relation = 'extends' AND memory_id <> $new
ON CONFLICT DO NOTHING

-- name: backdate(container: &str, memories: &[Uuid], before: Time, horizon: Time) -> Vec<(Uuid, Time, i64)>
-- Sayings that arrived before `before`, with a date beyond the horizon, count from their arrival.
UPDATE memory_store.sayings SET as_of = to_timestamp(seq / 1e6)
WHERE container = $container AND least(as_of, said_at) > $horizon AND to_timestamp(seq / 1e6) <= $before
  AND memory_id = ANY (ARRAY(
      SELECT id FROM memory_store.memories WHERE container = $container AND id = ANY ($memories) AND last_said_at > $horizon))
RETURNING memory_id, as_of AS at, seq

-- name: last_ords(container: &str, most: i64) -> Vec<u32>
SELECT ord FROM memory_store.memories WHERE container = $container AND ord IS NOT NULL ORDER BY ord DESC LIMIT $most
