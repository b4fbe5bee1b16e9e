-- Row security already applies memory.scope, but superusers skip it; so each view asks again.

CREATE VIEW memory.containers WITH (security_invoker) AS
SELECT container, created_at, updated_at
FROM memory_store.containers
WHERE memory_store.in_scope(container);
COMMENT ON VIEW memory.containers IS 'Each container that has been written to.';

CREATE VIEW memory.messages WITH (security_invoker) AS
SELECT m.container, m.document_id, m.turn AS position, m.message_id, m.role, m.speaker, m.said_at,
       (SELECT coalesce(string_agg(c.content, '' ORDER BY c.position), '')
        FROM memory_store.chunks c
        WHERE (c.container, c.document_id, c.turn) = (m.container, m.document_id, m.turn)) AS content
FROM memory_store.messages m
WHERE m.role IS NOT NULL AND memory_store.in_scope(m.container);
COMMENT ON VIEW memory.messages IS 'The messages of conversations, as stored.';

CREATE VIEW memory.documents WITH (security_invoker) AS
SELECT d.container, d.id, d.custom_id,
       (SELECT coalesce(string_agg(
                   m.opening
                   || (SELECT coalesce(string_agg(c.content, '' ORDER BY c.position), '')
                       FROM memory_store.chunks c
                       WHERE (c.container, c.document_id, c.turn) = (m.container, m.document_id, m.turn))
                   || m.closing,
                   '' ORDER BY m.turn), '')
        FROM memory_store.messages m
        WHERE (m.container, m.document_id) = (d.container, d.id)) AS content,
       coalesce((SELECT CASE WHEN bool_or(j.status <> 'failed') THEN 'queued'
                             WHEN bool_or(j.kind = 'judge') THEN 'failed' END
                 FROM memory_store.jobs j
                 WHERE (j.container, j.subject) = (d.container, d.id)
                   AND j.kind IN ('extract', 'judge') AND j.status <> 'done'),
                (SELECT 'queued' FROM memory_store.jobs j
                 WHERE j.container = d.container AND j.run_at IS NOT NULL AND j.kind = 'embed' AND NOT EXISTS (
                     SELECT FROM memory_store.vectors v
                     WHERE v.container = d.container AND v.ord = (
                         SELECT c.ord FROM memory_store.chunks c WHERE (c.container, c.document_id) = (d.container, d.id)
                         ORDER BY c.turn DESC, c.position DESC LIMIT 1))
                 LIMIT 1),
                (SELECT 'failed' FROM memory_store.chunks c
                 WHERE (c.container, c.document_id) = (d.container, d.id) AND c.is_unread AND c.forgotten IS NULL
                 LIMIT 1),
                'done') AS status,
       d.source, d.importance, d.context, d.extract_facts, d.metadata,
       d.said_at, d.created_at, d.updated_at, d.forgotten_at
FROM memory_store.documents d
WHERE memory_store.in_scope(d.container);
COMMENT ON VIEW memory.documents IS 'Text as it arrived.';

CREATE VIEW memory.chunks WITH (security_invoker) AS
SELECT container, id, document_id, message_id, position, content, said_at, created_at
FROM memory_store.chunks
WHERE memory_store.in_scope(container);
COMMENT ON VIEW memory.chunks IS 'The searchable passages of documents, as stored.';

