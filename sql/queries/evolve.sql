-- name: claim_container
-- Takes the writer's lock without counting as a write.
UPDATE memory_store.containers SET writer = $2 WHERE container = $1 RETURNING updated_at

-- name: progress
SELECT * FROM memory_store.progress WHERE container = $1

-- name: save_progress
INSERT INTO memory_store.progress AS p (
    container, evolved_at, next_ord, settings, ranked_at, ranked_edges, graph_changes, next_boundary, next_fading)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
ON CONFLICT (container) DO UPDATE SET
    evolved_at = $2, next_ord = $3, settings = $4, ranked_at = $5, ranked_edges = $6, graph_changes = $7,
    next_boundary = $8, next_fading = $9, put_off_since = NULL

-- name: note_graph_changes
INSERT INTO memory_store.progress AS p (container, graph_changes, next_fading) VALUES ($1, $2, $3)
ON CONFLICT (container) DO UPDATE SET graph_changes = p.graph_changes + $2, next_fading = least(p.next_fading, $3)

-- name: put_off
INSERT INTO memory_store.progress AS p (container, put_off_since) VALUES ($1, $2)
ON CONFLICT (container) DO UPDATE SET put_off_since = coalesce(p.put_off_since, $2)
RETURNING put_off_since

-- name: changed
-- Restoring a memory, or saying it again, counts as a use.
WITH renewed AS (
    UPDATE memory_store.memories SET used_at = greatest(used_at, $3)
    WHERE container = $1 AND id = ANY ($2) AND is_latest AND forget_cause IS NULL AND $3 IS NOT NULL
), touched AS (
    SELECT id, merged_into, forget_cause FROM memory_store.memories WHERE container = $1 AND id = ANY ($2)
    UNION
    SELECT o.id, NULL, m.forget_cause FROM memory_store.memories o
    JOIN memory_store.memories m ON m.container = $1 AND m.id = o.merged_into
    WHERE o.container = $1 AND o.merged_into = ANY ($2)
), queued AS (
    INSERT INTO memory_store.revisits SELECT DISTINCT $1, id FROM touched ON CONFLICT DO NOTHING
)
SELECT id, merged_into IS NOT NULL AS is_original, forget_cause IS NOT NULL AS is_forgotten FROM touched

-- name: drop_cues
WITH revisit AS (DELETE FROM memory_store.revisits WHERE container = $1 AND memory_id = $2)
DELETE FROM memory_store.cues WHERE container = $1 AND memory_id = $2

-- name: take_revisits
WITH taken AS (
    DELETE FROM memory_store.revisits WHERE container = $1 AND memory_id = ANY (ARRAY(
        SELECT memory_id FROM memory_store.revisits WHERE container = $1 LIMIT $2))
    RETURNING memory_id
)
SELECT m.* FROM taken JOIN memory_store.memories m ON m.container = $1 AND m.id = taken.memory_id ORDER BY m.ord

-- name: unexamined
SELECT * FROM memory_store.memories WHERE container = $1 AND ord >= $2 ORDER BY ord LIMIT $3

-- name: file_cues
INSERT INTO memory_store.cues (container, key, born, memory_id) SELECT $1, * FROM unnest($2, $3, $4)
ON CONFLICT DO NOTHING

-- name: cued
-- The newest memories under each key.
SELECT sought.key, found.memory_id
FROM unnest($2) AS sought (key),
     LATERAL (SELECT c.memory_id FROM memory_store.cues c
              WHERE c.container = $1 AND c.key = sought.key ORDER BY c.born DESC LIMIT $3) found

-- name: with_standing
SELECT m.*, s.is_latest AND s.forget_after IS NULL AND coalesce(s.forget_cause, 'decayed') = 'decayed' AS is_evidence,
       s.is_latest AND s.forget_after IS NULL AND s.forget_cause IS NULL AS is_current
FROM memory_store.memories m JOIN memory_store.standings s ON s.container = $1 AND s.id = m.id
WHERE m.container = $1 AND m.id = ANY ($2)

-- name: vector
SELECT model, embedding::real[]::float8[] AS embedding FROM memory_store.vectors WHERE container = $1 AND ord = $2
ORDER BY model DESC

