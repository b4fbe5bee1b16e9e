-- Unless it says otherwise, a query in this folder returns one JSON value, or no row.

-- name: prepare
-- Run as a script on each new connection.
SET TimeZone = 'UTC';
SET jit = off;
SELECT pg_catalog.set_config('search_path', extnamespace::regnamespace::text, false)
FROM pg_catalog.pg_extension WHERE extname = 'memory'

-- name: inspect
SELECT json_build_object(
    'version', (SELECT extversion FROM pg_extension WHERE extname = 'memory'),
    'is_superuser', current_setting('is_superuser')::boolean)
