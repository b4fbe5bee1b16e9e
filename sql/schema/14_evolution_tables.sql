-- What lets a pass skip all that has not changed. Losing any of it costs only time.

CREATE TABLE memory_store.progress (
    container text COLLATE "C" PRIMARY KEY,
    -- The time that the last pass was run for.
    evolved_at timestamptz,
    -- The memories below this ordinal have been examined, under these settings.
    next_ord integer NOT NULL DEFAULT 0,
    settings bigint NOT NULL DEFAULT 0,
    ranked_at timestamptz,
    ranked_edges bigint NOT NULL DEFAULT 0,
    graph_changes bigint NOT NULL DEFAULT 0,
    -- When an edge next starts or ends, and when something can next fade.
    next_boundary timestamptz,
    next_fading timestamptz,
    -- Since when writes have kept putting the next pass off.
    put_off_since timestamptz
) WITH (fillfactor = 70);

-- Memories whose state has changed since they were examined.
CREATE TABLE memory_store.revisits (
    container text COLLATE "C" NOT NULL,
    memory_id uuid NOT NULL,
    PRIMARY KEY (container, memory_id)
);

-- Finds the memories that a new one might merge with, or support an inference with.
CREATE TABLE memory_store.cues (
    container text COLLATE "C" NOT NULL,
    key bigint NOT NULL,
    born bigint NOT NULL,
    memory_id uuid NOT NULL,
    PRIMARY KEY (container, key, born)
);
CREATE INDEX ON memory_store.cues (container, memory_id) WHERE memory_id IS NOT NULL;

-- The keys of inferences that a caller turned down and that have since been erased. This is kept for good.
CREATE TABLE memory_store.refusals (
    container text COLLATE "C" NOT NULL,
    key bigint NOT NULL,
    PRIMARY KEY (container, key)
);
