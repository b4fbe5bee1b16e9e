-- name: make_secret
SELECT 'sm_' || encode(sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())), 'hex')

-- name: create
INSERT INTO memory_store.api_keys
    (id, digest, role, role_name, name, containers, access, rate_limit, rate_window_ms, created_at, expires_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, now(), $10)

-- name: is_held_by
SELECT pg_has_role($2, memory_store.grantee(role, role_name), 'USAGE') FROM memory_store.api_keys WHERE id = $1

-- name: revoke
UPDATE memory_store.api_keys SET revoked_at = coalesce(revoked_at, $2) WHERE id = $1

-- name: check
SELECT id, pg_get_userbyid($2)::text, name, containers, access, rate_limit, rate_window_ms,
       created_at, expires_at, revoked_at
FROM memory_store.api_keys
WHERE digest = $1 AND memory_store.grantee(role, role_name) = $2
  AND revoked_at IS NULL AND (expires_at IS NULL OR expires_at > now())
