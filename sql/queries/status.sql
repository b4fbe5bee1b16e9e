-- name: extension_version(name: &str) -> Option<String>
SELECT extversion FROM pg_extension WHERE extname = $name

-- name: server_version() -> Option<String>
SELECT current_setting('server_version')
