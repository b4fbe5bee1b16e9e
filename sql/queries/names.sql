-- name: emerge
-- $2 to $7 have one element for each mention. A new name joins the one entity that is spelled the same, if there is one.
WITH said AS (
    SELECT x.*, m.created_at
    FROM unnest($2, $3, $4, $5, $6, $7) AS x (memory_id, id, key, name, entity_type, is_speaker)
    JOIN memory_store.memories m ON m.container = $1 AND m.id = x.memory_id AND m.derivation IS NULL
), first AS (
    SELECT DISTINCT ON (id) * FROM said ORDER BY id, entity_type = '', created_at
), added AS (
    INSERT INTO memory_store.names (container, id, entity_id, key, name, created_at, is_declared, joined_by, entity_type)
    SELECT $1, f.id, coalesce(twin.id, f.id), f.key, f.name, f.created_at, false,
           CASE WHEN twin.id IS NOT NULL THEN 'spelling' END, nullif(f.entity_type, '')
    FROM first f,
         LATERAL (SELECT CASE WHEN count(DISTINCT entity_id) = 1 THEN min(entity_id) END AS id
                  FROM memory_store.names WHERE container = $1 AND key = f.key) twin
    ON CONFLICT DO NOTHING
), typed AS (
    UPDATE memory_store.names n SET entity_type = f.entity_type FROM first f
    WHERE n.container = $1 AND n.id = f.id AND n.entity_type IS NULL AND f.entity_type <> ''
)
INSERT INTO memory_store.mentions (container, memory_id, name_id, is_speaker)
SELECT $1, memory_id, id, is_speaker = 1 FROM said
ON CONFLICT DO NOTHING

-- name: unmention
DELETE FROM memory_store.mentions WHERE container = $1 AND memory_id = $2 RETURNING name_id

-- name: drop_unused
DELETE FROM memory_store.names n
WHERE container = $1 AND id = ANY ($2) AND NOT is_declared
  AND NOT EXISTS (SELECT FROM memory_store.mentions x WHERE x.container = $1 AND x.name_id = n.id OFFSET 0)
RETURNING entity_id

-- name: undeclare
UPDATE memory_store.names SET is_declared = false, entity_type = NULL, properties = '{}'
WHERE container = $1 AND id = ANY ($2)

-- name: by_id
SELECT id, entity_id, key, name, is_declared FROM memory_store.names WHERE container = $1 AND id = $2

-- name: by_key
SELECT id, entity_id, key, name, is_declared FROM memory_store.names WHERE container = $1 AND key = $2
ORDER BY is_declared DESC, id = entity_id DESC, created_at, id

-- name: by_full_name
SELECT id, entity_id, key, name, is_declared, full_name FROM memory_store.names
WHERE container = $1 AND key = $2 AND full_name IS NOT NULL

-- name: of_entity
SELECT id, entity_id, key, name, is_declared FROM memory_store.names WHERE container = $1 AND entity_id = $2
ORDER BY id = entity_id DESC, is_declared DESC, length(name) DESC, id

-- name: declare
INSERT INTO memory_store.names AS n (
    container, id, entity_id, key, name, created_at, is_declared, joined_by, entity_type, properties)
VALUES ($1, $2, $3, $4, $5, $6, true, CASE WHEN $2 <> $3 THEN 'caller' END, $7, $8)
ON CONFLICT (container, id) DO UPDATE SET
    key = $4, name = $5, is_declared = true, entity_type = coalesce($7, n.entity_type), properties = n.properties || $8,
    full_name = CASE WHEN n.key = $4 THEN n.full_name END

-- name: hold
UPDATE memory_store.names SET is_declared = true WHERE container = $1 AND id = $2

-- name: join
-- Moves all the names of entity $3 to entity $2.
UPDATE memory_store.names
SET entity_id = $2, joined_by = CASE WHEN id = $2 THEN NULL WHEN $4 = 'caller' OR id = $3 THEN $4 ELSE joined_by END,
    full_name = NULL, rank = 0, community_id = NULL
WHERE container = $1 AND entity_id = $3

