-- name: lock(container: &str, at: Time, writer: i64, rules: i64)
-- An update, not just a lock: under REPEATABLE READ only that makes a writer with an old snapshot fail.
INSERT INTO memory_store.containers AS c (container, created_at, updated_at, writer, has_verdicts, rules)
VALUES ($container, $at, $at, $writer, true, $rules)
ON CONFLICT (container) DO UPDATE SET updated_at = excluded.updated_at, writer = excluded.writer
WHERE c.writer <> excluded.writer

-- name: require_unchanged(container: &str)
-- If the container was erased after this snapshot, the lock alone would make it anew, among rows that are gone.
SELECT FROM memory_store.containers WHERE container = $container FOR NO KEY UPDATE

-- name: counters(container: &str) -> Option<(u32, i64, bool, bool)>
SELECT coalesce((SELECT last_ord + 1 FROM memory_store.segments WHERE container = $container
    ORDER BY first_ord DESC LIMIT 1), 0)
           AS next_ord,
       coalesce((SELECT seq FROM memory_store.sayings WHERE container = $container
           ORDER BY seq DESC LIMIT 1), 0) AS last_seq,
       EXISTS (SELECT FROM memory_store.models WHERE id = 1) AS has_remote_models,
       (SELECT has_verdicts FROM memory_store.containers WHERE container = $container)

-- name: mark_verdicts_derived(container: &str)
UPDATE memory_store.containers SET has_verdicts = true WHERE container = $container

-- name: claim_drop_guard() -> bool
-- Whoever loses this race goes on without waiting; if the winner rolls back, the next write tries again.
SELECT pg_try_advisory_xact_lock('memory_store.containers'::regclass::oid::integer, 0)

-- name: create_drop_guard()
CREATE OR REPLACE VIEW memory_store.stored_memories WITH (security_invoker) AS SELECT FROM memory_store.containers

-- name: log_event(container: &str, id: Uuid, at: Time, kind: &str, actor: &str, description: &str, reason: Option<&str>, ids: &[Uuid])
INSERT INTO memory_store.events (container, id, at, kind, actor, description, reason, ids)
VALUES ($container, $id, $at, $kind, $actor, $description, $reason, $ids)

-- name: between(first: &str, last: &str) -> Vec<Listed>
-- Across containers.
SELECT container, model,
       coalesce((SELECT last_ord + 1 FROM memory_store.segments s WHERE s.container = c.container
                 ORDER BY first_ord DESC LIMIT 1), 0) AS ordinals
FROM memory_store.containers c
WHERE container BETWEEN $first AND $last
