-- name: claim_container(container: &str, writer: i64) -> Option<Time>
-- Takes the writer's lock without counting as a write.
UPDATE memory_store.containers SET writer = $writer WHERE container = $container RETURNING updated_at

-- name: progress(container: &str) -> Option<Progress>
SELECT * FROM memory_store.progress WHERE container = $container

-- name: evolved_at(container: &str) -> Option<Time>
SELECT evolved_at FROM memory_store.progress WHERE container = $container

-- name: save_progress(container: &str, at: Time, progress: &Progress)
INSERT INTO memory_store.progress AS p (
    container, evolved_at, next_ord, settings, ranked_at, ranked_edges, graph_changes, next_boundary, next_fading)
VALUES ($container, $at, $progress.next_ord, $progress.settings, $progress.ranked_at, $progress.ranked_edges,
    $progress.graph_changes, $progress.next_boundary, $progress.next_fading)
ON CONFLICT (container) DO UPDATE SET
    evolved_at = $at, next_ord = $progress.next_ord, settings = $progress.settings, ranked_at = $progress.ranked_at,
        ranked_edges = $progress.ranked_edges, graph_changes = $progress.graph_changes,
    next_boundary = $progress.next_boundary, next_fading = $progress.next_fading, put_off_since = NULL

-- name: note_graph_changes(container: &str, changes: i64, fading: Option<Time>)
INSERT INTO memory_store.progress AS p (container, graph_changes, next_fading) VALUES ($container, $changes, $fading)
ON CONFLICT (container) DO UPDATE SET graph_changes = p.graph_changes + $changes, next_fading = least(p.next_fading,
    $fading)

-- name: put_off(container: &str, now: Time) -> Option<Time>
INSERT INTO memory_store.progress AS p (container, put_off_since) VALUES ($container, $now)
ON CONFLICT (container) DO UPDATE SET put_off_since = coalesce(p.put_off_since, $now)
RETURNING put_off_since

-- name: changed(container: &str, ids: &[Uuid], used_at: Option<Time>) -> Vec<(Uuid, bool, bool)>
-- Restoring a memory, or saying it again, counts as a use.
WITH renewed AS (
    UPDATE memory_store.memories SET used_at = greatest(used_at, $used_at)
    WHERE container = $container AND id = ANY ($ids) AND is_latest AND forget_cause IS NULL AND $used_at IS NOT NULL
), touched AS (
    SELECT id, merged_into, forget_cause FROM memory_store.memories WHERE container = $container AND id = ANY ($ids)
    UNION
    SELECT o.id, NULL, m.forget_cause FROM memory_store.memories o
    JOIN memory_store.memories m ON m.container = $container AND m.id = o.merged_into
    WHERE o.container = $container AND o.merged_into = ANY ($ids)
), queued AS (
    INSERT INTO memory_store.revisits SELECT DISTINCT $container, id FROM touched ON CONFLICT DO NOTHING
)
SELECT id, merged_into IS NOT NULL AS is_original, forget_cause IS NOT NULL AS is_forgotten FROM touched

-- name: drop_cues(container: &str, memory: Uuid)
WITH revisit AS (DELETE FROM memory_store.revisits WHERE container = $container AND memory_id = $memory)
DELETE FROM memory_store.cues WHERE container = $container AND memory_id = $memory

-- name: take_revisits(container: &str, most: u32) -> Vec<StoredMemory>
WITH taken AS (
    DELETE FROM memory_store.revisits WHERE container = $container AND memory_id = ANY (ARRAY(
        SELECT memory_id FROM memory_store.revisits WHERE container = $container LIMIT $most))
    RETURNING memory_id
)
SELECT m.* FROM taken JOIN memory_store.memories m ON m.container = $container AND m.id = taken.memory_id ORDER BY m.ord

-- name: unexamined(container: &str, from: u32, most: u32) -> Vec<StoredMemory>
SELECT * FROM memory_store.memories WHERE container = $container AND ord >= $from ORDER BY ord LIMIT $most

-- name: file_cues(container: &str, keys: &[i64], births: &[i64], memories: &[Uuid])
INSERT INTO memory_store.cues (container, key, born, memory_id) SELECT $container, * FROM unnest($keys, $births, $memories)
ON CONFLICT DO NOTHING

-- name: cued(container: &str, keys: &[i64], most: u32) -> Vec<(i64, Uuid)>
-- The newest memories under each key.
SELECT sought.key, found.memory_id
FROM unnest($keys) AS sought (key),
     LATERAL (SELECT c.memory_id FROM memory_store.cues c
              WHERE c.container = $container AND c.key = sought.key ORDER BY c.born DESC LIMIT $most) found

-- name: with_standing(container: &str, ids: &[Uuid]) -> Vec<Standing>
SELECT m.*, s.is_latest AND s.forget_after IS NULL AND coalesce(s.forget_cause, 'decayed') = 'decayed' AS is_evidence,
       s.is_latest AND s.forget_after IS NULL AND s.forget_cause IS NULL AS is_current
