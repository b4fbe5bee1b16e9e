\echo Use "ALTER EXTENSION memory UPDATE" to load this file. \quit

-- A dump of 0.1.0 also restores straight into 0.2.0, where this script never runs. So it changes no rows: a new column
-- has a default that is right for old rows, and no column is dropped.

-- On Citus this script runs on every node, where the rows are in shards. `command` has %s for the table's name.
CREATE PROCEDURE memory_store.alter_with_shards(stored regclass, command text)
LANGUAGE plpgsql SET citus.enable_manual_changes_to_shards = on SET citus.enable_ddl_propagation = off AS $$
DECLARE
    part regclass;
BEGIN
    EXECUTE format(command, stored);
    IF to_regclass('pg_catalog.pg_dist_shard') IS NOT NULL THEN
        FOR part IN SELECT to_regclass(shard_name(stored, shardid)) FROM pg_dist_shard WHERE logicalrelid = stored LOOP
            CONTINUE WHEN part IS NULL;
            EXECUTE format(command, part);
        END LOOP;
    END IF;
END
$$;

CALL memory_store.alter_with_shards('memory_store.containers', 'ALTER TABLE %s ADD has_verdicts boolean NOT NULL DEFAULT false');
CALL memory_store.alter_with_shards('memory_store.sayings', $$
    ALTER TABLE %s
        ALTER contradicts SET DEFAULT '{}', ALTER repeats SET DEFAULT '{}',
        ADD weight smallint NOT NULL DEFAULT 1, ADD stands_alone boolean NOT NULL DEFAULT true,
        ADD announces_change boolean NOT NULL DEFAULT false,
        ADD is_expiry_read boolean NOT NULL DEFAULT false
$$);
CALL memory_store.alter_with_shards('memory_store.memories', $$
    ALTER TABLE %s
        ADD weight smallint NOT NULL DEFAULT 1, ADD stands_alone boolean NOT NULL DEFAULT true,
        ADD judged_by text, ALTER judged_by SET STATISTICS 0, ADD confidence float8
$$);

CREATE TABLE memory_store.verdicts (
    container text COLLATE "C" NOT NULL,
    newer uuid NOT NULL,
    older uuid NOT NULL,
    -- It holds for the sayings of `newer` from this time on.
    since timestamptz NOT NULL,
    confidence float8 NOT NULL,
    -- One that is not sure retires nothing, and leaves `older` contested.
    is_sure boolean NOT NULL,
    relation text NOT NULL CHECK (relation IN ('same', 'updates', 'unrelated')),
    judged_by text NOT NULL,
    -- Names the rule, and quotes neither memory.
    reason text NOT NULL,
    -- A caller's word on a contest, which counts as sure.
    review text CHECK (review IN ('approved', 'declined')),
    PRIMARY KEY (container, newer, older)
);
CREATE INDEX ON memory_store.verdicts (container, older) WHERE older IS NOT NULL;
ALTER TABLE memory_store.verdicts ENABLE ROW LEVEL SECURITY,
    ALTER relation SET STATISTICS 0, ALTER judged_by SET STATISTICS 0, ALTER reason SET STATISTICS 0, ALTER review SET STATISTICS 0;
CREATE POLICY readable ON memory_store.verdicts FOR SELECT USING (memory_store.readable(container));
GRANT SELECT ON memory_store.verdicts TO PUBLIC;

CREATE OR REPLACE VIEW memory_store.contests WITH (security_invoker) AS
SELECT v.container, v.older, v.newer, v.since, v.confidence, v.judged_by
FROM memory_store.verdicts v
JOIN memory_store.memories o ON (o.container, o.id) = (v.container, v.older)
JOIN memory_store.memories n ON (n.container, n.id) = (v.container, v.newer)
WHERE NOT v.is_sure AND v.review IS NULL AND o.is_latest AND coalesce(o.kept_through < n.born, true)
  AND coalesce(n.forget_cause NOT IN ('caller', 'replaced'), true) AND n.replaced_seq IS DISTINCT FROM n.first_seq;
GRANT SELECT ON memory_store.contests TO PUBLIC;

