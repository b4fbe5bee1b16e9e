CREATE TYPE memory.hit AS (
    container text,
    id uuid,
    hit text,
    content text,
    score float8,
    source text,
    document_id uuid,
    custom_id text,
    message_id text,
    said_at timestamptz,
    event_at timestamptz,
    is_latest boolean,
    is_inference boolean,
    is_forgotten boolean,
    metadata jsonb,
    related jsonb,
    valid_from timestamptz,
    valid_until timestamptz
);
COMMENT ON TYPE memory.hit IS 'One result of mem_search.';

CREATE FUNCTION mem_search(
    container text,
    query text,
    k bigint DEFAULT 10,
    mode text DEFAULT 'hybrid',
    filter jsonb DEFAULT NULL,
    min_score float8 DEFAULT 0,
    also text[] DEFAULT '{}',
    asked_at timestamptz DEFAULT now(),
    as_of timestamptz DEFAULT NULL,
    known_at timestamptz DEFAULT NULL,
    include_forgotten boolean DEFAULT false,
    related boolean DEFAULT false,
    rerank boolean DEFAULT false,
    rewrite boolean DEFAULT false,
    record_use boolean DEFAULT true,
    embedding @extschema:vector@.vector DEFAULT NULL,
    options jsonb DEFAULT '{}'
) RETURNS SETOF memory.hit LANGUAGE c ROWS 10 COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_search IS 'Finds the memories and passages that answer a query, best first.';

CREATE FUNCTION mem_history(container text, id uuid, options jsonb DEFAULT '{}')
    RETURNS SETOF memory.versions LANGUAGE c ROWS 3 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_history IS 'The version chain of a memory, oldest first, with the reason for each step.';

CREATE FUNCTION mem_text(container text, id uuid, options jsonb DEFAULT '{}')
    RETURNS text LANGUAGE c COST 1000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_text IS 'A document or a passage as it was written, with what was forgotten masked.';

CREATE FUNCTION mem_embed(content text, options jsonb DEFAULT '{}')
    RETURNS @extschema:vector@.vector LANGUAGE c STABLE COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_embed IS 'The vector of a text, from the database''s embedding model.';

CREATE FUNCTION mem_filter_matches(metadata jsonb, filter jsonb)
    RETURNS boolean LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_filter_matches IS 'Whether metadata passes a filter of the kind that mem_search takes.';
