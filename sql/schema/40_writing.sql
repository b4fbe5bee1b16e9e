CREATE FUNCTION mem_ingest(
    container text,
    content text,
    custom_id text DEFAULT NULL,
    said_at timestamptz DEFAULT now(),
    speaker text DEFAULT NULL,
    source text DEFAULT NULL,
    importance text DEFAULT 'medium',
    metadata jsonb DEFAULT '{}',
    context text DEFAULT NULL,
    extract_facts boolean DEFAULT true,
    on_conflict text DEFAULT 'append',
    options jsonb DEFAULT '{}'
) RETURNS uuid LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_ingest IS 'Stores a text, remembers the facts in it, and returns the document''s id.';

CREATE FUNCTION mem_ingest_messages(
    container text,
    messages jsonb,
    custom_id text DEFAULT NULL,
    said_at timestamptz DEFAULT now(),
    speaker text DEFAULT NULL,
    source text DEFAULT NULL,
    importance text DEFAULT 'medium',
    metadata jsonb DEFAULT '{}',
    context text DEFAULT NULL,
    extract_facts boolean DEFAULT true,
    on_conflict text DEFAULT 'append',
    options jsonb DEFAULT '{}'
) RETURNS uuid LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_ingest_messages IS 'mem_ingest for a conversation: an array of {role, content, name, at, id}.';

CREATE TYPE memory.batch_item AS (item bigint, id uuid, error text);
COMMENT ON TYPE memory.batch_item IS 'The outcome of one item of a batch, numbered from 1.';

CREATE FUNCTION mem_ingest_batch(container text, documents jsonb, options jsonb DEFAULT '{}')
    RETURNS SETOF memory.batch_item LANGUAGE c ROWS 20 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_ingest_batch IS 'Ingests an array of documents. A bad item is reported and the rest are kept.';

CREATE FUNCTION mem_add(
    container text,
    content text,
    said_at timestamptz DEFAULT now(),
    event_at timestamptz DEFAULT NULL,
    event_until timestamptz DEFAULT NULL,
    key text DEFAULT NULL,
    is_static boolean DEFAULT false,
    importance text DEFAULT 'medium',
    forget_after timestamptz DEFAULT NULL,
    forget_reason text DEFAULT NULL,
    source text DEFAULT NULL,
    metadata jsonb DEFAULT '{}',
    embedding @extschema:vector@.vector DEFAULT NULL,
    options jsonb DEFAULT '{}'
) RETURNS uuid LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_add IS 'Stores one memory word for word and returns its id.';

CREATE FUNCTION mem_patch(
    container text,
    id uuid,
    content text DEFAULT NULL,
    changes jsonb DEFAULT '{}',
    options jsonb DEFAULT '{}'
) RETURNS uuid LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_patch IS 'Writes a new version of a memory and returns its id, or edits a document.';

CREATE FUNCTION mem_undo(container text, id uuid, options jsonb DEFAULT '{}')
    RETURNS uuid LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_undo IS 'Makes a wrongly retired memory current again.';

CREATE TYPE memory.reread AS (added bigint, withdrawn bigint, retired bigint, revived bigint);
COMMENT ON TYPE memory.reread IS 'How many memories mem_reread changed, in each way.';

CREATE FUNCTION mem_reread(container text, options jsonb DEFAULT '{}')
RETURNS SETOF memory.reread LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_reread IS 'Reads and judges a container''s text again with the present models. What callers did stays.';
