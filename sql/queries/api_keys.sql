-- name: create
WITH made AS (
    SELECT 'sm_' || encode(sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())), 'hex') AS secret
)
INSERT INTO memory_store.api_keys
    (id, digest, role, name, containers, access, rate_limit, rate_window_ms, created_at, expires_at)
SELECT gen_random_uuid(), sha256(convert_to(secret, 'UTF8')), $1, $2, $3, $4, $5, $6, now(), $7 FROM made
RETURNING id, (SELECT secret FROM made)

-- name: revoke
UPDATE memory_store.api_keys SET revoked_at = coalesce(revoked_at, now())
WHERE id = $1 AND ($3 OR pg_has_role($2, role, 'USAGE'))

-- name: check
SELECT id, pg_get_userbyid(role)::text, name, containers, access, rate_limit, rate_window_ms,
       created_at, expires_at, revoked_at
FROM memory_store.api_keys
WHERE digest = $1 AND role = $2 AND revoked_at IS NULL AND (expires_at IS NULL OR expires_at > now())
