-- Following an application's table. These tables are the database's, not a container's: a row can change containers.

CREATE TABLE memory_store.follows (
    id uuid PRIMARY KEY,
    -- NULL once the table has been dropped.
    source regclass,
    content_column text NOT NULL,
    container_column text NOT NULL,
    -- The table is read, and memory written, with this role's rights.
    role regrole NOT NULL,
    -- Starts each document's custom_id. It stays the same if the table is renamed.
    label text NOT NULL,
    options jsonb NOT NULL,
    -- The last key that the backfill has queued: empty before it starts, NULL once it is done.
    scanned_to text[],
    scan_error text,
    -- The same for the comparison of followed_rows with the table, which comes after the backfill.
    checked_to text[],
    next_check timestamptz NOT NULL DEFAULT '-infinity',
    -- As last seen, so that a table made anew under its name, or changed in a way that fires no trigger, is noticed.
    source_name text,
    shape text,
    -- It is kept after mem_unfollow, so that following again finds the rows that were deleted in between.
    is_stopped boolean NOT NULL DEFAULT false,
    -- Each argument that is an expression, as it is run: with every name in full.
    expressions jsonb NOT NULL DEFAULT '{}',
    -- When the last comparison began.
    checked_at timestamptz NOT NULL DEFAULT '-infinity',
    UNIQUE (source, content_column)
);

