-- name: emerge(container: &str, said: &Mentions)
-- The arrays have one element for each mention. A new name joins the one entity that is spelled the same, if there is one.
WITH said AS (
    SELECT x.*, m.created_at
    FROM unnest($said.memories, $said.ids, $said.keys, $said.names, $said.types, $said.is_speaker) AS x (memory_id, id,
        key, name, entity_type, is_speaker)
    JOIN memory_store.memories m ON m.container = $container AND m.id = x.memory_id AND m.derivation IS NULL
), first AS (
    SELECT DISTINCT ON (id) * FROM said ORDER BY id, entity_type = '', created_at
), added AS (
    INSERT INTO memory_store.names (container, id, entity_id, key, name, created_at, is_declared, joined_by, entity_type)
    SELECT $container, f.id, coalesce(twin.id, f.id), f.key, f.name, f.created_at, false,
           CASE WHEN twin.id IS NOT NULL THEN 'spelling' END, nullif(f.entity_type, '')
    FROM first f,
         LATERAL (SELECT CASE WHEN count(DISTINCT entity_id) = 1 THEN min(entity_id) END AS id
                  FROM memory_store.names WHERE container = $container AND key = f.key) twin
    ON CONFLICT DO NOTHING
), typed AS (
    UPDATE memory_store.names n SET entity_type = f.entity_type FROM first f
    WHERE n.container = $container AND n.id = f.id AND n.entity_type IS NULL AND f.entity_type <> ''
)
INSERT INTO memory_store.mentions (container, memory_id, name_id, is_speaker)
SELECT $container, memory_id, id, is_speaker = 1 FROM said
ON CONFLICT DO NOTHING

-- name: unmention(container: &str, memory: Uuid) -> Vec<String>
DELETE FROM memory_store.mentions WHERE container = $container AND memory_id = $memory RETURNING name_id

-- name: drop_unused(container: &str, ids: &[String]) -> Vec<String>
DELETE FROM memory_store.names n
WHERE container = $container AND id = ANY ($ids) AND NOT is_declared
  AND NOT EXISTS (SELECT FROM memory_store.mentions x WHERE x.container = $container AND x.name_id = n.id OFFSET 0)
RETURNING entity_id

-- name: undeclare(container: &str, ids: &[String])
UPDATE memory_store.names SET is_declared = false, entity_type = NULL, properties = '{}'
WHERE container = $container AND id = ANY ($ids)

-- name: by_id(container: &str, id: &str) -> Option<Name>
SELECT id, entity_id, key, name, is_declared FROM memory_store.names WHERE container = $container AND id = $id

-- name: by_key(container: &str, key: &str) -> Vec<Name>
SELECT id, entity_id, key, name, is_declared FROM memory_store.names WHERE container = $container AND key = $key
ORDER BY is_declared DESC, id = entity_id DESC, created_at, id

-- name: by_full_name(container: &str, key: &str) -> Vec<TitledName>
SELECT id, entity_id, key, name, is_declared, full_name FROM memory_store.names
WHERE container = $container AND key = $key AND full_name IS NOT NULL

-- name: of_entity(container: &str, entity: &str) -> Vec<Name>
SELECT id, entity_id, key, name, is_declared FROM memory_store.names WHERE container = $container AND entity_id = $entity
ORDER BY id = entity_id DESC, is_declared DESC, length(name) DESC, id

-- name: declare(container: &str, id: &str, entity: &str, key: &str, name: &str, at: Time, entity_type: Option<&str>, properties: &Json)
INSERT INTO memory_store.names AS n (
    container, id, entity_id, key, name, created_at, is_declared, joined_by, entity_type, properties)
VALUES ($container, $id, $entity, $key, $name, $at, true, CASE WHEN $id <> $entity THEN 'caller' END, $entity_type,
    $properties)
ON CONFLICT (container, id) DO UPDATE SET
    key = $key, name = $name, is_declared = true, entity_type = coalesce($entity_type, n.entity_type),
        properties = n.properties || $properties,
    full_name = CASE WHEN n.key = $key THEN n.full_name END

-- name: hold(container: &str, id: &str)
UPDATE memory_store.names SET is_declared = true WHERE container = $container AND id = $id

