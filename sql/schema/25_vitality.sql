-- For the views. Both go by the container's settings, at the later of now() and the time of its last pass.

CREATE FUNCTION memory_store.strength(
    container text, level text, is_static boolean, sources bigint, last_used timestamptz, hub float8
) RETURNS float8 LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'mem_strength';

CREATE FUNCTION memory_store.importance(container text, level text, last_used timestamptz, uses bigint, rank float8)
    RETURNS float8 LANGUAGE c STABLE PARALLEL RESTRICTED AS 'MODULE_PATHNAME', 'mem_importance';

-- Each memory, in the state of the one that speaks for it: itself, or the memory that it was merged into.
CREATE VIEW memory_store.standings WITH (security_invoker) AS
SELECT m.container, m.id, m.content, m.kind, m.importance, m.is_static, m.valid_from, m.last_said_at,
       coalesce(b.id, m.id) AS bearer_id,
       coalesce(b.is_latest, m.is_latest) AS is_latest,
       CASE WHEN b.id IS NULL THEN m.valid_until ELSE b.valid_until END AS valid_until,
       coalesce(b.forget_after, m.forget_after) AS forget_after,
       coalesce(b.forget_cause, m.forget_cause) AS forget_cause,
       coalesce(b.source_count + b.merged_sources, m.source_count)::bigint AS sources,
       coalesce(b.used_at, b.created_at, m.used_at, m.created_at) AS last_used,
       coalesce(b.hub, m.hub) AS hub
FROM memory_store.memories m
LEFT JOIN memory_store.memories b ON (b.container, b.id) = (m.container, m.merged_into);
GRANT SELECT ON memory_store.standings TO PUBLIC;

-- The current memories that a later one probably updates.
CREATE VIEW memory_store.contests WITH (security_invoker) AS
SELECT v.container, v.older, v.newer, v.since, v.confidence, v.judged_by
FROM memory_store.verdicts v
JOIN memory_store.memories o ON (o.container, o.id) = (v.container, v.older)
JOIN memory_store.memories n ON (n.container, n.id) = (v.container, v.newer)
WHERE NOT v.is_sure AND v.review IS NULL AND o.is_latest AND coalesce(o.kept_through < n.born, true)
  AND coalesce(n.forget_cause NOT IN ('caller', 'replaced'), true) AND n.replaced_seq IS DISTINCT FROM n.first_seq;
GRANT SELECT ON memory_store.contests TO PUBLIC;
