\echo Use "ALTER EXTENSION memory UPDATE" to load this file. \quit

-- A dump of 0.1.0 also restores straight into 0.2.0, where this script never runs. So it changes no rows: a new column
-- has a default that is right for old rows, and no column is dropped.

-- On Citus this script runs on every node, where the rows are in shards. `command` has %s for the table's name.
CREATE PROCEDURE memory_store.alter_with_shards(stored regclass, command text)
LANGUAGE plpgsql SET citus.enable_manual_changes_to_shards = on AS $$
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

DROP PROCEDURE memory_store.alter_with_shards;
