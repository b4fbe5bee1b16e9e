-- name: emerge(container: &str, memories: &[Uuid], ids: &[String], sources: &[String], relations: &[String], targets: &[String])
INSERT INTO memory_store.edges (container, id, source, target, relation_type, relation, memory_id, created_at)
SELECT $container, x.id, x.source, x.target, x.relation, x.relation, m.id, m.created_at
FROM unnest($memories, $ids, $sources, $relations, $targets) AS x (memory_id, id, source, relation, target)
JOIN memory_store.memories m ON m.container = $container AND m.id = x.memory_id AND m.derivation IS NULL
ON CONFLICT DO NOTHING

-- name: unstate(container: &str, memory: Uuid) -> Vec<String>
DELETE FROM memory_store.edges WHERE container = $container AND memory_id = $memory RETURNING id

-- name: remove(container: &str, ids: &[String]) -> Vec<(u32, Uuid)>
DELETE FROM memory_store.edges WHERE container = $container AND id = ANY ($ids) AND ord IS NOT NULL RETURNING ord, hit_id

-- name: by_hit_id(container: &str, hit_id: Uuid) -> Option<String>
SELECT id FROM memory_store.edges WHERE container = $container AND hit_id = $hit_id

-- name: forget(container: &str, hit_id: Uuid, at: Time, batch: Uuid) -> u64
UPDATE memory_store.edges SET forgotten_at = $at, forget_batch = $batch
WHERE container = $container AND hit_id = $hit_id AND forget_batch IS NULL

-- name: restore(container: &str, hit_or_batch: Uuid, used_at: Time) -> Vec<(String, Uuid)>
UPDATE memory_store.edges SET forgotten_at = NULL, forget_batch = NULL, used_at = greatest(used_at, $used_at)
WHERE container = $container AND forgotten_at IS NOT NULL AND id = ANY (ARRAY(
    SELECT id FROM memory_store.edges WHERE container = $container AND hit_id = $hit_or_batch
    UNION SELECT id FROM memory_store.edges WHERE container = $container AND forget_batch = $hit_or_batch))
RETURNING id, hit_id

-- name: drop_summaries(container: &str, edges: &[String])
DELETE FROM memory_store.communities WHERE container = $container AND edge_ids && $edges

-- name: stored(container: &str, id: &str) -> Option<(Option<u32>, Option<Uuid>, Option<String>)>
SELECT ord, hit_id, content FROM memory_store.edges WHERE container = $container AND id = $id

-- name: upsert(container: &str, edge: &LoadedEdge, at: Time)
INSERT INTO memory_store.edges (
    container, id, source, target, relation_type, relation, created_at, used_at, weight, priority, valid_from,
    valid_until, hit_id, ord, content, description, importance, properties, record)
VALUES ($container, $edge.id, $edge.source, $edge.target, $edge.relation_type, $edge.relation, $at, $at, $edge.weight,
    $edge.priority, $edge.valid_from, $edge.valid_until, $edge.hit_id, $edge.ord, $edge.content, $edge.description,
$edge.importance, $edge.properties, $edge.record)
ON CONFLICT (container, id) DO UPDATE SET
    source = $edge.source, target = $edge.target, relation_type = $edge.relation_type, relation = $edge.relation,
        used_at = $at, weight = $edge.weight, priority = $edge.priority,
    valid_from = $edge.valid_from, valid_until = $edge.valid_until, ord = $edge.ord, content = $edge.content,
        description = $edge.description, importance = $edge.importance,
    properties = $edge.properties, record = $edge.record, forgotten_at = NULL, forget_batch = NULL,
    ruled_from = NULL, ruled_until = NULL, superseded_by = NULL

-- name: end(container: &str, id: &str, at: Time)
UPDATE memory_store.edges SET valid_until = $at, record = record || jsonb_build_object('valid_until', $at)
WHERE container = $container AND id = $id

-- name: dated(container: &str, id: &str) -> Option<DatedEdge>
SELECT source_id, target_id, relation, given_from, hit_id
FROM memory_store.dated_edges WHERE container = $container AND id = $id AND NOT is_hidden

-- name: loaded_at(container: &str, name: &str) -> Vec<WordedEdge>
SELECT e.id, e.ord, e.content, e.description, e.relation_type, coalesce(e.valid_from, e.created_at) AS said_at,
       s.name AS source_name, t.name AS target_name
FROM memory_store.edges e
JOIN memory_store.names s ON s.container = $container AND s.id = e.source
JOIN memory_store.names t ON t.container = $container AND t.id = e.target
WHERE e.container = $container AND e.ord + 0 IS NOT NULL AND e.id = ANY (ARRAY(
    SELECT id FROM memory_store.edges WHERE container = $container AND source = $name
    UNION SELECT id FROM memory_store.edges WHERE container = $container AND target = $name))

-- name: reword(container: &str, id: &str, ord: u32, content: &str)
UPDATE memory_store.edges SET ord = $ord, content = $content WHERE container = $container AND id = $id

-- name: loaded(container: &str) -> Vec<SpelledEdge>
-- Its words are its own: not the names of the JSON's fields, nor a user_id that only names the container.
SELECT hit_id, source, target, content,
       concat_ws(' ', content, id, properties::text, record ->> 'source_id', record ->> 'target_id',
                 nullif(record ->> 'user_id', container), nullif(record ->> 'memory_id', 'default')) AS words
FROM memory_store.edges WHERE container = $container AND ord IS NOT NULL

