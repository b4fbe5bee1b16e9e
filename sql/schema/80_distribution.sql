-- Sharding by container on Citus. Nothing here is used on a single server.

-- Always empty. A query that names a container in it is sent to that container's node, and one that updates it counts
-- as a write: Citus then commits it with the rest of the transaction, and does not move the shard meanwhile.
CREATE TABLE memory_store.routes (container text COLLATE "C" PRIMARY KEY, nothing boolean);
GRANT SELECT, UPDATE (nothing) ON memory_store.routes TO PUBLIC;

CREATE FUNCTION memory_store.take_step(container text, role text, step text) RETURNS text
    LANGUAGE c AS 'MODULE_PATHNAME', 'mem_take_step';

-- Runs a query as the caller. `shape` gives its row type, and the arguments after `placeholder` its parameters.
CREATE FUNCTION memory_store.view_rows(shape anyelement, query text, VARIADIC placeholder "any") RETURNS SETOF anyelement
    LANGUAGE c ROWS 100 AS 'MODULE_PATHNAME', 'mem_view_rows';

-- mem_work for this node alone, within the scope that the caller had on the coordinator.
CREATE PROCEDURE memory_store.work(scope text, options jsonb) LANGUAGE c AS 'MODULE_PATHNAME', 'mem_work_here';

CREATE FUNCTION memory_store.distribute(shard_count integer) RETURNS void
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    shared constant name[] := '{api_keys, endpoints, grants, models, settings}';
    stored record;
BEGIN
    IF to_regclass('pg_catalog.pg_dist_node') IS NULL THEN
        RAISE EXCEPTION 'this database does not have Citus' USING ERRCODE = 'object_not_in_prerequisite_state',
            HINT = 'Install Citus, run CREATE EXTENSION citus, and add the nodes: see docs/scaling.md.';
    END IF;
    IF NOT citus_is_coordinator() OR NOT EXISTS (SELECT FROM pg_dist_node WHERE groupid = 0) THEN
        RAISE EXCEPTION 'this server is not registered as the coordinator' USING ERRCODE = 'object_not_in_prerequisite_state',
            HINT = 'Connect to the coordinator, and call citus_set_coordinator_host there first.';
    END IF;
    IF current_setting('shared_preload_libraries') || ',' || current_setting('session_preload_libraries') !~ '\mmemory\M' THEN
        RAISE EXCEPTION 'memory is not preloaded' USING ERRCODE = 'object_not_in_prerequisite_state',
            HINT = 'Set shared_preload_libraries = ''citus, memory'' on every node, and restart them.';
    END IF;

    -- Every call locks `routes` first, so this waits for those under way and holds back the rest.
    EXECUTE (SELECT 'LOCK ' || string_agg(oid::regclass::text, ', ' ORDER BY relname <> 'routes', relname) FROM pg_class
             WHERE relnamespace = 'memory_store'::regnamespace AND relkind = 'r' AND relname !~ '_\d+$');
    -- The guard against DROP EXTENSION, which otherwise the first write would make on whichever node it ran.
    CREATE OR REPLACE VIEW memory_store.stored_memories WITH (security_invoker) AS SELECT FROM memory_store.containers;
    FOR stored IN
        SELECT c.oid::regclass AS name, c.relname = ANY (shared) AS is_shared, c.relname = 'containers' AS is_first
        FROM pg_class c
        WHERE c.relnamespace = 'memory_store'::regnamespace AND c.relkind = 'r' AND c.relpersistence = 'p'
          AND (c.relname = ANY (shared) OR EXISTS (SELECT FROM pg_attribute WHERE (attrelid, attname) = (c.oid, 'container')))
          AND NOT EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = c.oid)
        ORDER BY is_first DESC, is_shared, c.relname
    LOOP
        IF stored.is_shared THEN
            PERFORM create_reference_table(stored.name);
        ELSIF stored.is_first THEN
            PERFORM create_distributed_table(
                stored.name, 'container', shard_count => coalesce(shard_count, current_setting('citus.shard_count')::integer));
        ELSE
            PERFORM create_distributed_table(stored.name, 'container', colocate_with => 'memory_store.containers');
        END IF;
        -- Citus leaves the old rows behind, out of erasure's reach.
        PERFORM truncate_local_data_after_distributing_table(stored.name);
    END LOOP;

    -- As the install script does, if it finds Citus. Row security still guards the tables.
    GRANT USAGE ON SCHEMA memory_store TO PUBLIC;
END
$$;

REVOKE EXECUTE ON FUNCTION memory_store.take_step, memory_store.distribute FROM PUBLIC;

CREATE FUNCTION mem_distribute(options jsonb DEFAULT '{}') RETURNS void LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_distribute IS 'Shards the storage by container across a Citus cluster. For superusers.';
