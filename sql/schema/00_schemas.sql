DO $$
BEGIN
    IF getdatabaseencoding() <> 'UTF8' THEN
        RAISE EXCEPTION 'memory needs a UTF8 database, and this one is %', getdatabaseencoding()
            USING ERRCODE = 'feature_not_supported',
                  HINT = 'Create a database with ENCODING ''UTF8'' and install the extension there.';
    END IF;
    -- The functions may have been asked to live beside the views.
    IF current_schema() <> 'memory' THEN
        CREATE SCHEMA memory;
        COMMENT ON SCHEMA memory IS 'The views and row types of the memory extension.';
    END IF;
END
$$;

GRANT USAGE ON SCHEMA memory TO PUBLIC;

-- Ordinary roles get no USAGE here, so they cannot name a storage table. The views read the tables with the caller's
-- rights, under row security. The functions check the caller's grants, then act as this schema's owner.
CREATE SCHEMA memory_store;
COMMENT ON SCHEMA memory_store IS 'Private storage of the memory extension. Use the views in schema memory.';
GRANT USAGE ON SCHEMA memory_store TO pg_database_owner;

-- Citus names shards in queries that it runs as the caller, and each node that it adds runs this script.
DO $$
BEGIN
    IF EXISTS (SELECT FROM pg_extension WHERE extname = 'citus') THEN
        GRANT USAGE ON SCHEMA memory_store TO PUBLIC;
    END IF;
END
$$;
