-- Every table here is keyed by container first. There are no foreign keys or triggers, so a dump restores in any
-- order and the tables can be sharded; one writer at a time per container keeps them consistent.
-- Secondary indexes are partial so that a generic plan can pick one only for a query that names its column.

CREATE TABLE memory_store.containers (
    container text COLLATE "C" PRIMARY KEY,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    -- Marks the last transaction that wrote, which then need not update this row again.
    writer bigint NOT NULL,
    -- The model that it is searched with: the active one, unless it is being embedded again.
    model smallint NOT NULL DEFAULT 0,
    -- False if release 0.1.0 stored it. Its next write derives the verdicts from its chains.
    has_verdicts boolean NOT NULL DEFAULT false,
    -- The fingerprint of the rules that its terms and keys are made by, or that a queued job will make them by.
    rules bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 70);
CREATE INDEX ON memory_store.containers (rules);

CREATE TABLE memory_store.own_settings (
    container text COLLATE "C" PRIMARY KEY,
    settings jsonb NOT NULL
);

CREATE TABLE memory_store.documents (
    container text COLLATE "C" NOT NULL,
    id uuid NOT NULL,
    number integer NOT NULL,
    bytes integer NOT NULL,
    said_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    forgotten_at timestamptz,
    forget_batch uuid,
    extract_facts boolean NOT NULL,
    custom_id text COLLATE "C",
    source text,
    importance text NOT NULL,
    context text,
    metadata jsonb NOT NULL,
    PRIMARY KEY (container, id)
);
CREATE UNIQUE INDEX ON memory_store.documents (container, number) WHERE number IS NOT NULL;
CREATE UNIQUE INDEX ON memory_store.documents (container, custom_id) WHERE custom_id IS NOT NULL;
CREATE INDEX ON memory_store.documents (container, forget_batch) WHERE forget_batch IS NOT NULL;

-- A document is its messages in order, each as: opening, its chunks in order, closing.
-- Plain text is a message without a role.
CREATE TABLE memory_store.messages (
    container text COLLATE "C" NOT NULL,
    document_id uuid NOT NULL,
    turn integer NOT NULL,
    said_at timestamptz NOT NULL,
    message_id text COLLATE "C",
    role text,
    speaker text,
    opening text NOT NULL,
    closing text NOT NULL,
    -- One with the offset that said_at was written in, if its dates go by that.
    time_zone text,
    PRIMARY KEY (container, document_id, turn)
);
CREATE UNIQUE INDEX ON memory_store.messages (container, document_id, message_id) WHERE message_id IS NOT NULL;

-- The only copy of a document's text. `ord` numbers a container's searchable items, chunks and memories alike.
CREATE TABLE memory_store.chunks (
    container text COLLATE "C" NOT NULL,
    ord integer NOT NULL,
    turn integer NOT NULL,
    position integer NOT NULL,
    id uuid NOT NULL,
    document_id uuid NOT NULL,
    said_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL,
    message_id text,
    content text NOT NULL,
    -- The byte ranges that a caller forgot: [{start, end, batch, at}].
    forgotten jsonb,
    -- Its facts have yet to be extracted by a job.
    is_unread boolean NOT NULL,
    -- For that job, which of its bytes are a quotation or code. If NULL, it works that out from the whole message.
    marks bytea,
    PRIMARY KEY (container, ord)
);
CREATE INDEX ON memory_store.chunks (container, document_id, turn, position) WHERE document_id IS NOT NULL;
CREATE INDEX ON memory_store.chunks (container, document_id, position) WHERE is_unread;
CREATE INDEX ON memory_store.chunks (container, id) WHERE id IS NOT NULL;

-- What was said, for good. Memories are the replay of these rows.
CREATE TABLE memory_store.sayings (
    container text COLLATE "C" NOT NULL,
    -- Order of arrival: microseconds since 1970, made unique.
    seq bigint NOT NULL,
    memory_id uuid NOT NULL,
    said_at timestamptz NOT NULL,
    -- The date given by an AS OF marker, which replaces said_at in the replay.
    as_of timestamptz,
    valid_from timestamptz,
    event_at timestamptz,
    event_until timestamptz,
    forget_after timestamptz,
    -- When the text that held it was replaced.
    withdrawn_at timestamptz,
    document_id uuid,
    chunk_ord integer,
    span_start integer,
    span_end integer,
    is_static boolean NOT NULL,
    marker boolean NOT NULL,
    origin text NOT NULL,
    role text NOT NULL,
    kind text NOT NULL,
    importance text NOT NULL,
    content text NOT NULL,
    message_id text,
    speaker text,
    source text,
    key text,
    forget_reason text,
    -- What its span held when that text was replaced.
    withdrawn_words text,
    -- The memories that it replaces whatever the judge thinks.
    replaces uuid[] NOT NULL,
    -- Only release 0.1.0 filled these two.
    contradicts uuid[] NOT NULL DEFAULT '{}',
    repeats uuid[] NOT NULL DEFAULT '{}',
    metadata jsonb NOT NULL,
    -- The reader's: from 0 for trivia to 3 for what is vital, and whether it makes sense without its surroundings.
    weight smallint NOT NULL DEFAULT 1,
    stands_alone boolean NOT NULL DEFAULT true,
    announces_change boolean NOT NULL DEFAULT false,
    -- Its forget_after comes from its own words, and no caller gave it.
    is_expiry_read boolean NOT NULL DEFAULT false,
    PRIMARY KEY (container, seq)
);
CREATE INDEX ON memory_store.sayings (container, memory_id) WHERE memory_id IS NOT NULL;
CREATE INDEX ON memory_store.sayings (container, document_id) WHERE document_id IS NOT NULL;
CREATE INDEX ON memory_store.sayings (container, chunk_ord) WHERE chunk_ord IS NOT NULL;

