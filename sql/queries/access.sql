-- name: grants_and_settings(container: &str, patterns: &[String], role: Oid, is_worker_node: bool) -> Vec<PatternRow>
-- $patterns lists the patterns that cover the container.
SELECT pattern, access, NULL::jsonb AS settings
FROM memory_store.grants
WHERE pattern = ANY ($patterns) AND pg_has_role($role, CASE WHEN $is_worker_node THEN memory_store.grantee(role,
    role_name) ELSE role END, 'USAGE')
UNION ALL
SELECT pattern, NULL, settings FROM memory_store.settings WHERE pattern = ANY ($patterns)
UNION ALL
SELECT container, NULL, settings FROM memory_store.own_settings WHERE container = $container
UNION ALL
SELECT '', NULL, '{"has_remote_models": true}' FROM memory_store.models WHERE id = 1

-- name: grants_and_shared_settings(patterns: &[String], role: Oid) -> Vec<PatternRow>
-- The same for a prefix, or for a container that is on another node.
SELECT pattern, access, NULL::jsonb AS settings
FROM memory_store.grants
WHERE pattern = ANY ($patterns) AND pg_has_role($role, memory_store.grantee(role, role_name), 'USAGE')
UNION ALL
SELECT pattern, NULL, settings FROM memory_store.settings WHERE pattern = ANY ($patterns)
UNION ALL
SELECT '', NULL, '{"has_remote_models": true}' FROM memory_store.models WHERE id = 1

-- name: patterns_of_role(role: Oid) -> Vec<String>
SELECT pattern FROM memory_store.grants WHERE pg_has_role($role, memory_store.grantee(role, role_name), 'USAGE')

-- name: writable_patterns(role: Oid) -> Vec<String>
SELECT pattern FROM memory_store.grants
WHERE access <> 'read' AND pg_has_role($role, memory_store.grantee(role, role_name), 'USAGE')

-- name: grant(pattern: &str, role: Oid, role_name: &str, access: Access)
INSERT INTO memory_store.grants (pattern, role, role_name, access) VALUES ($pattern, $role, $role_name, $access)
ON CONFLICT (pattern, role_name) DO UPDATE SET access = excluded.access

-- name: revoke(pattern: &str, role_name: &str) -> u64
DELETE FROM memory_store.grants WHERE pattern = $pattern AND role_name = $role_name

-- name: is_misnamed(role: Oid, name: &str) -> bool
-- Whether a grant has the role's number with another name, or its name with another number. An index cannot answer <>.
SELECT EXISTS (SELECT FROM memory_store.grants WHERE role = $role::regrole AND role_name < $name)
    OR EXISTS (SELECT FROM memory_store.grants WHERE role = $role::regrole AND role_name > $name)
    OR EXISTS (SELECT FROM memory_store.grants WHERE role_name = $name AND role < $role::regrole)
    OR EXISTS (SELECT FROM memory_store.grants WHERE role_name = $name AND role > $role::regrole)

-- name: changed_roles() -> Vec<(String, Option<String>)>
SELECT DISTINCT named.role_name, r.rolname::text AS new_name
FROM (SELECT role, role_name FROM memory_store.grants UNION SELECT role, role_name FROM memory_store.api_keys) named
LEFT JOIN pg_roles r ON r.oid = named.role
WHERE r.rolname::text IS DISTINCT FROM named.role_name

-- name: rename_in_grants(old: &str, new: &str)
UPDATE memory_store.grants SET role_name = $new WHERE role_name = $old

-- name: rename_in_keys(old: &str, new: &str)
UPDATE memory_store.api_keys SET role_name = $new WHERE role_name = $old

-- name: drop_grants(role_name: &str)
DELETE FROM memory_store.grants WHERE role_name = $role_name

-- name: drop_keys(role_name: &str)
DELETE FROM memory_store.api_keys WHERE role_name = $role_name
