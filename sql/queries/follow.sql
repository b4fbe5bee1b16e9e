-- name: table(source: Oid, role: Oid) -> Option<SourceTable>
SELECT c.oid::regclass::text AS qualified_name, c.relname::text AS name,
       c.relkind IN ('r', 'p') AND c.relpersistence <> 't' AND c.relnamespace <> 'memory_store'::regnamespace
           AS is_followable,
       has_table_privilege($role, c.oid, 'TRIGGER') AS may_trigger,
       ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)
           AS columns,
       ARRAY(SELECT name::text FROM memory_store.primary_key(c.oid)) AS key_columns,
       ARRAY(SELECT type FROM memory_store.primary_key(c.oid)) AS key_types
FROM pg_class c
WHERE c.oid = $source

-- name: of_table(source: Oid, role: Oid) -> Vec<CallersFollow>
-- Also those of a dropped table that had its name.
SELECT id, $source AS source, content_column, container_column, role::oid, label, options, expressions, is_stopped,
       coalesce(pg_has_role($role, role, 'USAGE'), false) AS is_callers, source IS NULL AS was_dropped
FROM memory_store.follows
WHERE source = $source OR (source IS NULL AND source_name = $source::regclass::text)
ORDER BY was_dropped DESC

-- name: by_id(id: Uuid) -> Option<FollowRow>
SELECT id, coalesce(source::oid, 0) AS source, content_column, container_column, role::oid, label, options, expressions,
       is_stopped
FROM memory_store.follows WHERE id = $id

-- name: label_is_taken(label: &str) -> bool
SELECT true FROM memory_store.follows WHERE label = $label LIMIT 1

-- name: upsert(follow: &FollowRow)
INSERT INTO memory_store.follows (id, source, content_column, container_column, role, label, options, expressions, scanned_to)
VALUES ($follow.id, $follow.source, $follow.content_column, $follow.container_column, $follow.role, $follow.label,
    $follow.options, $follow.expressions, '{}')
ON CONFLICT (id) DO UPDATE SET source = $follow.source, content_column = $follow.content_column,
    container_column = $follow.container_column, role = $follow.role, options = $follow.options,
    expressions = $follow.expressions, is_stopped = false

-- name: restart(follow: Uuid, next_check: Time)
-- Begins a comparison with the table, which finds the rows that are failing again.
WITH failing AS (DELETE FROM memory_store.follow_queue WHERE follow_id = $follow AND error IS NOT NULL)
UPDATE memory_store.follows
SET scanned_to = CASE WHEN NOT is_stopped THEN '{}'::text[] END, checked_to = '{}', scan_error = NULL, next_check = $next_check,
    checked_at = now()
WHERE id = $follow

-- name: note_shape(follow: Uuid)
UPDATE memory_store.follows SET shape = memory_store.table_shape(id, source), source_name = source::text WHERE id = $follow

-- name: reshaped() -> Vec<Uuid>
SELECT id FROM memory_store.follows WHERE NOT is_stopped AND shape IS DISTINCT FROM memory_store.table_shape(id, source)

-- name: due_for_check(now: Time) -> Vec<Uuid>
SELECT id FROM memory_store.follows WHERE next_check <= $now AND scanned_to IS NULL AND checked_to IS NULL

-- name: stop(follow: Uuid)
WITH failing AS (DELETE FROM memory_store.follow_queue WHERE follow_id = $follow AND error IS NOT NULL)
UPDATE memory_store.follows
SET is_stopped = true, scanned_to = NULL, checked_to = NULL, scan_error = NULL, shape = NULL WHERE id = $follow

-- name: remove_if_spent(follow: Uuid)
DELETE FROM memory_store.follows
WHERE id = $follow AND is_stopped AND NOT EXISTS (SELECT FROM memory_store.followed_rows WHERE follow_id = $follow)

-- name: problems(role: Oid) -> Vec<(String, Option<String>)>
SELECT f.label, CASE
    WHEN f.shape IS NOT NULL AND c.oid IS NULL THEN (
        SELECT 'its table was dropped and made again' FROM pg_class new
        WHERE new.relname = (parse_ident(f.source_name))[2]::name AND new.oid::regclass::text = f.source_name)
    WHEN f.scan_error IS NOT NULL THEN f.scan_error
    WHEN NOT f.is_stopped AND EXISTS (
        SELECT FROM memory_store.table_tree(f.source) member JOIN pg_trigger ON tgrelid = member
        WHERE starts_with(tgname, 'memory_follow_' || right(f.id::text, 12)) AND tgenabled IN ('D', 'R'))
        THEN 'its triggers are disabled'
    ELSE (SELECT count(*) || ' row(s) are failing' FROM memory_store.follow_queue
          WHERE follow_id = f.id AND error IS NOT NULL HAVING count(*) > 0)
    END AS problem
FROM memory_store.follows f LEFT JOIN pg_class c ON c.oid = f.source
WHERE pg_has_role($role, 'pg_database_owner', 'USAGE') OR pg_has_role($role, f.role, 'USAGE')
ORDER BY f.label

-- name: set_triggers(follow: Uuid, source: Oid, wanted: bool)
SELECT memory_store.set_follow_triggers($follow, $source, $wanted)