CREATE TABLE memory_store.memories (
    container text COLLATE "C" NOT NULL,
    id uuid NOT NULL,
    ord integer NOT NULL,
    -- The seq of the saying that made the row.
    born bigint NOT NULL,
    created_at timestamptz NOT NULL,

    -- Its place in the chain.
    root_id uuid NOT NULL,
    parent_id uuid,
    -- One more than its parent's. The first version's may be any number, so that another can go before it.
    position integer NOT NULL,
    is_latest boolean NOT NULL,
    first_at timestamptz NOT NULL,
    first_seq bigint NOT NULL,
    replaced_by uuid,
    replaced_at timestamptz,
    replaced_seq bigint,
    -- What replaced it has been erased, so a replay cannot work the retirement out again.
    is_sealed boolean NOT NULL,
    -- Set by an undo: sayings up to this seq do not retire it.
    kept_through bigint,
    valid_from timestamptz NOT NULL,
    valid_until timestamptz,
    superseded_at timestamptz,
    -- Since when the database has believed this row's state. Earlier states are in past_states.
    known_from timestamptz NOT NULL,

    -- What its sayings add up to.
    said_at timestamptz NOT NULL,
    last_said_at timestamptz NOT NULL,
    event_at timestamptz,
    event_until timestamptz,
    forget_after timestamptz,
    document_id uuid,
    source_count integer NOT NULL,
    is_static boolean NOT NULL,
    is_inference boolean NOT NULL DEFAULT false,
    marker boolean NOT NULL,

    forgotten_at timestamptz,
    forget_batch uuid,
    forget_cause text,
    forget_reason text,

    reason text NOT NULL,
    expiry_reason text,
    role text NOT NULL,
    kind text NOT NULL,
    importance text NOT NULL,
    content text NOT NULL,
    message_id text,
    speaker text,
    source text,
    key text,
    metadata jsonb NOT NULL,
    claim_keys bigint[] NOT NULL,

    -- What maintenance keeps. `hub` is the rank of the greatest hub that it is about.
    used_at timestamptz,
    uses bigint NOT NULL DEFAULT 0,
    hub float8 NOT NULL DEFAULT 0,
    -- Only release 0.1.0 set this.
    is_retired_by_alias boolean NOT NULL DEFAULT false,
    derivation text CHECK (derivation IN ('merged', 'inferred')),
    -- It is retired, yet as true as the memory that it was merged into.
    merged_into uuid,
    -- For a merged memory, its originals' sources less its own one saying.
    merged_sources integer NOT NULL DEFAULT 0,
    -- For an inference, the question that it answers and the number of supports that it cannot do without.
    inference_key bigint,
    support_needed integer,
    review_status text,
    reviewed_at timestamptz,

    weight smallint NOT NULL DEFAULT 1,
    stands_alone boolean NOT NULL DEFAULT true,
    -- Of the verdict that `reason` gives.
    judged_by text,
    confidence float8,
    PRIMARY KEY (container, id)
) WITH (fillfactor = 90);
CREATE INDEX ON memory_store.memories (container, ord) WHERE ord IS NOT NULL;
CREATE INDEX ON memory_store.memories (container, root_id, first_at, first_seq) WHERE root_id IS NOT NULL;
CREATE INDEX ON memory_store.memories (container, root_id) WHERE derivation = 'merged';
CREATE INDEX ON memory_store.memories (container, forget_batch) WHERE forget_batch IS NOT NULL;
CREATE INDEX ON memory_store.memories (container, merged_into) WHERE merged_into IS NOT NULL;
CREATE INDEX ON memory_store.memories (container, inference_key) WHERE inference_key IS NOT NULL;
CREATE INDEX ON memory_store.memories (container, forget_after)
    WHERE forget_after IS NOT NULL AND forget_cause IS NULL AND is_latest;
