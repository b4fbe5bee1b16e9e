-- name: create
SELECT to_json(k) FROM mem_create_api_key($1, $2, $3, $4, $5) k

-- name: check
SELECT to_json(k) FROM mem_check_api_key($1) k

-- name: list
SELECT coalesce(json_agg(k ORDER BY created_at), '[]') FROM memory.api_keys k

-- name: revoke
SELECT 'null'::json FROM mem_revoke_api_key($1)

-- name: is_scoped
SELECT to_json(EXISTS (SELECT FROM memory.api_keys WHERE id = $1 AND NOT '*' = ANY (containers)))
