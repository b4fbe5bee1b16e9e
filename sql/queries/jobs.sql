-- name: enqueue
-- A waiting twin is locked even if it is not changed, so nobody runs it before this transaction's writes can be seen.
INSERT INTO memory_store.jobs AS j (container, id, kind, subject, payload, run_at, created_at, status, attempts, claims)
VALUES ($1, $2, $3, $4, $5, $6, clock_timestamp(), 'queued', 0, 0)
ON CONFLICT (container, kind, subject, payload) WHERE claims = 0
DO UPDATE SET run_at = excluded.run_at WHERE excluded.run_at < j.run_at

-- name: earliest
-- Across containers.
SELECT min((SELECT run_at FROM memory_store.jobs WHERE kind = k AND run_at IS NOT NULL ORDER BY run_at LIMIT 1))
FROM unnest($1) k

-- name: next_container
-- Across containers. The kind is hidden from the planner, which must walk the containers in order.
SELECT container, kind FROM memory_store.jobs
WHERE container > $1 AND run_at <= $2 AND kind || '' = ANY ($3)
ORDER BY container, run_at LIMIT 1

-- name: claim
UPDATE memory_store.jobs
SET status = 'running', attempts = attempts + 1, claims = claims + 1, runner = pg_backend_pid(),
    started_at = clock_timestamp(), run_at = $5
WHERE container = $1 AND id = ANY (ARRAY(
    SELECT id FROM memory_store.jobs WHERE container = $1 AND kind || '' = $2 AND run_at <= $3
    ORDER BY run_at, id LIMIT $4 FOR UPDATE SKIP LOCKED))
RETURNING id, subject, payload, attempts, claims, created_at

-- name: settle
UPDATE memory_store.jobs
SET status = $4, run_at = $5, error = $6, attempts = attempts - $7, runner = NULL,
    finished_at = CASE WHEN $5 IS NULL THEN clock_timestamp() END
WHERE container = $1 AND id = $2 AND claims = $3 AND status = 'running'

-- name: drop_twins
DELETE FROM memory_store.jobs
WHERE container = $1 AND id = ANY (ARRAY(
    SELECT id FROM memory_store.jobs
    WHERE container = $1 AND subject = $3 AND id <> $2 AND kind || '' = $4 AND payload = $5
      AND status = 'queued' AND claims > 0
    FOR UPDATE SKIP LOCKED))

-- name: abandoned
-- Across containers. Whoever asks is between jobs, so what it was running is abandoned too.
SELECT container, id, claims FROM memory_store.jobs j
WHERE runner IS NOT NULL
  AND (runner = pg_backend_pid()
       OR NOT EXISTS (SELECT FROM pg_stat_get_activity(j.runner) a WHERE a.backend_start <= j.started_at))

-- name: retry
UPDATE memory_store.jobs SET status = 'queued', attempts = 0, run_at = clock_timestamp(), finished_at = NULL
WHERE container = $1 AND status = 'failed' AND ($2 IS NULL OR $2 IN (id, subject))
RETURNING kind

-- name: backlog
-- Across containers.
SELECT count(*) FILTER (WHERE status <> 'failed') AS due, count(*) FILTER (WHERE status = 'failed') AS failed,
       min(run_at) AS since, container
FROM (SELECT container, status, run_at FROM memory_store.jobs WHERE kind = ANY ($1) AND run_at <= clock_timestamp()
      UNION ALL
      SELECT container, status, NULL FROM memory_store.jobs WHERE status = 'failed') j
GROUP BY container

-- name: erase_all
DELETE FROM memory_store.jobs WHERE container = $1

-- name: hold_container
SELECT true FROM memory_store.containers WHERE container = $1 FOR NO KEY UPDATE

-- name: launcher_runs
SELECT EXISTS (SELECT FROM pg_stat_get_activity(NULL) WHERE backend_type = 'memory launcher')

-- name: erase_about
DELETE FROM memory_store.jobs WHERE container = $1 AND subject = ANY ($2)