-- name: far_candidates
-- The current memories under these keys that are too far back for a write to look at.
SELECT m.* FROM memory_store.memories m
WHERE m.container = $1 AND m.is_latest AND m.derivation IS NULL AND m.ord = ANY (ARRAY(
    SELECT found.ord
    FROM unnest($2) AS sought (key),
         LATERAL (SELECT k.ord FROM memory_store.claim_keys k
                  WHERE k.container = $1 AND k.key = sought.key AND k.ord < $3
                  ORDER BY k.ord DESC OFFSET $4 LIMIT $5) AS found))

-- name: about_entity
SELECT m.*, n.name AS mentioned_as, n.key AS mentioned_key
FROM memory_store.names n,
     LATERAL (SELECT m.* FROM memory_store.mentions x
              JOIN memory_store.memories m ON m.container = $1 AND m.id = x.memory_id
              WHERE x.container = $1 AND x.name_id = n.id AND m.is_latest AND m.forget_cause IS NULL AND m.key IS NULL
              ORDER BY m.born DESC LIMIT $3) m
WHERE n.container = $1 AND n.entity_id = $2
ORDER BY m.first_at, m.first_seq

-- name: due_to_expire
SELECT * FROM memory_store.memories
WHERE container = $1 AND forget_after <= $2 AND forget_cause IS NULL AND is_latest ORDER BY forget_after LIMIT $3

-- name: next_expiry
SELECT forget_after FROM memory_store.memories
WHERE container = $1 AND forget_after IS NOT NULL AND forget_cause IS NULL AND is_latest ORDER BY forget_after LIMIT 1

-- name: fading_memories
SELECT id, importance, is_static, (source_count + merged_sources)::bigint AS sources, uses, hub,
       coalesce(used_at, created_at) AS last_used, greatest(forget_after, event_until, event_at) AS kept_until
FROM memory_store.memories
WHERE container = $1 AND is_latest AND forget_cause IS NULL AND (kind = 'episode' OR importance = 'low')

-- name: fading_edges
SELECT id, hit_id, importance, used_at, uses, hub FROM memory_store.edges
WHERE container = $1 AND ord IS NOT NULL AND importance = 'low' AND forgotten_at IS NULL

-- name: decay_edges
UPDATE memory_store.edges SET forgotten_at = $3 WHERE container = $1 AND id = ANY ($2)

-- name: used_containers
SELECT container FROM memory_store.uses WHERE container > $1 ORDER BY container LIMIT 1

-- name: hold_quietly
SELECT true FROM memory_store.containers WHERE container = $1 FOR NO KEY UPDATE SKIP LOCKED

-- name: exists
SELECT true FROM memory_store.containers WHERE container = $1

-- name: take_uses
WITH taken AS (DELETE FROM memory_store.uses WHERE container = $1 RETURNING at, memory_ids)
SELECT array_agg(id) AS ids, array_agg(uses) AS uses, array_agg(at) AS times
FROM (SELECT id, count(*) AS uses, least(max(at), $2) AS at
      FROM taken, LATERAL (SELECT DISTINCT unnest(memory_ids)) AS one (id) GROUP BY id) used
HAVING count(*) > 0

-- name: fold_uses
-- A use counts from the time of the last pass at the earliest, since a caller may have run that ahead of the clock.
WITH used AS MATERIALIZED (
    SELECT id, uses, greatest(at, (SELECT evolved_at FROM memory_store.progress WHERE container = $1)) AS at
    FROM (SELECT unnest($2) AS id, unnest($3) AS uses, unnest($4) AS at) taken
), edges AS (
    UPDATE memory_store.edges e SET uses = e.uses + u.uses, used_at = greatest(e.used_at, u.at)
    FROM used u WHERE e.container = $1 AND e.hit_id = u.id
)
UPDATE memory_store.memories m SET uses = m.uses + u.uses, used_at = greatest(m.used_at, u.at)
FROM used u WHERE m.container = $1 AND m.id = u.id

-- name: current_edges
SELECT id, source_id, target_id, weight, valid_from, valid_until, memory_id IS NOT NULL AS is_stated,
       kind = 'episode' IS TRUE AS is_episode, relation, left(coalesce(content, description), 200) AS text
FROM memory_store.dated_edges WHERE container = $1 AND is_standing
ORDER BY id

-- name: save_ranks
UPDATE memory_store.names n SET rank = x.rank, community_id = nullif(x.community, '00000000-0000-0000-0000-000000000000')
FROM unnest($2, $3, $4) AS x (id, rank, community)
WHERE n.container = $1 AND n.id = x.id