-- Keys of rows that may have changed. A NULL key stands for all that have been ingested, and an
-- empty one for a change to another table.
CREATE TABLE memory_store.follow_queue (
    due timestamptz NOT NULL DEFAULT clock_timestamp(),
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    follow_id uuid NOT NULL,
    attempts integer NOT NULL DEFAULT 0,
    key text[],
    error text,
    PRIMARY KEY (due, id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);

-- Outlives an erased document, so that touching its row does not bring it back.
CREATE TABLE memory_store.followed_rows (
    follow_id uuid NOT NULL,
    key text[] COLLATE "C" NOT NULL,
    target text COLLATE "C" NOT NULL,
    document_id uuid NOT NULL,
    content_digest bytea NOT NULL,
    labels_digest bytea NOT NULL,
    PRIMARY KEY (follow_id, key)
);
CREATE INDEX ON memory_store.followed_rows (content_digest, target);

ALTER TABLE memory_store.follow_queue ALTER key SET STATISTICS 0, ALTER error SET STATISTICS 0;
ALTER TABLE memory_store.followed_rows ALTER key SET STATISTICS 0;

ALTER TABLE memory_store.follows ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON memory_store.follows FOR SELECT
    USING (pg_has_role('pg_database_owner', 'USAGE') OR pg_has_role(role, 'USAGE'));
ALTER TABLE memory_store.follow_queue ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON memory_store.follow_queue FOR SELECT
    USING (pg_has_role('pg_database_owner', 'USAGE') OR follow_id IN (SELECT id FROM memory_store.follows));
GRANT SELECT ON memory_store.follows, memory_store.follow_queue TO PUBLIC;
GRANT SELECT ON memory_store.followed_rows TO pg_database_owner;

CREATE VIEW memory.follows WITH (security_invoker) AS
SELECT f.source::text, f.content_column, f.container_column, pg_get_userbyid(f.role)::text AS role, f.options,
       f.scanned_to IS NOT NULL AS is_backfilling, q.pending, q.failing, coalesce(f.scan_error, q.error) AS last_error,
       f.label
FROM memory_store.follows f,
     LATERAL (SELECT count(*) AS pending, count(error) AS failing, max(error) AS error
              FROM memory_store.follow_queue WHERE follow_id = f.id) q
WHERE NOT f.is_stopped;
COMMENT ON VIEW memory.follows IS 'The tables that memory follows, and how far behind it is. A role sees its own.';
GRANT SELECT ON memory.follows TO PUBLIC;

CREATE FUNCTION memory_store.primary_key(source regclass) RETURNS TABLE (place bigint, name name, type text)
    LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT k.place, a.attname, format_type(a.atttypid, a.atttypmod)
    FROM pg_constraint c, unnest(c.conkey) WITH ORDINALITY AS k (attnum, place), pg_attribute a
    WHERE c.conrelid = source AND c.contype = 'p' AND a.attrelid = source AND a.attnum = k.attnum
    ORDER BY k.place
$$;

-- The table, its partitions and its children by inheritance.
CREATE FUNCTION memory_store.table_tree(source regclass) RETURNS SETOF oid
    LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE tree (id) AS (SELECT source::oid UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = id)
    SELECT id FROM tree
$$;

-- A digest of all that the triggers and the stored keys depend on.
CREATE FUNCTION memory_store.table_shape(follow uuid, source regclass) RETURNS text
    LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT encode(sha256(convert_to(concat(
        source, ARRAY(SELECT k FROM memory_store.primary_key(source) k),
        ARRAY(SELECT (id, tgname, tgenabled) FROM memory_store.table_tree(source) id
              LEFT JOIN pg_trigger ON tgrelid = id AND starts_with(tgname, 'memory_follow_' || right(follow::text, 12))
              ORDER BY id, tgname)), 'UTF8')), 'hex')
$$;

CREATE FUNCTION memory_store.wake_worker() RETURNS void LANGUAGE c AS 'MODULE_PATHNAME', 'mem_wake_worker';

-- Keys are kept as text, which format() makes without running any cast that the table's owner could have written.
-- The settings make that text the same in every session; src/follow/source.rs sets the same ones.
CREATE FUNCTION memory_store.enqueue_changes() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path = pg_catalog, pg_temp SET DateStyle = 'ISO, MDY' SET TimeZone = 'UTC'
    SET IntervalStyle = 'postgres' SET bytea_output = 'hex' SET extra_float_digits = 1
AS $$
DECLARE
    key text;
BEGIN
    BEGIN
        SELECT 'ARRAY[' || string_agg(format('format(''%%s'', r.%I)', name), ', ' ORDER BY place) || ']' INTO key
        FROM memory_store.primary_key(
            coalesce((SELECT source FROM memory_store.follows WHERE id = TG_ARGV[0]::uuid), TG_RELID));
        EXECUTE 'INSERT INTO memory_store.follow_queue (follow_id, key) SELECT $1, key FROM (' || CASE TG_OP
            WHEN 'INSERT' THEN format('SELECT %s FROM new_rows r', key)
            -- Keys that are gone come last, so that a row whose key changed finds its document still there.
            WHEN 'UPDATE' THEN format(
                'SELECT key FROM (SELECT %1$s, false FROM new_rows r UNION ALL SELECT %1$s, true FROM old_rows r) u (key, is_old)'
                ' GROUP BY key ORDER BY bool_and(is_old)', key)
            WHEN 'DELETE' THEN format('SELECT %s FROM old_rows r', key)
            ELSE 'SELECT NULL::text[]'
        END || ') AS changed (key)' USING TG_ARGV[0]::uuid;
        BEGIN
            PERFORM memory_store.wake_worker();
        EXCEPTION WHEN OTHERS THEN
            -- The change is queued, and the worker's next round finds it.
        END;
    EXCEPTION WHEN OTHERS THEN
        RAISE WARNING 'memory missed a change to %: %', TG_RELID::regclass, SQLERRM
            USING HINT = 'It is found within hours, or at once if you call mem_follow again.';
    END;
    RETURN NULL;
END
$$;

-- A statement trigger fires only for the table that the statement names, so each partition and child gets its own.
CREATE FUNCTION memory_store.set_follow_triggers(follow uuid, source regclass, wanted boolean) RETURNS void
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    prefix text := format('memory_follow_%s_', right(follow::text, 12));
    tree oid[] := ARRAY(
        SELECT oid FROM pg_class
        WHERE wanted AND oid IN (SELECT memory_store.table_tree(source)) AND relkind <> 'f' AND relpersistence <> 't');
    target regclass;
    operation text;
    tables text;
    trigger name;
BEGIN
    FOR target, trigger IN SELECT tgrelid, tgname FROM pg_trigger WHERE starts_with(tgname, prefix) AND tgrelid <> ALL (tree) LOOP
        EXECUTE format('DROP TRIGGER IF EXISTS %I ON %s', trigger, target);
    END LOOP;
    FOR target, operation, tables IN
        SELECT *
        FROM unnest(tree) AS member,
             (VALUES ('insert', 'REFERENCING NEW TABLE AS new_rows'),
                     ('update', 'REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows'),
                     ('delete', 'REFERENCING OLD TABLE AS old_rows'),
                     ('truncate', '')) AS operations
    LOOP
        trigger := prefix || operation;
        IF NOT EXISTS (SELECT FROM pg_trigger WHERE (tgrelid, tgname) = (target, trigger)) THEN
            EXECUTE format('CREATE TRIGGER %I AFTER %s ON %s %s EXECUTE FUNCTION memory_store.enqueue_changes(%L)',
                           trigger, operation, target, tables, follow);
        END IF;
        -- Also under session_replication_role = replica. One that has been disabled stays so.
        IF EXISTS (SELECT FROM pg_trigger WHERE (tgrelid, tgname, tgenabled) = (target, trigger, 'O')) THEN
            EXECUTE format('ALTER TABLE ONLY %s ENABLE ALWAYS TRIGGER %I', target, trigger);
        END IF;
    END LOOP;
END
$$;

REVOKE EXECUTE ON FUNCTION memory_store.enqueue_changes, memory_store.set_follow_triggers FROM PUBLIC;

CREATE FUNCTION mem_follow(source regclass, content_column text, container_column text, options jsonb DEFAULT '{}')
    RETURNS void LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_follow IS 'Ingests a column of a table in the background, and keeps up with its changes.';

CREATE FUNCTION mem_unfollow(source regclass, content_column text DEFAULT NULL, options jsonb DEFAULT '{}')
    RETURNS void LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_unfollow IS 'Stops following a table, or one column of it. What was ingested stays.';
