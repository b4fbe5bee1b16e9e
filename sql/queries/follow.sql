-- name: table
SELECT c.oid::regclass::text AS qualified_name, c.relname::text AS name,
       c.relkind IN ('r', 'p') AND c.relpersistence <> 't' AND c.relnamespace <> 'memory_store'::regnamespace
           AS is_followable,
       has_table_privilege($2, c.oid, 'TRIGGER') AS may_trigger,
       ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)
           AS columns,
       ARRAY(SELECT name::text FROM memory_store.primary_key(c.oid)) AS key_columns,
       ARRAY(SELECT type FROM memory_store.primary_key(c.oid)) AS key_types
FROM pg_class c
WHERE c.oid = $1

-- name: of_table
SELECT id, source::oid, content_column, container_column, role::oid, label, options,
       pg_has_role($2, role, 'USAGE') AS is_callers
FROM memory_store.follows
WHERE source = $1

-- name: by_id
SELECT id, source::oid, content_column, container_column, role::oid, label, options FROM memory_store.follows WHERE id = $1

-- name: label_is_taken
SELECT true FROM memory_store.follows WHERE label = $1 LIMIT 1

-- name: upsert
INSERT INTO memory_store.follows (id, source, content_column, container_column, role, label, options, scanned_to)
VALUES ($1, $2, $3, $4, $5, $6, $7, '{}')
ON CONFLICT (id) DO UPDATE SET container_column = $4, role = $5, options = $7, scanned_to = '{}', scan_error = NULL

-- name: set_triggers
SELECT memory_store.set_follow_triggers($1, $2, $3)

-- name: remove
WITH queued AS (DELETE FROM memory_store.follow_queue WHERE follow_id = $1),
     known AS (DELETE FROM memory_store.followed_rows WHERE follow_id = $1)
DELETE FROM memory_store.follows WHERE id = $1

-- name: any
SELECT EXISTS (SELECT FROM memory_store.follows) OR EXISTS (SELECT FROM memory_store.follow_queue)

-- name: of_dropped_tables
SELECT id FROM memory_store.follows f WHERE NOT EXISTS (SELECT FROM pg_class c WHERE c.oid = f.source)

-- name: lock
-- One process at a time, so that an older reading of a row cannot be stored after a newer one.
SELECT pg_advisory_xact_lock('memory_store.follows'::regclass::oid::integer, 0)

-- name: next_change
SELECT * FROM memory_store.follow_queue WHERE due <= $1 ORDER BY due, id LIMIT 1

-- name: earliest_due
SELECT min(due) FROM memory_store.follow_queue

-- name: enqueue
INSERT INTO memory_store.follow_queue (follow_id, key) VALUES ($1, $2)

-- name: enqueue_known
INSERT INTO memory_store.follow_queue (follow_id, key) SELECT follow_id, key FROM memory_store.followed_rows WHERE follow_id = $1

-- name: drop_queued
DELETE FROM memory_store.follow_queue WHERE follow_id = $1

-- name: dequeue
DELETE FROM memory_store.follow_queue WHERE due = $1 AND id = $2

-- name: postpone
UPDATE memory_store.follow_queue SET due = $3, error = $4, attempts = attempts + ($4 IS NOT NULL)::integer
WHERE due = $1 AND id = $2

-- name: scans
SELECT id FROM memory_store.follows WHERE scanned_to IS NOT NULL

-- name: scanned_to
SELECT scanned_to FROM memory_store.follows WHERE id = $1

-- name: advance_scan
UPDATE memory_store.follows SET scanned_to = $2, scan_error = NULL WHERE id = $1

-- name: fail_scan
UPDATE memory_store.follows SET scan_error = $2 WHERE id = $1

-- name: known_row
SELECT * FROM memory_store.followed_rows WHERE follow_id = $1 AND key = $2

-- name: remember_row
INSERT INTO memory_store.followed_rows (follow_id, key, target, document_id, content_digest, labels_digest)
VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (follow_id, key) DO UPDATE SET target = $3, document_id = $4, content_digest = $5, labels_digest = $6

-- name: drop_row
DELETE FROM memory_store.followed_rows WHERE follow_id = $1 AND key = $2

-- name: move_rows
UPDATE memory_store.followed_rows SET target = $2 WHERE target = $1