CREATE OR REPLACE VIEW memory.versions WITH (security_invoker) AS
SELECT container, id, root_id, parent_id,
       CASE WHEN parent_id IS NULL THEN 1 ELSE position + 1 - (
           SELECT eldest.position FROM memory_store.memories eldest
           WHERE (eldest.container, eldest.root_id) = (m.container, m.root_id)
           ORDER BY eldest.first_at, eldest.first_seq LIMIT 1) END AS version,
       content, kind, is_latest, is_static, is_inference,
       forgotten_at IS NOT NULL OR coalesce(forget_after <= now(), false) AS is_forgotten,
       forget_after, coalesce(forget_reason, expiry_reason) AS forget_reason, importance,
       memory_store.strength(
           container, importance, is_static, source_count + merged_sources, coalesce(used_at, created_at), hub
       ) AS strength,
       source, (source_count + merged_sources)::bigint AS source_count, document_id, message_id,
       said_at, event_at, event_until, valid_from, valid_until, created_at, superseded_at,
       coalesce(forgotten_at, CASE WHEN forget_after <= now() THEN forget_after END) AS forgotten_at,
       metadata, key, reason,
       memory_store.importance(container, importance, coalesce(used_at, created_at), uses, greatest(hub, (
           SELECT max(e.rank)
           FROM memory_store.mentions x
           JOIN memory_store.names n ON (n.container, n.id) = (x.container, x.name_id)
           JOIN memory_store.names e ON (e.container, e.id) = (n.container, n.entity_id)
           WHERE (x.container, x.memory_id) = (m.container, m.id) AND NOT x.is_speaker))) AS importance_score,
       weight::bigint, stands_alone, judged_by, confidence,
       (SELECT c.newer FROM memory_store.contests c WHERE (c.container, c.older) = (m.container, m.id)
        ORDER BY c.since DESC, c.newer DESC LIMIT 1) AS contested_by
FROM memory_store.memories m
WHERE memory_store.in_scope(container);
COMMENT ON VIEW memory.versions IS 'Every memory in every state: current, superseded, expired or forgotten.';

CREATE OR REPLACE VIEW memory.memories WITH (security_invoker) AS
SELECT * FROM memory.versions WHERE is_latest AND NOT is_forgotten;
COMMENT ON VIEW memory.memories IS 'The current memories. INSERT adds, UPDATE writes a new version, DELETE forgets.';

CREATE OR REPLACE VIEW memory.sources WITH (security_invoker) AS
SELECT s.container, s.told_as AS memory_id, s.document_id, s.message_id, c.id AS chunk_id,
       length(convert_from(substr(convert_to(c.content, 'UTF8'), 1, s.span_start), 'UTF8')) AS span_start,
       length(convert_from(substr(convert_to(c.content, 'UTF8'), 1, s.span_end), 'UTF8')) AS span_end,
       coalesce(
           convert_from(substr(convert_to(c.content, 'UTF8'), s.span_start + 1, s.span_end - s.span_start), 'UTF8'),
           s.content) AS content,
       s.origin, s.role, s.speaker, s.source, s.said_at, s.withdrawn_at
FROM (SELECT *, memory_id AS told_as FROM memory_store.sayings WHERE origin <> 'merged'
      UNION ALL
      SELECT s.*, m.merged_into
      FROM memory_store.memories m JOIN memory_store.sayings s ON (s.container, s.memory_id) = (m.container, m.id)
      WHERE m.merged_into IS NOT NULL) s
LEFT JOIN memory_store.chunks c ON (c.container, c.ord) = (s.container, s.chunk_ord)
WHERE memory_store.in_scope(s.container);
COMMENT ON VIEW memory.sources IS 'Each saying of a memory. The span counts characters of the chunk, from 0.';

CREATE TYPE memory.contest AS (
    id uuid,
    content text,
    said_at timestamptz,
    contested_by uuid,
    newer_content text,
    newer_said_at timestamptz,
    confidence float8,
    judged_by text
);
COMMENT ON TYPE memory.contest IS 'A current memory, and a later one that probably updates it.';

CREATE OR REPLACE FUNCTION mem_contested(container text, options jsonb DEFAULT '{}')
RETURNS SETOF memory.contest LANGUAGE c ROWS 10 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_contested IS 'The memories that may be outdated and await review, the likeliest first.';

