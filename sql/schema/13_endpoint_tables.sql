-- Only the name of a key's variable or file is stored, never the key.
CREATE TABLE memory_store.endpoints (
    name text COLLATE "C" PRIMARY KEY,
    provider text NOT NULL,
    url text NOT NULL,
    model text NOT NULL,
    key_env text,
    options jsonb NOT NULL,
    -- Jobs wait until then. Only jobs and administrators write these, in short transactions.
    paused_at timestamptz,
    paused_until timestamptz,
    pause_reason text,
    -- Whether the pause is for a bad key or the like, which callers need not try either.
    is_misconfigured boolean NOT NULL DEFAULT false,
    -- The rows of endpoint_calls that have been added up.
    calls bigint NOT NULL DEFAULT 0,
    failures bigint NOT NULL DEFAULT 0,
    input_tokens bigint NOT NULL DEFAULT 0,
    output_tokens bigint NOT NULL DEFAULT 0,
    milliseconds float8 NOT NULL DEFAULT 0,
    called_at timestamptz,
    failed_at timestamptz,
    error text
);

-- Callers only append, so they never wait for each other. Maintenance adds the rows up, on each node.
CREATE TABLE memory_store.endpoint_calls (
    endpoint text COLLATE "C" NOT NULL,
    calls bigint NOT NULL,
    failures bigint NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    milliseconds float8 NOT NULL,
    called_at timestamptz NOT NULL,
    failed_at timestamptz,
    -- Quotes neither the request nor the reply.
    error text
);
CREATE INDEX ON memory_store.endpoint_calls (endpoint);
-- It has no key, and a publication would otherwise forbid deleting from it.
ALTER TABLE memory_store.endpoint_calls REPLICA IDENTITY FULL;


ALTER TABLE memory_store.endpoints ENABLE ROW LEVEL SECURITY;
ALTER TABLE memory_store.endpoint_calls ENABLE ROW LEVEL SECURITY;
CREATE POLICY owner ON memory_store.endpoints FOR SELECT USING (pg_has_role('pg_database_owner', 'USAGE'));
CREATE POLICY owner ON memory_store.endpoint_calls FOR SELECT USING (pg_has_role('pg_database_owner', 'USAGE'));
GRANT SELECT ON memory_store.endpoints, memory_store.endpoint_calls TO PUBLIC;
