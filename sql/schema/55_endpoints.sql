CREATE VIEW memory.endpoints WITH (security_invoker) AS
SELECT e.name, e.provider, e.url, e.model, e.key_env, e.options,
       CASE WHEN e.paused_until > now() THEN e.paused_until END AS paused_until,
       c.calls, c.failures, c.input_tokens, c.output_tokens, c.mean_latency_ms, c.last_call_at,
       c.last_error, c.last_error_at
FROM memory_store.endpoints e,
     LATERAL (SELECT coalesce(sum(calls), 0)::bigint AS calls,
                     coalesce(sum(failures), 0)::bigint AS failures,
                     coalesce(sum(input_tokens), 0)::bigint AS input_tokens,
                     coalesce(sum(output_tokens), 0)::bigint AS output_tokens,
                     sum(milliseconds) / nullif(sum(calls), 0)::float8 AS mean_latency_ms,
                     max(called_at) FILTER (WHERE calls > 0) AS last_call_at,
                     (array_agg(error ORDER BY failed_at DESC NULLS LAST))[1] AS last_error,
                     max(failed_at) AS last_error_at
              FROM (SELECT e.name, e.calls, e.failures, e.input_tokens, e.output_tokens, e.milliseconds, e.called_at,
                           e.failed_at, e.error
                    UNION ALL
                    SELECT * FROM memory_store.endpoint_calls WHERE endpoint = e.name) counted) c;
COMMENT ON VIEW memory.endpoints IS
    'Each LLM endpoint with its calls, tokens, latency and last error. Only the database''s owner and superusers see rows.';
GRANT SELECT ON memory.endpoints TO PUBLIC;

CREATE FUNCTION mem_set_endpoint(
    name text,
    provider text,
    url text,
    model text,
    key_env text DEFAULT NULL,
    options jsonb DEFAULT '{}'
) RETURNS void LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_set_endpoint IS
    'Defines or replaces an LLM endpoint. key_env names a variable in the server''s environment. For superusers.';

CREATE FUNCTION mem_drop_endpoint(name text, options jsonb DEFAULT '{}')
    RETURNS void LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_drop_endpoint IS 'Removes an endpoint that nothing uses. For superusers.';

CREATE FUNCTION mem_test_endpoint(name text, options jsonb DEFAULT '{}')
    RETURNS SETOF memory.status_item LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_test_endpoint IS
    'Sends an endpoint one small request and says what is wrong. Success ends a pause. For superusers.';

CREATE FUNCTION mem_set_embedding_model(endpoint text, options jsonb DEFAULT '{}')
    RETURNS bigint LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_set_embedding_model IS
    'Re-embeds the database in the background with an endpoint''s model, or with ''builtin''. Returns how many containers have yet to switch. For superusers.';