CREATE OR REPLACE FUNCTION mem_review(container text, id uuid, action text, options jsonb DEFAULT '{}')
    RETURNS SETOF memory.review LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_review IS 'Settles an inference or a contest: approve, decline, or undo either. Returns the new state.';

COMMENT ON TYPE memory.review IS 'The state of a reviewed memory. review_status is approved, declined or NULL.';

CREATE OR REPLACE VIEW memory.documents WITH (security_invoker) AS
SELECT d.container, d.id, d.custom_id,
       (SELECT coalesce(string_agg(
                   m.opening
                   || (SELECT coalesce(string_agg(c.content, '' ORDER BY c.position), '')
                       FROM memory_store.chunks c
                       WHERE (c.container, c.document_id, c.turn) = (m.container, m.document_id, m.turn))
                   || m.closing,
                   '' ORDER BY m.turn), '')
        FROM memory_store.messages m
        WHERE (m.container, m.document_id) = (d.container, d.id)) AS content,
       coalesce((SELECT CASE WHEN bool_or(j.status <> 'failed') THEN 'queued'
                             WHEN bool_or(j.kind = 'judge') THEN 'failed' END
                 FROM memory_store.jobs j
                 WHERE (j.container, j.subject) = (d.container, d.id)
                   AND j.kind IN ('extract', 'judge') AND j.status <> 'done'),
                (SELECT 'queued' FROM memory_store.jobs j
                 WHERE j.container = d.container AND j.run_at IS NOT NULL AND j.kind = 'embed' AND NOT EXISTS (
                     SELECT FROM memory_store.vectors v
                     WHERE v.container = d.container AND v.ord = (
                         SELECT c.ord FROM memory_store.chunks c WHERE (c.container, c.document_id) = (d.container, d.id)
                         ORDER BY c.turn DESC, c.position DESC LIMIT 1))
                 LIMIT 1),
                (SELECT 'failed' FROM memory_store.chunks c
                 WHERE (c.container, c.document_id) = (d.container, d.id) AND c.is_unread AND c.forgotten IS NULL
                 LIMIT 1),
                'done') AS status,
       d.source, d.importance, d.context, d.extract_facts, d.metadata,
       d.said_at, d.created_at, d.updated_at, d.forgotten_at
FROM memory_store.documents d
WHERE memory_store.in_scope(d.container);
COMMENT ON VIEW memory.documents IS 'Text as it arrived.';

CREATE TYPE memory.reread AS (added bigint, withdrawn bigint, retired bigint, revived bigint);
COMMENT ON TYPE memory.reread IS 'How many memories mem_reread changed, in each way.';

CREATE OR REPLACE FUNCTION mem_reread(container text, options jsonb DEFAULT '{}')
RETURNS SETOF memory.reread LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_reread IS 'Reads and judges a container''s text again with the present models. What callers did stays.';

-- No dump holds this row, and a subscriber would collide on it.
DO $$
BEGIN
    IF to_regclass('pg_catalog.pg_dist_partition') IS NULL THEN
        DELETE FROM memory_store.models WHERE id = 0;
    ELSIF citus_is_coordinator() OR NOT EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = 'memory_store.models'::regclass) THEN
        DELETE FROM memory_store.models WHERE id = 0;
    END IF;
END
$$;
CALL memory_store.alter_with_shards('memory_store.endpoint_calls', 'ALTER TABLE %s REPLICA IDENTITY FULL');
CALL memory_store.alter_with_shards('memory_store.grants', 'CREATE INDEX ON %s (role, role_name)');
CALL memory_store.alter_with_shards('memory_store.grants', 'CREATE INDEX ON %s (role_name, role)');
CALL memory_store.alter_with_shards('memory_store.documents', 'CREATE INDEX ON %s (container, forget_batch) WHERE forget_batch IS NOT NULL');
ALTER TABLE memory_store.follows
    ALTER source DROP NOT NULL, ADD checked_to text[], ADD next_check timestamptz NOT NULL DEFAULT '-infinity',
    ADD source_name text, ADD shape text, ADD is_stopped boolean NOT NULL DEFAULT false,
    ADD expressions jsonb NOT NULL DEFAULT '{}', ADD checked_at timestamptz NOT NULL DEFAULT '-infinity';