FROM memory_store.memories m JOIN memory_store.standings s ON s.container = $container AND s.id = m.id
WHERE m.container = $container AND m.id = ANY ($ids)

-- name: vector(container: &str, ord: u32) -> Option<(i16, Vec<f64>)>
SELECT model, embedding::real[]::float8[] AS embedding FROM memory_store.vectors WHERE container = $container AND ord = $ord
ORDER BY model DESC

-- name: about_entity(container: &str, entity: &str, most: u32) -> Vec<Mention>
SELECT m.*, n.name AS mentioned_as, n.key AS mentioned_key
FROM memory_store.names n,
     LATERAL (SELECT m.* FROM memory_store.mentions x
              JOIN memory_store.memories m ON m.container = $container AND m.id = x.memory_id
              WHERE x.container = $container AND x.name_id = n.id AND m.is_latest AND m.forget_cause IS NULL
                AND m.key IS NULL
              ORDER BY m.born DESC LIMIT $most) m
WHERE n.container = $container AND n.entity_id = $entity
ORDER BY m.first_at, m.first_seq

-- name: due_to_expire(container: &str, at: Time, most: u32) -> Vec<StoredMemory>
SELECT * FROM memory_store.memories
WHERE container = $container AND forget_after <= $at AND forget_cause IS NULL AND is_latest
ORDER BY forget_after LIMIT $most

-- name: next_expiry(container: &str) -> Option<Time>
SELECT forget_after FROM memory_store.memories
WHERE container = $container AND forget_after IS NOT NULL AND forget_cause IS NULL AND is_latest
ORDER BY forget_after LIMIT 1

-- name: fading_memories(container: &str) -> Vec<FadingMemory>
SELECT id, importance, is_static, (source_count + merged_sources)::bigint AS sources, uses, hub,
       coalesce(used_at, created_at) AS last_used, greatest(forget_after, event_until, event_at) AS kept_until
FROM memory_store.memories
WHERE container = $container AND is_latest AND forget_cause IS NULL 
  AND (importance = 'low' OR (kind = 'episode' AND weight = 0 AND importance = 'medium'))

-- name: fading_edges(container: &str) -> Vec<(String, Uuid, Vitals)>
SELECT id, hit_id, importance, false AS is_static, 1::bigint AS sources, used_at AS last_used, uses, hub
FROM memory_store.edges
WHERE container = $container AND ord IS NOT NULL AND importance = 'low' AND forgotten_at IS NULL

-- name: decay_edges(container: &str, ids: &[String], at: Time)
UPDATE memory_store.edges SET forgotten_at = $at WHERE container = $container AND id = ANY ($ids)

-- name: used_containers(after: &str) -> Option<String>
SELECT container FROM memory_store.uses WHERE container > $after ORDER BY container LIMIT 1

-- name: hold_quietly(container: &str) -> bool
SELECT true FROM memory_store.containers WHERE container = $container FOR NO KEY UPDATE SKIP LOCKED

-- name: exists(container: &str) -> bool
SELECT true FROM memory_store.containers WHERE container = $container

-- name: take_uses(container: &str, now: Time) -> Option<(Vec<Uuid>, Vec<i64>, Vec<Time>)>
WITH taken AS (DELETE FROM memory_store.uses WHERE container = $container RETURNING at, memory_ids)
SELECT array_agg(id) AS ids, array_agg(uses) AS uses, array_agg(at) AS times
FROM (SELECT id, count(*) AS uses, least(max(at), $now) AS at
      FROM taken, LATERAL (SELECT DISTINCT unnest(memory_ids)) AS one (id) GROUP BY id) used
HAVING count(*) > 0

-- name: fold_uses(container: &str, ids: &[Uuid], uses: &[i64], times: &[Time])
-- A use counts from the time of the last pass at the earliest, since a caller may have run that ahead of the clock.
WITH used AS MATERIALIZED (
    SELECT id, uses, greatest(at, (SELECT evolved_at FROM memory_store.progress WHERE container = $container)) AS at
    FROM (SELECT unnest($ids) AS id, unnest($uses) AS uses, unnest($times) AS at) taken
), edges AS (
    UPDATE memory_store.edges e SET uses = e.uses + u.uses, used_at = greatest(e.used_at, u.at)
    FROM used u WHERE e.container = $container AND e.hit_id = u.id
)
UPDATE memory_store.memories m SET uses = m.uses + u.uses, used_at = greatest(m.used_at, u.at)
FROM used u WHERE m.container = $container AND m.id = u.id

-- name: current_edges(container: &str) -> Vec<CurrentEdge>
SELECT id, source_id, target_id, weight, valid_from, valid_until, memory_id IS NOT NULL AS is_stated,
       kind = 'episode' IS TRUE AS is_episode, relation, left(coalesce(content, description), 200) AS text
FROM memory_store.dated_edges WHERE container = $container AND is_standing
ORDER BY id

-- name: save_ranks(container: &str, ids: &[String], ranks: &[f64], communities: &[Uuid])
UPDATE memory_store.names n SET rank = x.rank, community_id = nullif(x.community, '00000000-0000-0000-0000-000000000000')
FROM unnest($ids, $ranks, $communities) AS x (id, rank, community)
WHERE n.container = $container AND n.id = x.id

