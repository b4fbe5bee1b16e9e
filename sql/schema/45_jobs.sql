CREATE VIEW memory.jobs WITH (security_invoker) AS
SELECT container, id, kind, nullif(subject, '00000000-0000-0000-0000-000000000000') AS subject_id, status,
       attempts::bigint, error, created_at, CASE WHEN status = 'queued' THEN run_at END AS run_at,
       started_at, finished_at
FROM memory_store.jobs
WHERE memory_store.in_scope(container);
COMMENT ON VIEW memory.jobs IS 'Background work that is queued, running, done or failed.';
GRANT SELECT ON memory.jobs TO PUBLIC;

CREATE PROCEDURE mem_work(options jsonb DEFAULT '{}') LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON PROCEDURE mem_work IS 'Runs the jobs that are due, where there is no background worker. It commits.';

CREATE FUNCTION mem_retry(container text, id uuid DEFAULT NULL, options jsonb DEFAULT '{}')
    RETURNS bigint LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION mem_retry IS
    'Queues failed jobs again: one by its id or its subject''s, or with NULL all of the container''s. Returns a count.';