-- name: save_hubs
WITH wanted AS MATERIALIZED (
    SELECT id, max(hub) AS hub
    FROM (SELECT s.bearer_id, h.rank
          FROM unnest($2, $3) AS h (entity_id, rank)
          JOIN memory_store.names n ON n.container = $1 AND n.entity_id = h.entity_id
          JOIN memory_store.mentions x ON x.container = $1 AND x.name_id = n.id AND NOT x.is_speaker
          JOIN memory_store.standings s ON s.container = $1 AND s.id = x.memory_id AND s.is_latest
          UNION ALL
          SELECT id, 0 FROM memory_store.memories WHERE container = $1 AND hub > 0 AND is_latest) AS about (id, hub)
    GROUP BY id
)
UPDATE memory_store.memories m SET hub = w.hub FROM wanted w
WHERE m.container = $1 AND m.id = w.id AND (abs(m.hub - w.hub) > 0.02 OR (w.hub = 0 AND m.hub > 0))

-- name: save_edge_hubs
WITH near AS MATERIALIZED (
    SELECT n.id, h.rank FROM unnest($2, $3) AS h (entity_id, rank)
    JOIN memory_store.names n ON n.container = $1 AND n.entity_id = h.entity_id
), wanted AS MATERIALIZED (
    SELECT id, max(hub) AS hub
    FROM (SELECT e.id, near.rank FROM near JOIN memory_store.edges e ON e.container = $1 AND e.source = near.id
          UNION ALL
          SELECT e.id, near.rank FROM near JOIN memory_store.edges e ON e.container = $1 AND e.target = near.id
          UNION ALL
          SELECT id, 0 FROM memory_store.edges WHERE container = $1 AND ord IS NOT NULL AND hub > 0) AS about (id, hub)
    GROUP BY id
)
UPDATE memory_store.edges e SET hub = w.hub FROM wanted w
WHERE e.container = $1 AND e.id = w.id AND e.ord + 0 IS NOT NULL
  AND (abs(e.hub - w.hub) > 0.02 OR (w.hub = 0 AND e.hub > 0))

-- name: communities
SELECT id, name, size, edge_ids FROM memory_store.communities WHERE container = $1

-- name: edge_texts
SELECT coalesce(e.content, e.description) FROM unnest($2) WITH ORDINALITY AS x (id, position)
JOIN memory_store.dated_edges e ON e.container = $1 AND e.id = x.id
ORDER BY x.position

-- name: save_community
INSERT INTO memory_store.communities (container, id, updated_at, size, name, summary, edge_ids)
VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (container, id) DO UPDATE SET updated_at = $3, size = $4, name = $5, summary = $6, edge_ids = $7

-- name: drop_communities
DELETE FROM memory_store.communities WHERE container = $1 AND id = ANY ($2)

-- name: events
SELECT * FROM memory.events WHERE container = $1 AND at = $2 ORDER BY id

-- name: tidy
WITH events AS (DELETE FROM memory_store.events WHERE container = $1 AND at < $2),
     recalls AS (DELETE FROM memory_store.recalls WHERE container = $1 AND at < $2)
DELETE FROM memory_store.jobs
WHERE container = $1 AND (finished_at < $2 OR (status = 'done' AND kind || '' = 'tidy'))
  -- Only mem_retry can take up the text that these left unread or without a vector.
  AND NOT (status = 'failed' AND kind || '' IN ('extract', 'embed'))

-- name: oldest_log
SELECT least((SELECT at FROM memory_store.events WHERE container = $1 ORDER BY at LIMIT 1),
             (SELECT at FROM memory_store.recalls WHERE container = $1 ORDER BY at LIMIT 1),
             (SELECT min(finished_at) FROM memory_store.jobs
              WHERE container = $1 AND kind || '' <> 'tidy'
                AND NOT (status = 'failed' AND kind || '' IN ('extract', 'embed'))))

-- name: waiting_to_tidy
-- Across containers: those with the prefix $1.
SELECT DISTINCT container FROM memory_store.jobs
WHERE kind = 'tidy' AND run_at > $2 AND status = 'queued' AND starts_with(container || '', $1)

-- name: hurry
UPDATE memory_store.jobs SET run_at = $2 WHERE container = $1 AND kind || '' = 'tidy' AND run_at > $2 AND status = 'queued'
