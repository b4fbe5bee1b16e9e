-- name: lock_shared(pattern: &str) -> Option<Json>
INSERT INTO memory_store.settings AS s (pattern, settings) VALUES ($pattern, '{}')
ON CONFLICT (pattern) DO UPDATE SET settings = s.settings
RETURNING settings

-- name: set_shared(pattern: &str, settings: &Json)
UPDATE memory_store.settings SET settings = $settings WHERE pattern = $pattern

-- name: drop_shared(pattern: &str)
DELETE FROM memory_store.settings WHERE pattern = $pattern

-- name: own(container: &str) -> Option<Json>
SELECT settings FROM memory_store.own_settings WHERE container = $container

-- name: lock_own(container: &str) -> Option<Json>
INSERT INTO memory_store.own_settings AS s (container, settings) VALUES ($container, '{}')
ON CONFLICT (container) DO UPDATE SET settings = s.settings
RETURNING settings

-- name: set_own(container: &str, settings: &Json)
UPDATE memory_store.own_settings SET settings = $settings WHERE container = $container

-- name: drop_own(container: &str)
DELETE FROM memory_store.own_settings WHERE container = $container
