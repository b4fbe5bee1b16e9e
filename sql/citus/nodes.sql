-- name: distribute
SELECT memory_store.distribute($1)

-- name: take_step
-- Across containers: it is Citus that sends it on.
WITH writing AS (UPDATE memory_store.routes SET nothing = NULL WHERE container = $1)
SELECT * FROM memory_store.take_step($1, $2, $3)

-- name: work_on_workers
SELECT * FROM run_command_on_workers(format('CALL memory_store.work(%L, %L)', $1, $2)) WHERE NOT success

-- name: node_versions
SELECT * FROM run_command_on_workers($$SELECT extversion FROM pg_catalog.pg_extension WHERE extname = 'memory'$$)

-- name: is_managed
SELECT EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = $1)

-- name: has_unsharded_table
-- As an upgrade leaves one. Each node would write to its own, and sharding it later would drop those rows.
SELECT EXISTS (
    SELECT FROM pg_class c JOIN pg_depend d ON (d.classid, d.objid, d.deptype) = ('pg_class'::regclass, c.oid, 'e')
    WHERE c.relnamespace = 'memory_store'::regnamespace AND c.relkind = 'r' AND c.relpersistence = 'p'
      AND EXISTS (SELECT FROM pg_attribute WHERE (attrelid, attname) = (c.oid, 'container'))
      AND NOT EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = c.oid))

-- name: is_stored
SELECT true FROM memory_store.containers WHERE container = $1