CREATE VIEW memory.versions WITH (security_invoker) AS
SELECT container, id, root_id, parent_id,
       CASE WHEN parent_id IS NULL THEN 1 ELSE position + 1 - (
           SELECT eldest.position FROM memory_store.memories eldest
           WHERE (eldest.container, eldest.root_id) = (m.container, m.root_id)
           ORDER BY eldest.first_at, eldest.first_seq LIMIT 1) END AS version,
       content, kind, is_latest, is_static, is_inference,
       forgotten_at IS NOT NULL OR coalesce(forget_after <= now(), false) AS is_forgotten,
       forget_after, coalesce(forget_reason, expiry_reason) AS forget_reason, importance,
       memory_store.strength(
           container, importance, is_static, source_count + merged_sources, coalesce(used_at, created_at), hub
       ) AS strength,
       source, (source_count + merged_sources)::bigint AS source_count, document_id, message_id,
       said_at, event_at, event_until, valid_from, valid_until, created_at, superseded_at,
       coalesce(forgotten_at, CASE WHEN forget_after <= now() THEN forget_after END) AS forgotten_at,
       metadata, key, reason,
       memory_store.importance(container, importance, coalesce(used_at, created_at), uses, greatest(hub, (
           SELECT max(e.rank)
           FROM memory_store.mentions x
           JOIN memory_store.names n ON (n.container, n.id) = (x.container, x.name_id)
           JOIN memory_store.names e ON (e.container, e.id) = (n.container, n.entity_id)
           WHERE (x.container, x.memory_id) = (m.container, m.id) AND NOT x.is_speaker))) AS importance_score,
       weight::bigint, stands_alone, judged_by, confidence,
       (SELECT c.newer FROM memory_store.contests c WHERE (c.container, c.older) = (m.container, m.id)
        ORDER BY c.since DESC, c.newer DESC LIMIT 1) AS contested_by
FROM memory_store.memories m
WHERE memory_store.in_scope(container);
COMMENT ON VIEW memory.versions IS 'Every memory in every state: current, superseded, expired or forgotten.';

CREATE VIEW memory.memories WITH (security_invoker) AS
SELECT * FROM memory.versions WHERE is_latest AND NOT is_forgotten;
COMMENT ON VIEW memory.memories IS 'The current memories. INSERT adds, UPDATE writes a new version, DELETE forgets.';

CREATE VIEW memory.sources WITH (security_invoker) AS
SELECT s.container, s.told_as AS memory_id, s.document_id, s.message_id, c.id AS chunk_id,
       length(convert_from(substr(convert_to(c.content, 'UTF8'), 1, s.span_start), 'UTF8')) AS span_start,
       length(convert_from(substr(convert_to(c.content, 'UTF8'), 1, s.span_end), 'UTF8')) AS span_end,
       coalesce(
           convert_from(substr(convert_to(c.content, 'UTF8'), s.span_start + 1, s.span_end - s.span_start), 'UTF8'),
           s.content) AS content,
       s.origin, s.role, s.speaker, s.source, s.said_at, s.withdrawn_at
FROM (SELECT *, memory_id AS told_as FROM memory_store.sayings WHERE origin <> 'merged'
      UNION ALL
      SELECT s.*, m.merged_into
      FROM memory_store.memories m JOIN memory_store.sayings s ON (s.container, s.memory_id) = (m.container, m.id)
      WHERE m.merged_into IS NOT NULL) s
LEFT JOIN memory_store.chunks c ON (c.container, c.ord) = (s.container, s.chunk_ord)
WHERE memory_store.in_scope(s.container);
COMMENT ON VIEW memory.sources IS 'Each saying of a memory. The span counts characters of the chunk, from 0.';

CREATE VIEW memory.links WITH (security_invoker) AS
SELECT container, memory_id, target_id, relation
FROM memory_store.links
WHERE memory_store.in_scope(container)
UNION ALL
SELECT container, replaced_by, id, 'updates'
FROM memory_store.memories
WHERE replaced_by IS NOT NULL AND memory_store.in_scope(container);
COMMENT ON VIEW memory.links IS 'memory_id updates, extends or derives from target_id.';

CREATE VIEW memory.events WITH (security_invoker) AS
SELECT container, id, at, kind, description, actor, reason, ids
FROM memory_store.events
WHERE memory_store.in_scope(container);
COMMENT ON VIEW memory.events IS 'What callers and maintenance did to memories: who, when and why.';

CREATE VIEW memory.recalls WITH (security_invoker) AS
SELECT container, id, at, function, actor, query, request_id, ids, scores
FROM memory_store.recalls
WHERE memory_store.in_scope(container);
COMMENT ON VIEW memory.recalls IS 'What each read returned, while the setting log_recalls is on.';

GRANT SELECT
    ON memory.containers, memory.messages, memory.documents, memory.chunks, memory.versions, memory.memories,
       memory.sources, memory.links, memory.events, memory.recalls
    TO PUBLIC;
