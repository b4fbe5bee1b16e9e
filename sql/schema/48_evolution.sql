CREATE FUNCTION mem_evolve(container text, at timestamptz DEFAULT now(), options jsonb DEFAULT '{}')
    RETURNS SETOF memory.events LANGUAGE c ROWS 10 COST 100000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_evolve IS
    'Expires, ranks, decays, merges, resolves, summarises and infers. Returns an event for each change.';

CREATE TYPE memory.inference AS (
    id uuid,
    content text,
    support bigint,
    support_ids uuid[],
    created_at timestamptz,
    updated_at timestamptz,
    metadata jsonb
);
COMMENT ON TYPE memory.inference IS 'A guess that awaits review, and the memories that it derives from.';

CREATE FUNCTION mem_inferred(container text, options jsonb DEFAULT '{}')
    RETURNS SETOF memory.inference LANGUAGE c ROWS 10 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_inferred IS 'The inferences that await review, best supported first.';

CREATE TYPE memory.contest AS (
    id uuid,
    content text,
    said_at timestamptz,
    contested_by uuid,
    newer_content text,
    newer_said_at timestamptz,
    confidence float8,
    judged_by text
);
COMMENT ON TYPE memory.contest IS 'A current memory, and a later one that probably updates it.';

CREATE FUNCTION mem_contested(container text, options jsonb DEFAULT '{}')
RETURNS SETOF memory.contest LANGUAGE c ROWS 10 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_contested IS 'The memories that may be outdated and await review, the likeliest first.';

CREATE TYPE memory.review AS (id uuid, is_inference boolean, is_forgotten boolean, review_status text);
COMMENT ON TYPE memory.review IS 'The state of a reviewed memory. review_status is approved, declined or NULL.';

CREATE FUNCTION mem_review(container text, id uuid, action text, options jsonb DEFAULT '{}')
    RETURNS SETOF memory.review LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_review IS 'Settles an inference or a contest: approve, decline, or undo either. Returns the new state.';