-- name: save_hubs(container: &str, entities: &[String], ranks: &[f64]) -> u64
WITH wanted AS MATERIALIZED (
    SELECT id, max(hub) AS hub
    FROM (SELECT s.bearer_id, h.rank
          FROM unnest($entities, $ranks) AS h (entity_id, rank)
          JOIN memory_store.names n ON n.container = $container AND n.entity_id = h.entity_id
          JOIN memory_store.mentions x ON x.container = $container AND x.name_id = n.id AND NOT x.is_speaker
          JOIN memory_store.standings s ON s.container = $container AND s.id = x.memory_id AND s.is_latest
          UNION ALL
          SELECT id, 0 FROM memory_store.memories WHERE container = $container AND hub > 0 AND is_latest) AS about (id, hub)
    GROUP BY id
)
UPDATE memory_store.memories m SET hub = w.hub FROM wanted w
WHERE m.container = $container AND m.id = w.id AND (abs(m.hub - w.hub) > 0.02 OR (w.hub = 0 AND m.hub > 0))

-- name: save_edge_hubs(container: &str, entities: &[String], ranks: &[f64]) -> u64
WITH near AS MATERIALIZED (
    SELECT n.id, h.rank FROM unnest($entities, $ranks) AS h (entity_id, rank)
    JOIN memory_store.names n ON n.container = $container AND n.entity_id = h.entity_id
), wanted AS MATERIALIZED (
    SELECT id, max(hub) AS hub
    FROM (SELECT e.id, near.rank FROM near JOIN memory_store.edges e ON e.container = $container AND e.source = near.id
          UNION ALL
          SELECT e.id, near.rank FROM near JOIN memory_store.edges e ON e.container = $container AND e.target = near.id
          UNION ALL
          SELECT id, 0 FROM memory_store.edges WHERE container = $container AND ord IS NOT NULL
          AND hub > 0) AS about (id, hub)
    GROUP BY id
)
UPDATE memory_store.edges e SET hub = w.hub FROM wanted w
WHERE e.container = $container AND e.id = w.id AND e.ord + 0 IS NOT NULL
  AND (abs(e.hub - w.hub) > 0.02 OR (w.hub = 0 AND e.hub > 0))

-- name: communities(container: &str) -> Vec<(Uuid, String, i64, Vec<String>)>
SELECT id, name, size, edge_ids FROM memory_store.communities WHERE container = $container

-- name: edge_texts(container: &str, ids: &[String]) -> Vec<String>
SELECT coalesce(e.content, e.description) FROM unnest($ids) WITH ORDINALITY AS x (id, position)
JOIN memory_store.dated_edges e ON e.container = $container AND e.id = x.id
ORDER BY x.position

-- name: save_community(container: &str, id: Uuid, at: Time, size: i64, name: &str, summary: &str, edges: &[String])
INSERT INTO memory_store.communities (container, id, updated_at, size, name, summary, edge_ids)
VALUES ($container, $id, $at, $size, $name, $summary, $edges)
ON CONFLICT (container, id) DO UPDATE SET updated_at = $at, size = $size, name = $name, summary = $summary,
    edge_ids = $edges

-- name: drop_communities(container: &str, ids: &[Uuid])
DELETE FROM memory_store.communities WHERE container = $container AND id = ANY ($ids)

-- name: events(container: &str, at: Time) -> Vec<CopiedRow>
SELECT * FROM memory.events WHERE container = $container AND at = $at ORDER BY id

-- name: tidy(container: &str, before: Time)
WITH events AS (DELETE FROM memory_store.events WHERE container = $container AND at < $before),
     recalls AS (DELETE FROM memory_store.recalls WHERE container = $container AND at < $before)
DELETE FROM memory_store.jobs
WHERE container = $container AND (finished_at < $before OR (status = 'done' AND kind || '' = 'tidy'))
  -- Only mem_retry can take up the text that these left unread or without a vector.
  AND NOT (status = 'failed' AND kind || '' IN ('extract', 'embed'))

-- name: oldest_log(container: &str) -> Option<Time>
SELECT least((SELECT at FROM memory_store.events WHERE container = $container ORDER BY at LIMIT 1),
             (SELECT at FROM memory_store.recalls WHERE container = $container ORDER BY at LIMIT 1),
             (SELECT min(finished_at) FROM memory_store.jobs
              WHERE container = $container AND kind || '' <> 'tidy'
                AND NOT (status = 'failed' AND kind || '' IN ('extract', 'embed'))))

-- name: waiting_to_tidy(prefix: &str, now: Time) -> Vec<String>
-- Across containers: those with the prefix $prefix.
SELECT DISTINCT container FROM memory_store.jobs
WHERE kind = 'tidy' AND run_at > $now AND status = 'queued' AND starts_with(container || '', $prefix)

-- name: hurry(container: &str, now: Time) -> u64
UPDATE memory_store.jobs SET run_at = $now WHERE container = $container AND kind || '' = 'tidy' AND run_at > $now
AND status = 'queued'
