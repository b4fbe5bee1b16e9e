-- name: named(name: &str) -> Option<EndpointRow>
SELECT * FROM memory_store.endpoints WHERE name = $name

-- name: set(name: &str, provider: &str, url: &str, model: &str, key_env: Option<&str>, options: &Json)
INSERT INTO memory_store.endpoints (name, provider, url, model, key_env, options)
VALUES ($name, $provider, $url, $model, $key_env, $options)
ON CONFLICT (name) DO UPDATE SET provider = $provider, url = $url, model = $model, key_env = $key_env, options = $options

-- name: remove(name: &str)
DELETE FROM memory_store.endpoints WHERE name = $name

-- name: drop_calls(name: &str)
DELETE FROM memory_store.endpoint_calls WHERE endpoint = $name

-- name: chosen_by(endpoint: &str) -> Option<String>
-- Across containers.
SELECT pattern FROM (SELECT * FROM memory_store.settings UNION ALL SELECT * FROM memory_store.own_settings) s
WHERE settings ->> 'llm' = $endpoint OR jsonb_path_exists(settings, '$.llm_tasks.* ? (@ == $name)',
    jsonb_build_object('name', $endpoint))
LIMIT 1

-- name: pause(name: &str, at: Time, until: Time, reason: &str, is_misconfigured: bool)
UPDATE memory_store.endpoints
SET paused_at = coalesce(paused_at, $at), paused_until = $until, pause_reason = $reason,
    is_misconfigured = $is_misconfigured
WHERE name = $name

-- name: resume(name: &str) -> u64
UPDATE memory_store.endpoints SET paused_at = NULL, paused_until = NULL, pause_reason = NULL, is_misconfigured = false
WHERE name = $name AND paused_at IS NOT NULL

-- name: waiting_containers(kinds: &[String], now: Time) -> Vec<String>
-- Across containers.
SELECT DISTINCT container FROM memory_store.jobs WHERE kind = ANY ($kinds) AND run_at > $now AND status = 'queued'
AND claims > 0

-- name: release_jobs(container: &str, kinds: &[String], now: Time)
UPDATE memory_store.jobs SET run_at = $now
WHERE container = $container AND id = ANY (ARRAY(
    SELECT id FROM memory_store.jobs
    WHERE container = $container AND kind || '' = ANY ($kinds) AND run_at > $now AND status = 'queued' AND claims > 0
    FOR UPDATE SKIP LOCKED))

-- name: paused() -> Vec<(String, String)>
SELECT name, pause_reason FROM memory_store.endpoints WHERE paused_at IS NOT NULL ORDER BY name

-- name: count() -> Option<i64>
SELECT count(*) FROM memory_store.endpoints

-- name: record_calls(name: &str, calls: &CallCounts)
INSERT INTO memory_store.endpoint_calls (
    endpoint, calls, failures, input_tokens, output_tokens, milliseconds, called_at, failed_at, error)
VALUES ($name, $calls.calls, $calls.failures, $calls.input_tokens, $calls.output_tokens, $calls.milliseconds,
    $calls.called_at, CASE WHEN $calls.error IS NOT NULL THEN $calls.called_at END, $calls.error)

-- name: take_calls() -> Vec<(String, CallCounts)>
WITH taken AS (DELETE FROM memory_store.endpoint_calls RETURNING *)
SELECT endpoint, sum(calls)::bigint AS calls, sum(failures)::bigint AS failures,
       sum(input_tokens)::bigint AS input_tokens, sum(output_tokens)::bigint AS output_tokens,
       sum(milliseconds) AS milliseconds, max(called_at) FILTER (WHERE calls > 0) AS called_at,
       max(failed_at) AS failed_at, (array_agg(error ORDER BY failed_at DESC NULLS LAST))[1] AS error
FROM taken
GROUP BY endpoint ORDER BY endpoint

-- name: add_calls(name: &str, calls: &CallCounts)
UPDATE memory_store.endpoints
SET calls = calls + $calls.calls, failures = failures + $calls.failures,
    input_tokens = input_tokens + $calls.input_tokens, output_tokens = output_tokens + $calls.output_tokens,
    milliseconds = milliseconds + $calls.milliseconds, called_at = greatest(called_at, $calls.called_at),
        failed_at = greatest(failed_at, $calls.failed_at),
    error = CASE WHEN $calls.failed_at IS NULL OR $calls.failed_at < failed_at THEN error ELSE $calls.error END
WHERE name = $name