-- name: join(container: &str, keep: &str, other: &str, joined_by: Option<&str>) -> u64
-- Moves all the names of entity $other to entity $keep.
UPDATE memory_store.names
SET entity_id = $keep,
    joined_by = CASE WHEN id = $keep THEN NULL WHEN $joined_by = 'caller' OR id = $other THEN $joined_by ELSE joined_by END,
    full_name = NULL, rank = 0, community_id = NULL
WHERE container = $container AND entity_id = $other

-- name: assign(container: &str, ids: &[String], entities: &[String], reasons: &[String])
UPDATE memory_store.names n
SET entity_id = x.entity_id, joined_by = CASE WHEN n.id <> x.entity_id THEN nullif(x.joined_by, '') END,
    full_name = NULL, rank = 0, community_id = NULL
FROM unnest($ids, $entities, $reasons) AS x (id, entity_id, joined_by)
WHERE n.container = $container AND n.id = x.id

-- name: set_apart(container: &str, ids: &[String])
UPDATE memory_store.names SET is_apart = true WHERE container = $container AND id = ANY ($ids)

-- name: set_full_name(container: &str, id: &str, full_name: Option<&str>) -> u64
UPDATE memory_store.names SET full_name = $full_name WHERE container = $container AND id = $id
AND full_name IS DISTINCT FROM $full_name

-- name: guessed(container: &str, entities: &[String]) -> Vec<(String, String)>
-- The names that maintenance joined to these entities, and those that follow them by their spelling.
SELECT DISTINCT ON (n.id) n.id, g.id AS own_entity
FROM memory_store.names g
JOIN memory_store.names n ON n.container = $container AND n.key = g.key AND n.entity_id = g.entity_id
WHERE g.container = $container AND g.entity_id = ANY ($entities) AND g.joined_by = 'evolution'
  AND (n.id = g.id OR n.joined_by = 'spelling')

-- name: mentioned_in(container: &str, memories: &[Uuid]) -> Vec<String>
SELECT DISTINCT n.entity_id
FROM memory_store.mentions x JOIN memory_store.names n ON n.container = $container AND n.id = x.name_id
WHERE x.container = $container AND x.memory_id = ANY ($memories)

-- name: all(container: &str) -> Vec<SurveyedName>
SELECT n.id, n.entity_id, n.key, n.name, n.full_name, n.entity_type, n.joined_by, n.is_declared, n.is_apart, n.rank,
       n.community_id, EXISTS (SELECT FROM memory_store.shown_names s WHERE s.container = $container
           AND s.id = n.id OFFSET 0)
           AS is_shown
FROM memory_store.names n WHERE n.container = $container ORDER BY n.created_at, n.key, n.id

-- name: declared(container: &str) -> Vec<(String, String, String, String)>
SELECT id, entity_id, name, concat_ws(' ', name, id, entity_type, properties::text) AS words
FROM memory_store.names WHERE container = $container AND is_declared

-- name: export(container: &str) -> Vec<Json>
SELECT to_jsonb(n) - '{container, rank, community_id, is_compared}'::text[] || '{"type": "name"}'
FROM memory_store.names n WHERE container = $container ORDER BY id <> entity_id, id

-- name: import(container: &str, record: &Json, key: &str) -> u64
-- A name that only memories gave comes back with those memories. A name already joined to another here stays so.
INSERT INTO memory_store.names AS n
SELECT r.* FROM jsonb_populate_record(
    NULL::memory_store.names, $record || jsonb_build_object('container', $container, 'rank', 0, 'community_id', NULL,
        'is_compared', false, 'key', $key)) r
WHERE (r.is_declared OR EXISTS (SELECT FROM memory_store.names WHERE container = $container AND id = r.id OFFSET 0))
  AND (r.id = r.entity_id OR EXISTS (
       SELECT FROM memory_store.names WHERE container = $container AND id = r.entity_id AND entity_id = id OFFSET 0))
ON CONFLICT (container, id) DO UPDATE SET
    is_declared = n.is_declared OR excluded.is_declared, is_apart = n.is_apart OR excluded.is_apart,
    entity_type = coalesce(n.entity_type, excluded.entity_type), properties = excluded.properties || n.properties,
    full_name = coalesce(n.full_name, excluded.full_name)
WHERE (excluded.is_declared AND NOT n.is_declared) OR (excluded.is_apart AND NOT n.is_apart)
   OR (excluded.full_name IS NOT NULL AND n.full_name IS NULL) OR NOT n.properties @> excluded.properties