-- name: set_watchers(follow: Uuid, source: Oid, reads: &Json)
SELECT memory_store.set_watch_triggers($follow, $source, $reads)

-- name: hasten_check(follow: Uuid)
-- Between two comparisons a large table rests 2 ms for each row, so that a busy parent cannot keep the worker at it.
UPDATE memory_store.follows f SET next_check = least(next_check, checked_at + interval '2 ms' * (
    SELECT greatest(sum(reltuples) - 1000, 0) FROM pg_class
    WHERE oid IN (SELECT memory_store.table_tree(f.source)) AND relkind = 'r'))
WHERE id = $follow

-- name: remove(follow: Uuid)
WITH queued AS (DELETE FROM memory_store.follow_queue WHERE follow_id = $follow),
     known AS (DELETE FROM memory_store.followed_rows WHERE follow_id = $follow)
DELETE FROM memory_store.follows WHERE id = $follow

-- name: any() -> bool
SELECT EXISTS (SELECT FROM memory_store.follows) OR EXISTS (SELECT FROM memory_store.follow_queue)

-- name: note_dropped_tables()
UPDATE memory_store.follows f SET source = NULL, is_stopped = true, scanned_to = NULL, scan_error = NULL
WHERE source IS NOT NULL AND NOT EXISTS (SELECT FROM pg_class c WHERE c.oid = f.source)

-- name: lock()
-- One process at a time, so that an older reading of a row cannot be stored after a newer one.
SELECT pg_advisory_xact_lock('memory_store.follows'::regclass::oid::integer, 0)

-- name: next_change(now: Time) -> Option<RowChange>
SELECT * FROM memory_store.follow_queue WHERE due <= $now ORDER BY due, id LIMIT 1

-- name: earliest_due() -> Option<Time>
SELECT least((SELECT min(due) FROM memory_store.follow_queue),
             (SELECT min(next_check) FROM memory_store.follows WHERE scanned_to IS NULL AND checked_to IS NULL))

-- name: enqueue(follow: Uuid, key: Option<&[String]>)
INSERT INTO memory_store.follow_queue (follow_id, key) VALUES ($follow, $key)

-- name: enqueue_known(follow: Uuid)
INSERT INTO memory_store.follow_queue (follow_id, key) SELECT follow_id, key FROM memory_store.followed_rows
WHERE follow_id = $follow

-- name: dequeue(due: Time, id: Uuid)
DELETE FROM memory_store.follow_queue WHERE due = $due AND id = $id

-- name: postpone(due: Time, id: Uuid, until: Time, error: Option<&str>)
UPDATE memory_store.follow_queue SET due = $until, error = $error, attempts = attempts + ($error IS NOT NULL)::integer
WHERE due = $due AND id = $id

-- name: scans() -> Vec<Uuid>
SELECT id FROM memory_store.follows WHERE scanned_to IS NOT NULL OR checked_to IS NOT NULL

-- name: scanned_to(follow: Uuid) -> Option<Vec<String>>
SELECT scanned_to FROM memory_store.follows WHERE id = $follow

-- name: advance_scan(follow: Uuid, key: Option<&Vec<String>>)
UPDATE memory_store.follows SET scanned_to = $key, scan_error = NULL WHERE id = $follow

-- name: known_to_check(follow: Uuid, limit: i64) -> Vec<(Vec<String>, KnownRow)>
SELECT key, target, document_id, content_digest, labels_digest FROM memory_store.followed_rows
WHERE follow_id = $follow AND key > (SELECT checked_to FROM memory_store.follows WHERE id = $follow) COLLATE "C"
ORDER BY key LIMIT $limit

-- name: advance_check(follow: Uuid, key: Option<&Vec<String>>)
UPDATE memory_store.follows SET checked_to = $key, scan_error = NULL WHERE id = $follow

-- name: fail_scan(follow: Uuid, error: &str)
UPDATE memory_store.follows SET scan_error = $error WHERE id = $follow

-- name: known_row(follow: Uuid, key: &[String]) -> Option<KnownRow>
SELECT * FROM memory_store.followed_rows WHERE follow_id = $follow AND key = $key

-- name: with_text(follow: Uuid, target: &str, digest: &[u8], most: i64) -> Vec<(Vec<String>, KnownRow)>
SELECT key, target, document_id, content_digest, labels_digest
FROM (SELECT * FROM memory_store.followed_rows WHERE content_digest = $digest AND target = $target LIMIT $most) alike
WHERE follow_id = $follow

-- name: remember_row(follow: Uuid, key: &[String], row: &KnownRow)
INSERT INTO memory_store.followed_rows (follow_id, key, target, document_id, content_digest, labels_digest)
VALUES ($follow, $key, $row.target, $row.document_id, $row.content_digest, $row.labels_digest)
ON CONFLICT (follow_id, key) DO UPDATE SET target = $row.target, document_id = $row.document_id,
    content_digest = $row.content_digest, labels_digest = $row.labels_digest

-- name: drop_row(follow: Uuid, key: &[String])
DELETE FROM memory_store.followed_rows WHERE follow_id = $follow AND key = $key

-- name: move_rows(from: &str, to: &str)
UPDATE memory_store.followed_rows SET target = $to WHERE target = $from
