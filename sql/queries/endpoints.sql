-- name: named
SELECT * FROM memory_store.endpoints WHERE name = $1

-- name: set
INSERT INTO memory_store.endpoints (name, provider, url, model, key_env, options) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (name) DO UPDATE SET provider = $2, url = $3, model = $4, key_env = $5, options = $6

-- name: drop
DELETE FROM memory_store.endpoints WHERE name = $1

-- name: drop_calls
DELETE FROM memory_store.endpoint_calls WHERE endpoint = $1

-- name: chosen_by
-- Across containers.
SELECT pattern FROM (SELECT * FROM memory_store.settings UNION ALL SELECT * FROM memory_store.own_settings) s
WHERE settings ->> 'llm' = $1 OR jsonb_path_exists(settings, '$.llm_tasks.* ? (@ == $name)', jsonb_build_object('name', $1))
LIMIT 1

-- name: pause
UPDATE memory_store.endpoints
SET paused_at = coalesce(paused_at, $2), paused_until = $3, pause_reason = $4, is_misconfigured = $5
WHERE name = $1

-- name: resume
UPDATE memory_store.endpoints SET paused_at = NULL, paused_until = NULL, pause_reason = NULL, is_misconfigured = false
WHERE name = $1 AND paused_at IS NOT NULL

-- name: waiting_containers
-- Across containers.
SELECT DISTINCT container FROM memory_store.jobs WHERE kind = ANY ($1) AND run_at > $2 AND status = 'queued' AND claims > 0

-- name: release_jobs
UPDATE memory_store.jobs SET run_at = $3
WHERE container = $1 AND id = ANY (ARRAY(
    SELECT id FROM memory_store.jobs
    WHERE container = $1 AND kind || '' = ANY ($2) AND run_at > $3 AND status = 'queued' AND claims > 0
    FOR UPDATE SKIP LOCKED))

-- name: paused
SELECT name, pause_reason FROM memory_store.endpoints WHERE paused_at IS NOT NULL ORDER BY name

-- name: count
SELECT count(*) FROM memory_store.endpoints

-- name: record_calls
INSERT INTO memory_store.endpoint_calls (
    endpoint, calls, failures, input_tokens, output_tokens, milliseconds, called_at, failed_at, error)
VALUES ($1, $2, $3, $4, $5, $6, $7, CASE WHEN $8 IS NOT NULL THEN $7 END, $8)

-- name: take_calls
WITH taken AS (DELETE FROM memory_store.endpoint_calls RETURNING *)
SELECT endpoint, sum(calls)::bigint AS calls, sum(failures)::bigint AS failures,
       sum(input_tokens)::bigint AS input_tokens, sum(output_tokens)::bigint AS output_tokens,
       sum(milliseconds) AS milliseconds, max(called_at) FILTER (WHERE calls > 0) AS called_at,
       max(failed_at) AS failed_at, (array_agg(error ORDER BY failed_at DESC NULLS LAST))[1] AS error
FROM taken
GROUP BY endpoint ORDER BY endpoint

-- name: add_calls
UPDATE memory_store.endpoints
SET calls = calls + $2, failures = failures + $3, input_tokens = input_tokens + $4, output_tokens = output_tokens + $5,
    milliseconds = milliseconds + $6, called_at = greatest(called_at, $7), failed_at = greatest(failed_at, $8),
    error = CASE WHEN $8 IS NULL OR $8 < failed_at THEN error ELSE $9 END
WHERE name = $1
