-- The work queue. Rows name what to work on by id, and never hold a user's words.
CREATE TABLE memory_store.jobs (
    container text COLLATE "C" NOT NULL,
    id uuid NOT NULL,
    -- The nil uuid if the job is about the whole container.
    subject uuid NOT NULL,
    created_at timestamptz NOT NULL,
    -- When to try next: for a running job, the end of its lease. NULL once it is done or has failed.
    run_at timestamptz,
    started_at timestamptz,
    finished_at timestamptz,
    attempts integer NOT NULL,
    -- Counts every claim, also those that cost no attempt. Only the latest claim may finish the job.
    claims integer NOT NULL,
    -- The process that is running it.
    runner integer,
    kind text COLLATE "C" NOT NULL,
    status text NOT NULL CHECK (status IN ('queued', 'running', 'done', 'failed')),
    payload jsonb NOT NULL,
    error text,
    PRIMARY KEY (container, id)
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 200);
CREATE UNIQUE INDEX ON memory_store.jobs (container, kind, subject, payload) WHERE claims = 0;
CREATE INDEX ON memory_store.jobs (container, subject) WHERE subject IS NOT NULL;
CREATE INDEX ON memory_store.jobs (container, run_at) WHERE run_at IS NOT NULL;
-- These three let the worker find its work without visiting idle containers.
CREATE INDEX ON memory_store.jobs (kind, run_at) WHERE run_at IS NOT NULL;
CREATE INDEX ON memory_store.jobs (runner) WHERE runner IS NOT NULL;
CREATE INDEX ON memory_store.jobs (finished_at) WHERE status = 'failed';
