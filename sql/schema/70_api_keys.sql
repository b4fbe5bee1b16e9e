-- A key belongs to the role that made it. It works only through a server that connects as that role, so it can
-- narrow the role's grants and never widen them.
CREATE TABLE memory_store.api_keys (
    id uuid PRIMARY KEY,
    -- SHA-256 of the secret, which has too much entropy to need a salt.
    digest bytea NOT NULL UNIQUE,
    role regrole NOT NULL,
    role_name text COLLATE "C" NOT NULL,
    name text NOT NULL,
    containers text[] NOT NULL,
    access text NOT NULL CHECK (access IN ('read', 'write')),
    rate_limit bigint,
    rate_window_ms bigint NOT NULL,
    created_at timestamptz NOT NULL,
    expires_at timestamptz,
    revoked_at timestamptz
);

ALTER TABLE memory_store.api_keys ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON memory_store.api_keys FOR SELECT
    USING (pg_has_role('pg_database_owner', 'USAGE') OR pg_has_role(memory_store.grantee(role, role_name), 'USAGE'));
GRANT SELECT ON memory_store.api_keys TO PUBLIC;

CREATE VIEW memory.api_keys WITH (security_invoker) AS
SELECT id, pg_get_userbyid(memory_store.grantee(role, role_name))::text AS role, name, containers, access,
       rate_limit, rate_window_ms, created_at, expires_at, revoked_at
FROM memory_store.api_keys;
COMMENT ON VIEW memory.api_keys IS 'The keys of memory-server, without their secrets. An ordinary role sees its own.';
GRANT SELECT ON memory.api_keys TO PUBLIC;

CREATE TYPE memory.new_api_key AS (id uuid, secret text);
COMMENT ON TYPE memory.new_api_key IS 'A key that has just been made. Its secret cannot be shown again.';

CREATE FUNCTION mem_create_api_key(
    name text,
    containers text[] DEFAULT '{*}',
    access text DEFAULT 'write',
    expires_at timestamptz DEFAULT NULL,
    options jsonb DEFAULT '{}'
) RETURNS SETOF memory.new_api_key LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_create_api_key IS 'Makes a key for a memory-server that connects as the current role.';

CREATE FUNCTION mem_revoke_api_key(id uuid, options jsonb DEFAULT '{}')
    RETURNS void LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_revoke_api_key IS 'Stops a key from working, at once and for good.';

CREATE FUNCTION mem_check_api_key(digest bytea, options jsonb DEFAULT '{}')
    RETURNS SETOF memory.api_keys LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_check_api_key IS 'The current role''s working key whose secret has this SHA-256, if any.';
