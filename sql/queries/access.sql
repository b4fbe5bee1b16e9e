-- name: grants_and_settings
SELECT pattern, access, NULL::jsonb AS settings
FROM memory_store.grants
WHERE pattern = ANY ($1) AND pg_has_role($2, role, 'USAGE')
UNION ALL
SELECT pattern, NULL, settings FROM memory_store.settings WHERE pattern = ANY ($1)
UNION ALL
SELECT '', NULL, '{"has_remote_models": true}' FROM memory_store.models WHERE id = 1

-- name: settings
SELECT settings FROM memory_store.settings WHERE pattern = ANY ($1) ORDER BY array_position($1, pattern)

-- name: patterns_of_role
SELECT pattern FROM memory_store.grants WHERE pg_has_role($1, role, 'USAGE')

-- name: grant
INSERT INTO memory_store.grants (pattern, role, access) VALUES ($1, $2, $3)
ON CONFLICT (pattern, role) DO UPDATE SET access = excluded.access

-- name: revoke
DELETE FROM memory_store.grants WHERE pattern = $1 AND role = $2

-- name: lock_settings
INSERT INTO memory_store.settings AS s (pattern, settings) VALUES ($1, '{}')
ON CONFLICT (pattern) DO UPDATE SET settings = s.settings
RETURNING settings

-- name: set_settings
UPDATE memory_store.settings SET settings = $2 WHERE pattern = $1

-- name: drop_settings
DELETE FROM memory_store.settings WHERE pattern = $1
