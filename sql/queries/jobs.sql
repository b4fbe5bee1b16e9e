-- name: enqueue(container: &str, id: Uuid, kind: &str, subject: Uuid, payload: &Json, run_at: Time)
-- A waiting twin is locked even if it is not changed, so nobody runs it before this transaction's writes can be seen.
INSERT INTO memory_store.jobs AS j (container, id, kind, subject, payload, run_at, created_at, status, attempts, claims)
VALUES ($container, $id, $kind, $subject, $payload, $run_at, clock_timestamp(), 'queued', 0, 0)
ON CONFLICT (container, kind, subject, payload) WHERE claims = 0
DO UPDATE SET run_at = excluded.run_at WHERE excluded.run_at < j.run_at

-- name: earliest(kinds: &[String]) -> Option<Time>
-- Across containers.
SELECT min((SELECT run_at FROM memory_store.jobs WHERE kind = k AND run_at IS NOT NULL ORDER BY run_at LIMIT 1))
FROM unnest($kinds) k

-- name: next_container(after: &str, now: Time, kinds: &[String]) -> Option<(String, String)>
-- Across containers. The kind is hidden from the planner, which must walk the containers in order.
SELECT container, kind FROM memory_store.jobs
WHERE container > $after AND run_at <= $now AND kind || '' = ANY ($kinds)
ORDER BY container, run_at LIMIT 1

-- name: claim(container: &str, kind: &str, now: Time, most: u32, lease_end: Time, stopped: &str) -> Vec<ClaimedJob>
-- After a process has died on a batch, its jobs go one at a time, so that only the one at fault uses up its attempts.
UPDATE memory_store.jobs
SET status = 'running', attempts = attempts + 1, claims = claims + 1, runner = pg_backend_pid(),
    started_at = clock_timestamp(), run_at = $lease_end
WHERE container = $container AND id = ANY (ARRAY(
    SELECT id FROM memory_store.jobs WHERE container = $container AND kind || '' = $kind AND run_at <= $now
    ORDER BY run_at, id
    LIMIT (SELECT CASE WHEN bool_or(error = $stopped) THEN 1 ELSE $most END
           FROM (SELECT error FROM memory_store.jobs WHERE container = $container AND kind || '' = $kind AND run_at <= $now
                 ORDER BY run_at, id LIMIT $most) batch)
    FOR UPDATE SKIP LOCKED))
RETURNING id, subject, payload, attempts, claims, created_at

-- name: settle(container: &str, id: Uuid, claim: u32, status: &str, run_at: Option<Time>, error: Option<&str>, refund: i32) -> u64
UPDATE memory_store.jobs
SET status = $status, run_at = $run_at, error = $error, attempts = attempts - $refund, runner = NULL,
    finished_at = CASE WHEN $run_at IS NULL THEN clock_timestamp() END
WHERE container = $container AND id = $id AND claims = $claim AND status = 'running'

-- name: drop_twins(container: &str, id: Uuid, subject: Uuid, kind: &str, payload: &Json)
DELETE FROM memory_store.jobs
WHERE container = $container AND id = ANY (ARRAY(
    SELECT id FROM memory_store.jobs
    WHERE container = $container AND subject = $subject AND id <> $id AND kind || '' = $kind AND payload = $payload
      AND status = 'queued' AND claims > 0
    FOR UPDATE SKIP LOCKED))

-- name: abandoned() -> Vec<(String, Uuid, u32)>
-- Across containers. Whoever asks is between jobs, so what it was running is abandoned too.
SELECT container, id, claims FROM memory_store.jobs j
WHERE runner IS NOT NULL
  AND (runner = pg_backend_pid()
       OR NOT EXISTS (SELECT FROM pg_stat_get_activity(j.runner) a WHERE a.backend_start <= j.started_at))

-- name: retry(container: &str, id: Option<Uuid>) -> Vec<String>
UPDATE memory_store.jobs SET status = 'queued', attempts = 0, run_at = clock_timestamp(), finished_at = NULL
WHERE container = $container AND status = 'failed' AND ($id IS NULL OR $id IN (id, subject))
RETURNING kind

-- name: backlog(kinds: &[String]) -> Vec<(i64, i64, Option<Time>, String)>
-- Across containers.
SELECT count(*) FILTER (WHERE status <> 'failed') AS due, count(*) FILTER (WHERE status = 'failed') AS failed,
       min(run_at) AS since, container
FROM (SELECT container, status, run_at FROM memory_store.jobs WHERE kind = ANY ($kinds) AND run_at <= clock_timestamp()
      UNION ALL
      SELECT container, status, NULL FROM memory_store.jobs WHERE status = 'failed') j
GROUP BY container

-- name: hold_container(container: &str) -> bool
SELECT true FROM memory_store.containers WHERE container = $container FOR NO KEY UPDATE

-- name: launcher_runs() -> bool
SELECT EXISTS (SELECT FROM pg_stat_get_activity(NULL) WHERE backend_type = 'memory launcher')

-- name: is_being_restored() -> bool
-- By pg_restore, or by psql from a script.
SELECT EXISTS (
    SELECT FROM pg_stat_get_activity(NULL)
    WHERE datid = (SELECT oid FROM pg_database WHERE datname = current_database())
      AND (application_name = 'pg_restore'
           OR query ~ '^(COPY memory_store[.].* FROM stdin|INSERT INTO memory_store[.]\w+ .*VALUES)' AND application_name = 'psql'
              AND (state = 'active' OR state_change > clock_timestamp() - interval '10 seconds')))

-- name: erase_about(container: &str, subjects: &[Uuid])
DELETE FROM memory_store.jobs WHERE container = $container AND subject = ANY ($subjects)
