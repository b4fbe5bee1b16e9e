-- name: named
SELECT * FROM memory_store.endpoints WHERE name = $1

-- name: set
INSERT INTO memory_store.endpoints (name, provider, url, model, key_env, options) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (name) DO UPDATE SET provider = $2, url = $3, model = $4, key_env = $5, options = $6

-- name: drop
WITH calls AS (DELETE FROM memory_store.endpoint_calls WHERE endpoint = $1)
DELETE FROM memory_store.endpoints WHERE name = $1

-- name: chosen_by
SELECT pattern FROM memory_store.settings
WHERE settings ->> 'llm' = $1 OR $1 IN (SELECT value FROM jsonb_each_text(settings -> 'llm_tasks'))
LIMIT 1

-- name: pause
UPDATE memory_store.endpoints
SET paused_at = coalesce(paused_at, $2), paused_until = $3, pause_reason = $4, is_misconfigured = $5
WHERE name = $1

-- name: resume
UPDATE memory_store.endpoints SET paused_at = NULL, paused_until = NULL, pause_reason = NULL, is_misconfigured = false
WHERE name = $1 AND paused_at IS NOT NULL

-- name: release_jobs
UPDATE memory_store.jobs SET run_at = $2
WHERE (container, id) IN (
    SELECT container, id FROM memory_store.jobs
    WHERE kind = ANY ($1) AND run_at > $2 AND status = 'queued' AND claims > 0
    FOR UPDATE SKIP LOCKED)

-- name: paused
SELECT name, pause_reason FROM memory_store.endpoints WHERE paused_at IS NOT NULL ORDER BY name

-- name: count
SELECT count(*) FROM memory_store.endpoints

-- name: record_calls
INSERT INTO memory_store.endpoint_calls (
    endpoint, calls, failures, input_tokens, output_tokens, milliseconds, called_at, failed_at, error)
VALUES ($1, $2, $3, $4, $5, $6, $7, CASE WHEN $8 IS NOT NULL THEN $7 END, $8)

-- name: has_many_calls
-- Under a stricter isolation level, adding up rows that someone else has added up would fail the caller.
SELECT current_setting('transaction_isolation') = 'read committed'
       AND EXISTS (SELECT FROM memory_store.endpoint_calls WHERE endpoint = $1 OFFSET 50)

-- name: add_up_calls
WITH taken AS (
    DELETE FROM memory_store.endpoint_calls
    WHERE ctid = ANY (ARRAY(SELECT ctid FROM memory_store.endpoint_calls WHERE endpoint = $1 FOR UPDATE SKIP LOCKED))
    RETURNING *)
INSERT INTO memory_store.endpoint_calls (
    endpoint, calls, failures, input_tokens, output_tokens, milliseconds, called_at, failed_at, error)
SELECT endpoint, sum(calls), sum(failures), sum(input_tokens), sum(output_tokens), sum(milliseconds), max(called_at),
       max(failed_at), (array_agg(error ORDER BY failed_at DESC NULLS LAST))[1]
FROM taken
GROUP BY endpoint
