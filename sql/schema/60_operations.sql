CREATE FUNCTION mem_export(container text, options jsonb DEFAULT '{}')
    RETURNS SETOF jsonb LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_export IS 'A whole container, with its history, as the records of a JSON Lines file.';

CREATE FUNCTION mem_import(container text, records jsonb[], options jsonb DEFAULT '{}')
    RETURNS bigint LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_import IS 'Loads records from mem_export, in order, and returns how many were new.';

CREATE FUNCTION mem_merge_containers(keep text, other text, options jsonb DEFAULT '{}')
    RETURNS bigint LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_merge_containers IS
    'Moves everything in one container into another, settles their conflicts, and returns how many records moved.';

CREATE TYPE memory.violation AS (container text, invariant text, subject text);
COMMENT ON TYPE memory.violation IS 'One thing that mem_check found wrong.';

CREATE FUNCTION mem_check(container text DEFAULT NULL, options jsonb DEFAULT '{}')
    RETURNS SETOF memory.violation LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_check IS 'Verifies the storage of a container, or of all that the caller reads. No rows is good.';
