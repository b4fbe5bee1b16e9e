-- name: segments(container: &str, visit: impl FnMut(&Row))
-- The newest comes first, since its ordinals tell the reader how much room to make.
SELECT data FROM memory_store.segments WHERE container = $container ORDER BY first_ord DESC

-- name: segments_of(containers: &[String], visit: impl FnMut(&Row))
-- Across containers.
SELECT container, last_ord, data FROM memory_store.segments WHERE container = ANY ($containers)

-- name: vectors(container: &str, ords: &[u32], model: i16, with_tokens: bool, visit: impl FnMut(&Row))
-- Token codes are larger than the vector, and of use only if the query has them too.
SELECT ord, embedding, CASE WHEN $with_tokens THEN tokens END AS tokens
FROM memory_store.vectors
WHERE container = $container AND ord = ANY ($ords) AND model = $model

-- name: memories(container: &str, ords: &[u32]) -> Vec<(Shown, Vitals)>
SELECT m.ord, m.id, m.is_latest, m.valid_from, m.valid_until, m.forget_after, m.forget_cause, m.known_from,
       m.content, m.source, m.document_id, m.message_id, m.said_at, m.last_said_at, m.event_at, m.is_inference,
       m.metadata, m.source_count, m.importance, m.weight, m.is_static, m.uses, m.hub,
       (m.source_count + m.merged_sources)::bigint AS sources, coalesce(m.used_at, m.created_at) AS last_used,
       (SELECT d.custom_id FROM memory_store.documents d WHERE d.container = $container AND d.id = m.document_id)
FROM memory_store.memories m
WHERE m.container = $container AND m.ord = ANY ($ords)

-- name: chunks(container: &str, ords: &[u32]) -> Vec<LabelledChunk>
SELECT c.*, d.custom_id, d.source, d.metadata
FROM memory_store.chunks c
JOIN memory_store.documents d ON d.container = $container AND d.id = c.document_id
WHERE c.container = $container AND c.ord = ANY ($ords)

-- name: said_in(container: &str, chunks: &[u32]) -> Vec<SaidMemory>
SELECT s.chunk_ord, s.span_start, s.span_end,
       m.ord, m.id, m.is_latest, m.valid_from, m.valid_until, m.forget_after, m.forget_cause, m.known_from,
       m.merged_into, m.weight
FROM memory_store.sayings s
JOIN memory_store.memories m ON m.container = $container AND m.id = s.memory_id
WHERE s.container = $container AND s.chunk_ord = ANY ($chunks)

-- name: past_state(container: &str, id: Uuid, known_at: Time) -> Option<State>
SELECT is_latest, valid_from, valid_until, forget_after, forget_cause
FROM memory_store.past_states
WHERE container = $container AND memory_id = $id AND known_from <= $known_at AND known_until > $known_at

-- name: has_given_expiry(container: &str, memory: Uuid) -> bool
SELECT true FROM memory_store.sayings
WHERE container = $container AND memory_id = $memory AND forget_after IS NOT NULL AND NOT is_expiry_read
  AND origin NOT IN ('extracted', 'llm')
LIMIT 1

-- name: sources(container: &str, memory: Uuid) -> Vec<Source>
SELECT s.metadata, s.source, s.document_id, s.message_id, s.said_at,
       (SELECT custom_id FROM memory_store.documents d WHERE d.container = $container AND d.id = s.document_id)
FROM memory_store.sayings s WHERE s.container = $container AND s.memory_id = $memory AND s.withdrawn_at IS NULL
ORDER BY s.said_at DESC, s.seq DESC

-- name: all_memories(container: &str) -> Vec<(Belief, Labels)>
SELECT ord, id, is_latest, valid_from, valid_until, forget_after, forget_cause, known_from, metadata, source_count
FROM memory_store.memories
WHERE container = $container

-- name: all_documents(container: &str) -> Vec<(Uuid, Json)>
SELECT id, metadata FROM memory_store.documents WHERE container = $container

-- name: chunks_of(container: &str, documents: &[Uuid]) -> Vec<(u32, Time, Time)>
SELECT ord, said_at, created_at FROM memory_store.chunks WHERE container = $container AND document_id = ANY ($documents)

-- name: linked(container: &str, memories: &[Uuid]) -> Vec<Linked>
SELECT l.relation, l.direction, m.*
FROM (SELECT memory_id AS id, relation, 'to' AS direction
      FROM memory_store.links WHERE container = $container AND target_id = ANY ($memories)
      UNION ALL
      SELECT target_id, relation, 'from'
      FROM memory_store.links WHERE container = $container AND memory_id = ANY ($memories)) l,
     LATERAL (SELECT * FROM memory_store.memories m WHERE m.container = $container AND m.id = l.id OFFSET 0) m
ORDER BY m.said_at DESC

-- name: record_use(container: &str, at: Time, memories: &[Uuid])
INSERT INTO memory_store.uses (container, at, memory_ids) VALUES ($container, $at, $memories)

-- name: log_recall(container: &str, recall: &Recall)
INSERT INTO memory_store.recalls (container, id, at, function, actor, query, request_id, ids, scores)
VALUES ($container, $recall.id, $recall.at, $recall.function, $recall.actor, $recall.query, $recall.request_id,
    $recall.ids, $recall.scores)

-- name: same_words_successor(container: &str, id: Uuid) -> Option<Uuid>
WITH RECURSIVE run AS (
    SELECT id, replaced_by, content, 0 AS steps FROM memory_store.memories WHERE container = $container AND id = $id
    UNION ALL
    SELECT m.id, m.replaced_by, m.content, run.steps + 1
    FROM run JOIN memory_store.memories m ON m.container = $container AND m.id = run.replaced_by AND m.content = run.content
)
SELECT id FROM run WHERE steps > 0 ORDER BY steps DESC LIMIT 1