-- name: assign
UPDATE memory_store.names n
SET entity_id = x.entity_id, joined_by = CASE WHEN n.id <> x.entity_id THEN nullif(x.joined_by, '') END,
    full_name = NULL, rank = 0, community_id = NULL
FROM unnest($2, $3, $4) AS x (id, entity_id, joined_by)
WHERE n.container = $1 AND n.id = x.id

-- name: set_apart
UPDATE memory_store.names SET is_apart = true WHERE container = $1 AND id = ANY ($2)

-- name: set_full_name
UPDATE memory_store.names SET full_name = $3 WHERE container = $1 AND id = $2 AND full_name IS DISTINCT FROM $3

-- name: guessed
-- The names that maintenance joined to these entities, and those that follow them by their spelling.
SELECT DISTINCT ON (n.id) n.id, g.id AS own_entity
FROM memory_store.names g
JOIN memory_store.names n ON n.container = $1 AND n.key = g.key AND n.entity_id = g.entity_id
WHERE g.container = $1 AND g.entity_id = ANY ($2) AND g.joined_by = 'evolution'
  AND (n.id = g.id OR n.joined_by = 'spelling')

-- name: mentioned_in
SELECT DISTINCT n.entity_id
FROM memory_store.mentions x JOIN memory_store.names n ON n.container = $1 AND n.id = x.name_id
WHERE x.container = $1 AND x.memory_id = ANY ($2)

-- name: all
SELECT n.id, n.entity_id, n.key, n.name, n.full_name, n.entity_type, n.joined_by, n.is_declared, n.is_apart, n.rank,
       n.community_id, EXISTS (SELECT FROM memory_store.shown_names s WHERE s.container = $1 AND s.id = n.id OFFSET 0)
           AS is_shown
FROM memory_store.names n WHERE n.container = $1 ORDER BY n.created_at, n.key, n.id

-- name: declared
SELECT id, entity_id, name, concat_ws(' ', name, id, entity_type, properties::text) AS words
FROM memory_store.names WHERE container = $1 AND is_declared

-- name: export
SELECT to_jsonb(n) - '{container, rank, community_id, is_compared}'::text[] || '{"type": "name"}'
FROM memory_store.names n WHERE container = $1 ORDER BY id <> entity_id, id

-- name: import
-- A name that only memories gave comes back with those memories. A name already joined to another here stays so.
INSERT INTO memory_store.names AS n
SELECT r.* FROM jsonb_populate_record(
    NULL::memory_store.names, $2 || jsonb_build_object('container', $1, 'rank', 0, 'community_id', NULL, 'is_compared', false)) r
WHERE (r.is_declared OR EXISTS (SELECT FROM memory_store.names WHERE container = $1 AND id = r.id OFFSET 0))
  AND (r.id = r.entity_id OR EXISTS (
       SELECT FROM memory_store.names WHERE container = $1 AND id = r.entity_id AND entity_id = id OFFSET 0))
ON CONFLICT (container, id) DO UPDATE SET
    is_declared = n.is_declared OR excluded.is_declared, is_apart = n.is_apart OR excluded.is_apart,
    entity_type = coalesce(n.entity_type, excluded.entity_type), properties = excluded.properties || n.properties,
    full_name = coalesce(n.full_name, excluded.full_name)
WHERE (excluded.is_declared AND NOT n.is_declared) OR (excluded.is_apart AND NOT n.is_apart)
   OR (excluded.full_name IS NOT NULL AND n.full_name IS NULL) OR NOT n.properties @> excluded.properties

-- name: erase_all
WITH mentions AS (DELETE FROM memory_store.mentions WHERE container = $1),
     edges AS (DELETE FROM memory_store.edges WHERE container = $1),
     communities AS (DELETE FROM memory_store.communities WHERE container = $1),
     progress AS (DELETE FROM memory_store.progress WHERE container = $1),
     revisits AS (DELETE FROM memory_store.revisits WHERE container = $1),
     cues AS (DELETE FROM memory_store.cues WHERE container = $1),
     refusals AS (DELETE FROM memory_store.refusals WHERE container = $1)
DELETE FROM memory_store.names WHERE container = $1