-- By the section of a context block: instructions, safety, profile, recent.
CREATE INDEX ON memory_store.memories (container, (
    CASE WHEN kind = 'instruction' THEN 0 WHEN weight = 3 OR importance = 'critical' THEN 1
         WHEN is_static OR (weight = 2 AND kind = 'fact') THEN 2 WHEN weight > 0 AND stands_alone THEN 3 END
), last_said_at) WHERE weight IS NOT NULL;

-- How the memory `newer` bears on `older`. A judge decides it once, and replays only read it.
CREATE TABLE memory_store.verdicts (
    container text COLLATE "C" NOT NULL,
    newer uuid NOT NULL,
    older uuid NOT NULL,
    -- It holds for the sayings of `newer` from this time on.
    since timestamptz NOT NULL,
    confidence float8 NOT NULL,
    -- One that is not sure retires nothing, and leaves `older` contested.
    is_sure boolean NOT NULL,
    relation text NOT NULL CHECK (relation IN ('same', 'updates', 'unrelated')),
    judged_by text NOT NULL,
    -- Names the rule, and quotes neither memory.
    reason text NOT NULL,
    -- A caller's word on a contest, which counts as sure.
    review text CHECK (review IN ('approved', 'declined')),
    PRIMARY KEY (container, newer, older)
);
CREATE INDEX ON memory_store.verdicts (container, older) WHERE older IS NOT NULL;

CREATE TABLE memory_store.past_states (
    container text COLLATE "C" NOT NULL,
    memory_id uuid NOT NULL,
    known_from timestamptz NOT NULL,
    known_until timestamptz NOT NULL,
    valid_from timestamptz NOT NULL,
    valid_until timestamptz,
    forget_after timestamptz,
    is_latest boolean NOT NULL,
    forget_cause text,
    PRIMARY KEY (container, memory_id, known_from)
);

-- Finds the memories that a new saying might repeat or contradict.
CREATE TABLE memory_store.claim_keys (
    container text COLLATE "C" NOT NULL,
    key bigint NOT NULL,
    ord integer NOT NULL,
    PRIMARY KEY (container, key, ord)
);

-- `updates` is not stored here: it is memories.replaced_by.
CREATE TABLE memory_store.links (
    container text COLLATE "C" NOT NULL,
    memory_id uuid NOT NULL,
    target_id uuid NOT NULL,
    relation text NOT NULL CHECK (relation IN ('extends', 'derives')),
    PRIMARY KEY (container, memory_id, target_id)
);
CREATE INDEX ON memory_store.links (container, target_id) WHERE target_id IS NOT NULL;

CREATE TABLE memory_store.vectors (
    container text COLLATE "C" NOT NULL,
    ord integer NOT NULL,
    model smallint NOT NULL,
    embedding @extschema:vector@.halfvec STORAGE MAIN NOT NULL,
    tokens bytea STORAGE MAIN NOT NULL,
    PRIMARY KEY (container, ord, model)
) WITH (toast_tuple_target = 8160);

-- The search index: immutable packs of the items from first_ord to last_ord.
CREATE TABLE memory_store.segments (
    container text COLLATE "C" NOT NULL,
    first_ord integer NOT NULL,
    last_ord integer NOT NULL,
    data bytea STORAGE EXTERNAL NOT NULL,
    PRIMARY KEY (container, first_ord)
) WITH (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.05);

-- Digests of erased words, so that sending them again does not bring them back.
CREATE TABLE memory_store.tombstones (
    container text COLLATE "C" NOT NULL,
    scope bigint NOT NULL,
    digest bytea NOT NULL,
    length integer NOT NULL,
    hint smallint NOT NULL,
    PRIMARY KEY (container, scope, digest)
);

CREATE TABLE memory_store.events (
    container text COLLATE "C" NOT NULL,
    id uuid NOT NULL,
    at timestamptz NOT NULL,
    kind text NOT NULL,
    actor text NOT NULL,
    -- Never quotes stored text, which may be erased later.
    description text NOT NULL,
    reason text,
    ids uuid[] NOT NULL,
    PRIMARY KEY (container, at, id)
);

CREATE TABLE memory_store.recalls (
    container text COLLATE "C" NOT NULL,
    id uuid NOT NULL,
    at timestamptz NOT NULL,
    function text NOT NULL,
    actor text NOT NULL,
    query text,
    request_id text,
    ids uuid[] NOT NULL,
    scores float8[] NOT NULL,
    PRIMARY KEY (container, at, id)
);

-- Searches append here and never read, so they cannot block each other. Losing it in a crash is harmless.
-- Citus cannot move an unlogged table, so each node keeps its own.
CREATE UNLOGGED TABLE memory_store.uses (
    container text COLLATE "C" NOT NULL,
    at timestamptz NOT NULL,
    memory_ids uuid[] NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX ON memory_store.uses (container);