-- name: valid(container: &str, relation: Option<&str>, at: Time) -> Vec<ValidEdge>
SELECT * FROM memory_store.dated_edges
WHERE container = $container AND relation = coalesce($relation, relation) AND NOT is_hidden
  AND coalesce(forget_after > $at, true)
  AND coalesce(valid_from <= $at, true) AND coalesce(least(valid_until, given_until) >= $at, true)
ORDER BY valid_from NULLS FIRST, created_at, id

-- name: valid_around(container: &str, relation: Option<&str>, at: Time, entities: &[String]) -> Vec<ValidEdge>
WITH near AS MATERIALIZED (SELECT id FROM memory_store.names WHERE container = $container AND entity_id = ANY ($entities))
SELECT * FROM memory_store.dated_edges
WHERE container = $container AND relation = coalesce($relation, relation) AND NOT is_hidden
  AND coalesce(forget_after > $at, true)
  AND coalesce(valid_from <= $at, true) AND coalesce(least(valid_until, given_until) >= $at, true)
  AND id = ANY (ARRAY(
      SELECT id FROM memory_store.edges WHERE container = $container AND source = ANY (ARRAY(SELECT id FROM near))
      UNION SELECT id FROM memory_store.edges WHERE container = $container AND target = ANY (ARRAY(SELECT id FROM near))))
ORDER BY valid_from NULLS FIRST, created_at, id

-- name: rivals(container: &str, relation: &str, entity: &str, is_source: bool) -> Vec<RivalEdge>
-- The edges of one relation that start ($is_source true) or end at one entity.
WITH near AS MATERIALIZED (SELECT id FROM memory_store.names WHERE container = $container AND entity_id = $entity)
SELECT id, hit_id, memory_id, source_id, target_id, relation, priority, importance, given_from, given_until, created_at,
       ruled_from, ruled_until, superseded_by, is_hidden
FROM memory_store.dated_edges
WHERE container = $container AND id = ANY (ARRAY(
    SELECT id FROM memory_store.edges
    WHERE $is_source AND container = $container AND source = ANY (ARRAY(SELECT id FROM near)) AND relation = $relation
    UNION ALL
    SELECT id FROM memory_store.edges
    WHERE NOT $is_source AND container = $container AND target = ANY (ARRAY(SELECT id FROM near)) AND relation = $relation))
ORDER BY created_at, ord, id

-- name: contested(container: &str) -> Vec<(String, String, String, bool)>
SELECT DISTINCT relation, source_id, target_id, superseded_by IS NOT NULL OR ruled_from IS NOT NULL AS is_ruled
FROM memory_store.dated_edges WHERE container = $container AND (ord IS NOT NULL OR superseded_by IS NOT NULL)

-- name: rule(container: &str, id: &str, from: Option<Time>, until: Option<Time>, by: Option<&str>)
UPDATE memory_store.edges SET ruled_from = $from, ruled_until = $until, superseded_by = $by
WHERE container = $container AND id = $id

-- name: searched(container: &str, ords: &[u32]) -> Vec<FoundEdge>
SELECT id, hit_id, ord, content, properties, importance, forgotten_at, created_at,
       false AS is_static, 1::bigint AS sources, used_at AS last_used, uses, hub,
       coalesce(ruled_from, valid_from) AS valid_from, least(ruled_until, valid_until) AS valid_until
FROM memory_store.edges WHERE container = $container AND ord = ANY ($ords)

-- name: ordinals(container: &str) -> Vec<u32>
SELECT ord FROM memory_store.edges WHERE container = $container AND ord IS NOT NULL

-- name: export(container: &str) -> Vec<Json>
-- The edges that memories state come back with those memories, but for an end that a caller gave them.
SELECT to_jsonb(e) - '{container, ord, hub}'::text[] || '{"type": "edge"}'
FROM memory_store.edges e
WHERE container = $container AND (ord IS NOT NULL OR valid_until IS NOT NULL OR superseded_by IS NOT NULL)
ORDER BY created_at, ord, id

-- name: import(container: &str, record: &Json, id: &str, ord: u32) -> Option<(String, Time, Importance)>
INSERT INTO memory_store.edges
SELECT r.* FROM jsonb_populate_record(NULL::memory_store.edges, $record || jsonb_build_object(
    'container', $container, 'id', $id, 'ord', $ord, 'memory_id', NULL, 'hub', 0)) r
WHERE num_nulls(r.hit_id, r.content, r.description, r.importance, r.properties, r.record, r.used_at) = 0
  AND (SELECT count(*) FROM memory_store.names WHERE container = $container AND id = ANY (ARRAY[r.source, r.target]))
      = CASE WHEN r.source = r.target THEN 1 ELSE 2 END
ON CONFLICT DO NOTHING
RETURNING content, coalesce(valid_from, created_at), importance

-- name: import_end(container: &str, record: &Json) -> u64
UPDATE memory_store.edges e
SET valid_until = r.valid_until, ruled_from = r.ruled_from, ruled_until = r.ruled_until, superseded_by = r.superseded_by
FROM jsonb_populate_record(NULL::memory_store.edges, $record) r
WHERE e.container = $container AND e.id = r.id AND e.memory_id = r.memory_id
  AND (e.valid_until, e.superseded_by) IS DISTINCT FROM (r.valid_until, r.superseded_by)

-- name: drop_all_summaries(container: &str)
DELETE FROM memory_store.communities WHERE container = $container

-- name: forget_winners(container: &str, winners: &[String])
UPDATE memory_store.edges SET ruled_from = NULL, ruled_until = NULL, superseded_by = NULL
WHERE container = $container AND superseded_by = ANY ($winners)
