CREATE TYPE memory.forgotten AS (id uuid, hit text, content text, score float8, batch_id uuid, container text);
COMMENT ON TYPE memory.forgotten IS 'One memory, passage or edge that mem_forget_matching takes. A dry run has no batch_id.';

CREATE FUNCTION mem_forget_matching(
    container text,
    query text,
    dry_run boolean DEFAULT true,
    max_forget bigint DEFAULT 100,
    reason text DEFAULT NULL,
    only_ids uuid[] DEFAULT NULL,
    options jsonb DEFAULT '{}'
) RETURNS SETOF memory.forgotten LANGUAGE c ROWS 10 COST 100000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_forget_matching IS 'Hides what is about a topic, as one batch. By default it only previews.';

CREATE FUNCTION mem_erase_matching(container text, query text, dry_run boolean DEFAULT true, options jsonb DEFAULT '{}')
    RETURNS SETOF memory.erased LANGUAGE c ROWS 10 COST 100000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_erase_matching IS
    'Permanently removes all that is about a person or topic, in every state. By default it only previews.';
