CREATE FUNCTION memory_store.readable(container text) RETURNS boolean
    LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'mem_readable';

-- The coordinator of a cluster fills in `scope`.
CREATE FUNCTION memory_store.in_scope(container text, scope text DEFAULT NULL) RETURNS boolean
    LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'mem_in_scope';

-- The role that a stored number and name stand for on this node.
CREATE FUNCTION memory_store.grantee(role regrole, name text) RETURNS oid
    LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'mem_grantee';

-- Gives each table with a container column the same treatment: row security, and no statistics on
-- columns that could hold a user's words, since erasure does not reach pg_statistic.
DO $$
DECLARE
    stored record;
    worded name;
BEGIN
    FOR stored IN
        SELECT c.oid::regclass AS name
        FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = 'container'
        WHERE c.relnamespace = 'memory_store'::regnamespace AND c.relkind = 'r'
        ORDER BY c.relname
    LOOP
        EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', stored.name);
        EXECUTE format(
            'CREATE POLICY readable ON %s FOR SELECT USING (memory_store.readable(container))', stored.name);
        EXECUTE format('GRANT SELECT ON %s TO PUBLIC', stored.name);
        FOR worded IN
            SELECT attname FROM pg_attribute
            WHERE attrelid = stored.name AND attnum > 0 AND attlen = -1 AND attname <> 'container'
        LOOP
            EXECUTE format('ALTER TABLE %s ALTER COLUMN %I SET STATISTICS 0', stored.name, worded);
        END LOOP;
    END LOOP;
END
$$;

ALTER TABLE memory_store.grants ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON memory_store.grants FOR SELECT
    USING (pg_has_role('pg_database_owner', 'USAGE') OR pg_has_role(memory_store.grantee(role, role_name), 'USAGE'));

ALTER TABLE memory_store.settings ENABLE ROW LEVEL SECURITY;
ALTER TABLE memory_store.settings ALTER COLUMN settings SET STATISTICS 0;
CREATE POLICY readable ON memory_store.settings FOR SELECT USING (memory_store.readable(pattern));

GRANT SELECT ON memory_store.grants, memory_store.settings, memory_store.models TO PUBLIC;

CREATE VIEW memory.grants WITH (security_invoker) AS
SELECT r.role::text, g.pattern AS containers, g.access
FROM memory_store.grants g, pg_get_userbyid(memory_store.grantee(g.role, g.role_name)) AS r (role)
WHERE to_regrole(quote_ident(r.role)) IS NOT NULL;
COMMENT ON VIEW memory.grants IS 'Which roles reach which containers. An ordinary role sees its own grants.';
GRANT SELECT ON memory.grants TO PUBLIC;

CREATE FUNCTION mem_grant(role text, containers text, access text DEFAULT 'write', options jsonb DEFAULT '{}')
    RETURNS void LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_grant IS 'Gives a role read, write or admin access to a container, or to a prefix ending in *.';

CREATE FUNCTION mem_revoke(role text, containers text, options jsonb DEFAULT '{}')
    RETURNS void LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_revoke IS 'Takes back the grant that mem_grant made with the same role and containers.';
