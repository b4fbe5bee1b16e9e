-- name: distribute
SELECT memory_store.distribute($1)

-- name: take_step
-- Across containers: it is Citus that sends it on.
WITH writing AS (UPDATE memory_store.routes SET nothing = NULL WHERE container = $1)
SELECT * FROM memory_store.take_step($1, $2, $3)

-- name: changed_roles
SELECT DISTINCT named.role_name, r.rolname::text AS new_name
FROM (SELECT role, role_name FROM memory_store.grants UNION SELECT role, role_name FROM memory_store.api_keys) named
LEFT JOIN pg_roles r ON r.oid = named.role
WHERE r.rolname::text IS DISTINCT FROM named.role_name

-- name: rename_in_grants
UPDATE memory_store.grants SET role_name = $2 WHERE role_name = $1

-- name: rename_in_keys
UPDATE memory_store.api_keys SET role_name = $2 WHERE role_name = $1

-- name: drop_grants
DELETE FROM memory_store.grants WHERE role_name = $1

-- name: drop_keys
DELETE FROM memory_store.api_keys WHERE role_name = $1

-- name: work_on_workers
SELECT * FROM run_command_on_workers(format('CALL memory_store.work(%L, %L)', $1, $2)) WHERE NOT success

-- name: node_versions
SELECT * FROM run_command_on_workers($$SELECT extversion FROM pg_catalog.pg_extension WHERE extname = 'memory'$$)

-- name: is_managed
SELECT EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = $1)
