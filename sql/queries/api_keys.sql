-- name: make_secret() -> Option<String>
SELECT 'sm_' || encode(sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())), 'hex')

-- name: create(key: &ApiKey)
INSERT INTO memory_store.api_keys
    (id, digest, role, role_name, name, containers, access, rate_limit, rate_window_ms, created_at, expires_at)
VALUES ($key.id, $key.digest, $key.role, $key.role_name, $key.name, $key.containers, $key.access, $key.rate_limit,
        $key.rate_window_ms, now(), $key.expires_at)

-- name: is_held_by(id: Uuid, role: Oid) -> Option<bool>
SELECT pg_has_role($role, memory_store.grantee(role, role_name), 'USAGE') FROM memory_store.api_keys WHERE id = $id

-- name: revoke(id: Uuid, at: Time)
UPDATE memory_store.api_keys SET revoked_at = coalesce(revoked_at, $at) WHERE id = $id

-- name: check(digest: &[u8], role: Oid) -> Vec<CopiedRow>
SELECT id, pg_get_userbyid($role)::text, name, containers, access, rate_limit, rate_window_ms,
       created_at, expires_at, revoked_at
FROM memory_store.api_keys
WHERE digest = $digest AND memory_store.grantee(role, role_name) = $role
  AND revoked_at IS NULL AND (expires_at IS NULL OR expires_at > now())
