-- name: lock_shared
INSERT INTO memory_store.settings AS s (pattern, settings) VALUES ($1, '{}')
ON CONFLICT (pattern) DO UPDATE SET settings = s.settings
RETURNING settings

-- name: set_shared
UPDATE memory_store.settings SET settings = $2 WHERE pattern = $1

-- name: drop_shared
DELETE FROM memory_store.settings WHERE pattern = $1

-- name: own
SELECT settings FROM memory_store.own_settings WHERE container = $1

-- name: lock_own
INSERT INTO memory_store.own_settings AS s (container, settings) VALUES ($1, '{}')
ON CONFLICT (container) DO UPDATE SET settings = s.settings
RETURNING settings

-- name: set_own
UPDATE memory_store.own_settings SET settings = $2 WHERE container = $1

-- name: drop_own
DELETE FROM memory_store.own_settings WHERE container = $1
