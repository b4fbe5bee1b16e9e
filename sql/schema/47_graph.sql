CREATE FUNCTION mem_add_entity(
    container text,
    name text,
    id text DEFAULT NULL,
    entity_type text DEFAULT NULL,
    aliases text[] DEFAULT '{}',
    properties jsonb DEFAULT '{}',
    options jsonb DEFAULT '{}'
) RETURNS text LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_add_entity IS 'Stores an entity, or adds to the one with this id or name. Returns its id.';

CREATE FUNCTION mem_add_entities(container text, entities jsonb, options jsonb DEFAULT '{}')
    RETURNS text[] LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_add_entities IS 'mem_add_entity for an array of objects. Returns their ids, in order.';

CREATE FUNCTION mem_add_edge(
    container text,
    source text,
    relation_type text,
    target text,
    id text DEFAULT NULL,
    description text DEFAULT '',
    weight float8 DEFAULT 1,
    valid_from timestamptz DEFAULT NULL,
    valid_until timestamptz DEFAULT NULL,
    priority bigint DEFAULT 0,
    importance text DEFAULT 'medium',
    properties jsonb DEFAULT '{}',
    options jsonb DEFAULT '{}'
) RETURNS text LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_add_edge IS 'Stores an edge between two entities, given by id or name, and returns its id.';

CREATE FUNCTION mem_add_edges(container text, edges jsonb, options jsonb DEFAULT '{}')
    RETURNS text[] LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_add_edges IS
    'Stores edges given as in memory.edges.record. With a NULL container, their user_id and memory_id choose it.';

CREATE FUNCTION mem_supersede_edge(
    container text, id text, end_time timestamptz DEFAULT now(), options jsonb DEFAULT '{}'
) RETURNS text LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_supersede_edge IS 'Ends an edge, and returns its id.';

CREATE FUNCTION mem_edges(
    container text,
    entity text DEFAULT NULL,
    relation_type text DEFAULT NULL,
    valid_at timestamptz DEFAULT now(),
    depth bigint DEFAULT 1,
    options jsonb DEFAULT '{}'
) RETURNS SETOF memory.edges LANGUAGE c ROWS 50 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_edges IS 'The edges that hold at a time, within some steps of an entity, nearest first.';

CREATE FUNCTION mem_merge_entities(container text, keep text, other text, options jsonb DEFAULT '{}')
    RETURNS text LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_merge_entities IS 'Makes the names of one entity aliases of another, and returns that one''s id.';

CREATE FUNCTION mem_split_entity(container text, alias text, options jsonb DEFAULT '{}')
    RETURNS text LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_split_entity IS 'Makes an alias an entity of its own for good, and returns its id.';

CREATE FUNCTION mem_erase_edge(container text, id text, options jsonb DEFAULT '{}')
    RETURNS SETOF memory.erased LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_erase_edge IS 'Permanently removes an edge that was loaded directly.';
