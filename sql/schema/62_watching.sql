-- Noticing changes to the other tables that a followed table's expressions read.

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
