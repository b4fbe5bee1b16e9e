-- One row for each name. An entity is the names that share an entity_id, which is the id of one of them. Edges and
-- mentions point at names, so merging and splitting entities rewrites neither.
CREATE TABLE memory_store.names (
    container text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    entity_id text COLLATE "C" NOT NULL,
    -- The name without case or accents.
    key text COLLATE "C" NOT NULL,
    name text NOT NULL,
    created_at timestamptz NOT NULL,
    -- A caller gave it, so it stays when no memory mentions it.
    is_declared boolean NOT NULL,
    -- A caller split it off, so maintenance leaves it alone.
    is_apart boolean NOT NULL DEFAULT false,
    -- An LLM has been asked whether it is another entity's name.
    is_compared boolean NOT NULL DEFAULT false,
    joined_by text CHECK (joined_by IN ('caller', 'spelling', 'evolution', 'llm')),
    entity_type text,
    properties jsonb NOT NULL DEFAULT '{}',

    -- Maintenance sets these on an entity's own row.
    full_name text,
    rank float8 NOT NULL DEFAULT 0,
    community_id uuid,
    PRIMARY KEY (container, id)
) WITH (fillfactor = 80);
CREATE INDEX ON memory_store.names (container, key) WHERE key IS NOT NULL;
CREATE INDEX ON memory_store.names (container, entity_id) WHERE entity_id IS NOT NULL;

CREATE TABLE memory_store.mentions (
    container text COLLATE "C" NOT NULL,
    memory_id uuid NOT NULL,
    name_id text COLLATE "C" NOT NULL,
    is_speaker boolean NOT NULL,
    PRIMARY KEY (container, memory_id, name_id)
);
CREATE INDEX ON memory_store.mentions (container, name_id) WHERE name_id IS NOT NULL;

-- An edge that a memory states takes its period, importance and visibility from that memory at each read.
CREATE TABLE memory_store.edges (
    container text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    source text COLLATE "C" NOT NULL,
    target text COLLATE "C" NOT NULL,
    relation_type text NOT NULL,
    -- relation_type in lower snake case.
    relation text COLLATE "C" NOT NULL,
    memory_id uuid,
    created_at timestamptz NOT NULL,
    weight float8 NOT NULL DEFAULT 1,
    priority bigint NOT NULL DEFAULT 0,
    valid_from timestamptz,
    valid_until timestamptz,

    -- What a conflict has left of its period, and the edge that it gave way to.
    ruled_from timestamptz,
    ruled_until timestamptz,
    superseded_by text COLLATE "C",

    -- The rest is only for an edge that was loaded directly. hit_id is its id in search results and events.
    hit_id uuid,
    ord integer,
    content text,
    description text,
    importance text,
    properties jsonb,
    -- The JSON that it was given as.
    record jsonb,
    used_at timestamptz,
    uses bigint NOT NULL DEFAULT 0,
    -- The rank of the greater hub at its ends, or 0.
    hub float8 NOT NULL DEFAULT 0,
    -- Without a batch, it faded.
    forgotten_at timestamptz,
    forget_batch uuid,
    PRIMARY KEY (container, id)
);
CREATE INDEX ON memory_store.edges (container, source) WHERE source IS NOT NULL;
CREATE INDEX ON memory_store.edges (container, target) WHERE target IS NOT NULL;
CREATE INDEX ON memory_store.edges (container, memory_id) WHERE memory_id IS NOT NULL;
CREATE INDEX ON memory_store.edges (container, ord) WHERE ord IS NOT NULL;
CREATE INDEX ON memory_store.edges (container, hit_id) WHERE hit_id IS NOT NULL;
CREATE INDEX ON memory_store.edges (container, forget_batch) WHERE forget_batch IS NOT NULL;

CREATE TABLE memory_store.communities (
    container text COLLATE "C" NOT NULL,
    id uuid NOT NULL,
    updated_at timestamptz NOT NULL,
    size bigint NOT NULL,
    name text NOT NULL,
    summary text NOT NULL,
    -- What the name and the summary rest on. They are shown only while all of it is current.
    edge_ids text[] COLLATE "C" NOT NULL,
    PRIMARY KEY (container, id)
);
