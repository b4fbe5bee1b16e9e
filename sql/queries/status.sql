-- name: extension_version
SELECT extversion FROM pg_extension WHERE extname = $1

-- name: server_version
SELECT current_setting('server_version')