CREATE OR REPLACE VIEW memory.follows WITH (security_invoker) AS
SELECT f.source::text, f.content_column, f.container_column, pg_get_userbyid(f.role)::text AS role, f.options,
       f.scanned_to IS NOT NULL AS is_backfilling, q.pending, q.failing, coalesce(f.scan_error, q.error) AS last_error,
       f.label
FROM memory_store.follows f,
     LATERAL (SELECT count(*) AS pending, count(error) AS failing, max(error) AS error
              FROM memory_store.follow_queue WHERE follow_id = f.id) q
WHERE NOT f.is_stopped;
COMMENT ON VIEW memory.follows IS 'The tables that memory follows, and how far behind it is. A role sees its own.';

CREATE OR REPLACE FUNCTION memory_store.table_tree(source regclass) RETURNS SETOF oid
    LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE tree (id) AS (SELECT source::oid UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = id)
    SELECT id FROM tree
$$;

CREATE OR REPLACE FUNCTION memory_store.table_shape(follow uuid, source regclass) RETURNS text
    LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT encode(sha256(convert_to(concat(
        source, ARRAY(SELECT k FROM memory_store.primary_key(source) k),
        ARRAY(SELECT (id, tgname, tgenabled) FROM memory_store.table_tree(source) id
              LEFT JOIN pg_trigger ON tgrelid = id AND starts_with(tgname, 'memory_follow_' || right(follow::text, 12))
              ORDER BY id, tgname)), 'UTF8')), 'hex')
$$;

CREATE OR REPLACE FUNCTION memory_store.enqueue_changes() RETURNS trigger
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

CREATE OR REPLACE FUNCTION memory_store.set_follow_triggers(follow uuid, source regclass, wanted boolean) RETURNS void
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

CALL memory_store.alter_with_shards('memory_store.memories', $$CREATE INDEX ON %s (container, (
    CASE WHEN kind = 'instruction' THEN 0 WHEN weight = 3 OR importance = 'critical' THEN 1
         WHEN is_static OR (weight = 2 AND kind = 'fact') THEN 2 WHEN weight > 0 AND stands_alone THEN 3 END
), last_said_at) WHERE weight IS NOT NULL$$);
ALTER TYPE memory.hit ADD ATTRIBUTE valid_from timestamptz, ADD ATTRIBUTE valid_until timestamptz;

CALL memory_store.alter_with_shards('memory_store.containers', 'ALTER TABLE %s ADD rules bigint NOT NULL DEFAULT 0');
CALL memory_store.alter_with_shards('memory_store.containers', 'CREATE INDEX ON %s (rules)');

CREATE FUNCTION mem_text(container text, id uuid, options jsonb DEFAULT '{}')
    RETURNS text LANGUAGE c COST 1000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_text IS 'A document or a passage as it was written, with what was forgotten masked.';

CALL memory_store.alter_with_shards('memory_store.messages', 'ALTER TABLE %s ADD time_zone text, ALTER time_zone SET STATISTICS 0');
CALL memory_store.alter_with_shards('memory_store.chunks', 'ALTER TABLE %s ADD marks bytea, ALTER marks SET STATISTICS 0');
CREATE INDEX ON memory_store.followed_rows (content_digest, target);

ALTER TYPE memory.forgotten ADD ATTRIBUTE container text;
ALTER TYPE memory.erased ADD ATTRIBUTE container text;

-- On a table that a follow's expressions read. The arguments are the follow and the columns that they read.
CREATE FUNCTION memory_store.enqueue_comparison() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    has_changed boolean := true;
BEGIN
    BEGIN
        IF TG_OP = 'UPDATE' THEN
            EXECUTE format(
                'SELECT EXISTS (SELECT format(''%%s'', ROW(%1$s)) FROM new_rows r
                                EXCEPT ALL SELECT format(''%%s'', ROW(%1$s)) FROM old_rows r)',
                (SELECT string_agg(format('r.%I', attname), ', ') FROM pg_attribute
                 WHERE attrelid = TG_RELID AND attname = ANY (TG_ARGV[1:])))
            INTO has_changed;
        END IF;
        IF has_changed THEN
            INSERT INTO memory_store.follow_queue (follow_id, key) VALUES (TG_ARGV[0]::uuid, '{}');
            PERFORM memory_store.wake_worker();
        END IF;
    EXCEPTION WHEN OTHERS THEN
        RAISE WARNING 'memory missed a change to %: %', TG_RELID::regclass, SQLERRM USING HINT = 'It is found within hours.';
    END;
    RETURN NULL;
