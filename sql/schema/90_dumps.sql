-- What pg_dump takes: every logged table, less the rows that name a role or a table that has been dropped, since the
-- number left behind could be another's on the server that restores it.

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
