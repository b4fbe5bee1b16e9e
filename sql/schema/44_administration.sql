CREATE FUNCTION mem_configure(container text, settings jsonb, options jsonb DEFAULT '{}')
    RETURNS jsonb LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_configure IS
    'Changes settings for a container, a prefix ending in *, or with NULL the database. Returns those now in force.';

CREATE FUNCTION mem_settings(container text, options jsonb DEFAULT '{}')
    RETURNS jsonb LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_settings IS 'The settings in force for a container.';

CREATE FUNCTION memory_store.known_settings() RETURNS TABLE (name text, default_value jsonb, description text)
    LANGUAGE c STABLE ROWS 20 AS 'MODULE_PATHNAME', 'mem_known_settings';

CREATE VIEW memory.settings WITH (security_invoker) AS
SELECT name, default_value, description FROM memory_store.known_settings();
COMMENT ON VIEW memory.settings IS 'Every setting that mem_configure takes, with its default and its meaning.';

CREATE VIEW memory.configuration WITH (security_invoker) AS
SELECT pattern AS containers, settings
FROM memory_store.settings
WHERE memory_store.in_scope(pattern)
UNION ALL
SELECT container, settings
FROM memory_store.own_settings
WHERE memory_store.in_scope(container);
COMMENT ON VIEW memory.configuration IS 'What mem_configure has set. The pattern * is the whole database.';

GRANT SELECT ON memory.settings, memory.configuration TO PUBLIC;

CREATE TYPE memory.status_item AS (item text, value text, ok boolean, hint text);
COMMENT ON TYPE memory.status_item IS 'One line of mem_status.';

CREATE FUNCTION mem_status(options jsonb DEFAULT '{}')
    RETURNS SETOF memory.status_item LANGUAGE c ROWS 8 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_status IS 'Versions, model and worker, each with a hint if something needs fixing.';
