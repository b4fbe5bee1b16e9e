CREATE FUNCTION mem_forget(
    container text,
    id uuid DEFAULT NULL,
    content text DEFAULT NULL,
    reason text DEFAULT NULL,
    options jsonb DEFAULT '{}'
) RETURNS uuid LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_forget IS 'Hides a memory, a passage or all that a document said, until mem_restore.';

CREATE FUNCTION mem_restore(container text, id uuid, options jsonb DEFAULT '{}')
    RETURNS bigint LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_restore IS 'Brings back a forgotten memory, passage, document or batch, and returns a count.';

CREATE TYPE memory.erased AS (id uuid, kind text, content text, count bigint, container text);
COMMENT ON TYPE memory.erased IS 'One thing erased, and how many rows went with it. Only a dry run fills content.';

CREATE FUNCTION mem_erase(container text, id uuid, options jsonb DEFAULT '{}')
    RETURNS SETOF memory.erased LANGUAGE c ROWS 5 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_erase IS 'Permanently removes a memory with all its versions, or a document.';

CREATE FUNCTION mem_erase_container(container text, options jsonb DEFAULT '{}')
    RETURNS SETOF memory.erased LANGUAGE c ROWS 4 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_erase_container IS 'Permanently removes a container and everything in it.';
