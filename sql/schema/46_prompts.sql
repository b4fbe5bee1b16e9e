CREATE TYPE memory.profile_entry AS (section text, id uuid, content text, said_at timestamptz);
COMMENT ON TYPE memory.profile_entry IS 'One memory of a profile. The section is static, dynamic or a bucket''s name.';

CREATE FUNCTION mem_profile(container text, options jsonb DEFAULT '{}')
    RETURNS SETOF memory.profile_entry LANGUAGE c ROWS 50 COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_profile IS 'What is lasting and what is recent in a container, and what falls in its buckets.';

CREATE FUNCTION mem_context(container text, query text, max_tokens bigint DEFAULT 1000, options jsonb DEFAULT '{}')
    RETURNS text LANGUAGE c COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_context IS 'Text for a prompt: the profile and what is relevant to a query, dated, within a budget.';

CREATE TYPE memory.answer AS (answer text, memory_ids uuid[], method text);
COMMENT ON TYPE memory.answer IS 'An answer, the memories or passages that it rests on, and how it was made.';

CREATE FUNCTION mem_answer(container text, question text, options jsonb DEFAULT '{}')
    RETURNS SETOF memory.answer LANGUAGE c ROWS 1 COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_answer IS 'Answers a question from memory, in one row.';

CREATE TYPE memory.explanation AS (returned boolean, rank bigint, score float8, reason text, signals jsonb, id uuid);
COMMENT ON TYPE memory.explanation IS 'Where a row stands in a search, and the points that each signal gave it.';

CREATE FUNCTION mem_explain(container text, query text, id uuid, options jsonb DEFAULT '{}')
    RETURNS SETOF memory.explanation LANGUAGE c ROWS 1 COST 10000 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_explain IS 'Why a memory or passage ranks where it does for a query, or why it is not returned.';
