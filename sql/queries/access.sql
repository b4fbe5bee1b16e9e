-- name: grants_and_settings
-- $2 lists the patterns that cover the container.
SELECT pattern, access, NULL::jsonb AS settings
FROM memory_store.grants
WHERE pattern = ANY ($2) AND pg_has_role($3, CASE WHEN $4 THEN memory_store.grantee(role, role_name) ELSE role END, 'USAGE')
UNION ALL
SELECT pattern, NULL, settings FROM memory_store.settings WHERE pattern = ANY ($2)
UNION ALL
SELECT container, NULL, settings FROM memory_store.own_settings WHERE container = $1
UNION ALL
SELECT '', NULL, '{"has_remote_models": true}' FROM memory_store.models WHERE id = 1

-- name: grants_and_shared_settings
-- The same for a prefix, or for a container that is on another node.
SELECT pattern, access, NULL::jsonb AS settings
FROM memory_store.grants
WHERE pattern = ANY ($1) AND pg_has_role($2, memory_store.grantee(role, role_name), 'USAGE')
UNION ALL
SELECT pattern, NULL, settings FROM memory_store.settings WHERE pattern = ANY ($1)
UNION ALL
SELECT '', NULL, '{"has_remote_models": true}' FROM memory_store.models WHERE id = 1

-- name: patterns_of_role
SELECT pattern FROM memory_store.grants WHERE pg_has_role($1, memory_store.grantee(role, role_name), 'USAGE')

-- name: writable_patterns
SELECT pattern FROM memory_store.grants
WHERE access <> 'read' AND pg_has_role($1, memory_store.grantee(role, role_name), 'USAGE')

-- name: grant
INSERT INTO memory_store.grants (pattern, role, role_name, access) VALUES ($1, $2, $3, $4)
ON CONFLICT (pattern, role_name) DO UPDATE SET access = excluded.access

-- name: revoke
DELETE FROM memory_store.grants WHERE pattern = $1 AND role_name = $2