END
$$;

-- `reads` has the numbers of the columns by table, with 0 for the whole row. Of a parent only updates count: a new one
-- has no children yet, and deleting one changes them.
CREATE FUNCTION memory_store.set_watch_triggers(follow uuid, source regclass, reads jsonb) RETURNS void
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    prefix text := format('memory_watch_%s_', right(follow::text, 12));
    target regclass;
    trigger name;
    operation text;
    arguments text;
BEGIN
    FOR target, trigger IN SELECT tgrelid, tgname FROM pg_trigger WHERE starts_with(tgname, prefix) LOOP
        EXECUTE format('DROP TRIGGER IF EXISTS %I ON %s', trigger, target);
    END LOOP;
    FOR target, operation, arguments IN
        WITH RECURSIVE parents (id) AS (
            SELECT source::oid UNION SELECT confrelid FROM pg_constraint JOIN parents ON conrelid = id AND contype = 'f')
        SELECT member, o.name, concat_ws(', ', quote_literal(follow), string_agg(quote_literal(a.attname), ', '))
        FROM jsonb_each(reads) AS r (id, columns)
        CROSS JOIN memory_store.table_tree(r.id::oid) AS member
        CROSS JOIN unnest('{insert, update, delete, truncate}'::text[]) AS o (name)
        JOIN pg_class c ON c.oid = member AND c.relkind <> 'f' AND c.relpersistence <> 't'
        LEFT JOIN pg_attribute a ON a.attrelid = r.id::oid AND a.attnum > 0 AND NOT a.attisdropped
            AND (r.columns @> '0' OR r.columns @> to_jsonb(a.attnum))
        WHERE o.name = 'update' OR r.id::oid NOT IN (SELECT p.id FROM parents p WHERE p.id <> source)
        GROUP BY member, o.name
    LOOP
        EXECUTE format('CREATE TRIGGER %I AFTER %s ON %s %s EXECUTE FUNCTION memory_store.enqueue_comparison(%s)',
                       prefix || operation, operation, target,
                       CASE operation WHEN 'update' THEN 'REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows' END,
                       arguments);
    END LOOP;
END
$$;

REVOKE EXECUTE ON FUNCTION memory_store.enqueue_comparison, memory_store.set_watch_triggers FROM PUBLIC;
ALTER TYPE memory.explanation ADD ATTRIBUTE id uuid;

DROP PROCEDURE memory_store.alter_with_shards;

-- A dump by the database's owner needs the library (src/pg/dump.rs) before its query is rewritten. Only the check on a
-- literal of a domain's array runs that early.
CREATE FUNCTION memory_store.prepare_dump() RETURNS boolean LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF row_security_active('memory_store.memories') THEN
        PERFORM memory_store.in_scope('', '*');
    END IF;
    RETURN true;
END
$$;
CREATE DOMAIN memory_store.dumping AS boolean CHECK (memory_store.prepare_dump());

DO $$
DECLARE
    stored record;
BEGIN
    FOR stored IN
        SELECT c.oid, c.relname
        FROM pg_class c JOIN pg_depend d ON (d.classid, d.objid, d.deptype) = ('pg_class'::regclass, c.oid, 'e')
        WHERE c.relnamespace = 'memory_store'::regnamespace AND c.relkind = 'r' AND c.relpersistence = 'p'
    LOOP
        PERFORM pg_extension_config_dump(stored.oid, concat_ws(' AND ',
            'WHERE ''{t}''::memory_store.dumping[] IS NOT NULL',
            CASE WHEN stored.relname IN ('grants', 'api_keys', 'follows') THEN 'role IN (SELECT oid FROM pg_catalog.pg_roles)' END,
            CASE WHEN stored.relname = 'follows' THEN '(source IS NULL OR source IN (SELECT oid FROM pg_catalog.pg_class))' END));
    END LOOP;
END
$$;
