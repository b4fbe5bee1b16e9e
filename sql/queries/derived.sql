-- name: mergers_after(container: &str, ids: &[Uuid]) -> Vec<StoredMemory>
-- The merged memories that come later in the chains of these.
SELECT * FROM memory_store.memories WHERE container = $container AND id = ANY (ARRAY(
    SELECT later.id
    FROM (SELECT root_id, min(born) AS born FROM memory_store.memories
          WHERE container = $container AND id = ANY ($ids) AND NOT is_latest GROUP BY root_id) m
    JOIN memory_store.memories later ON later.container = $container AND later.root_id = m.root_id
    WHERE later.derivation = 'merged' AND later.born > m.born))

-- name: originals(container: &str, merged: &[Uuid]) -> Vec<Uuid>
SELECT id FROM memory_store.memories WHERE container = $container AND merged_into = ANY ($merged)
ORDER BY first_at, first_seq

-- name: first_chunk(container: &str, memories: &[Uuid]) -> Option<u32>
SELECT chunk_ord FROM memory_store.sayings
WHERE container = $container AND memory_id = ANY ($memories) AND chunk_ord + 0 IS NOT NULL AND withdrawn_at IS NULL
ORDER BY said_at, seq LIMIT 1

-- name: mark_merged(container: &str, merged: Uuid, originals: &[Uuid])
WITH originals AS (
    UPDATE memory_store.memories SET merged_into = $merged WHERE container = $container
    AND id = ANY ($originals) RETURNING *
)
UPDATE memory_store.memories
SET derivation = 'merged', reason = 'consolidates: they say the same thing',
    (merged_sources, uses, hub, used_at) = (
        SELECT sum(source_count) - 1, sum(uses), max(hub), max(coalesce(used_at, created_at)) FROM originals)
WHERE container = $container AND id = $merged

-- name: add_source(container: &str, merged: Uuid)
UPDATE memory_store.memories SET merged_sources = merged_sources + 1 WHERE container = $container AND id = $merged

-- name: release(container: &str, merged: Uuid) -> Vec<Uuid>
WITH merger AS (SELECT * FROM memory_store.memories WHERE container = $container AND id = $merged)
UPDATE memory_store.memories m
SET merged_into = NULL, used_at = greatest(m.used_at, merger.used_at), uses = greatest(m.uses, merger.uses),
    (forgotten_at, forget_cause, forget_batch, forget_reason) = (
        SELECT s.forgotten_at, s.forget_cause, s.forget_batch, s.forget_reason
        FROM (SELECT m.forgotten_at, m.forget_cause, m.forget_batch, m.forget_reason
              UNION ALL SELECT merger.forgotten_at, merger.forget_cause, merger.forget_batch, merger.forget_reason) s
        ORDER BY s.forget_cause IS NULL LIMIT 1)
FROM merger
WHERE m.container = $container AND m.merged_into = $merged
RETURNING m.id

-- name: reword_relabelled(container: &str, merged: Uuid, originals: &[Uuid]) -> Vec<Uuid>
-- The versions that only relabel merged memory $merged take the words and the document of the original that it opens with,
-- so that erasure reaches them as it does any other relabelled version.
WITH RECURSIVE run AS (
    SELECT id, replaced_by, content FROM memory_store.memories WHERE container = $container AND id = $merged
    UNION ALL
    SELECT m.id, m.replaced_by, m.content
    FROM run JOIN memory_store.memories m ON m.container = $container AND m.id = run.replaced_by AND m.content = run.content
), head AS MATERIALIZED (
    SELECT s.content, s.document_id, s.message_id, m.content AS merged
    FROM memory_store.sayings s, memory_store.memories m
    WHERE s.container = $container AND s.memory_id = ANY ($originals) AND m.container = $container AND m.id = $merged
    ORDER BY starts_with(m.content, btrim(s.content, '.! ')) DESC, length(s.content) DESC, s.seq LIMIT 1
)
UPDATE memory_store.sayings s SET content = head.content, document_id = head.document_id, message_id = head.message_id
FROM head
WHERE s.container = $container AND s.memory_id = ANY (ARRAY(SELECT id FROM run)) AND s.origin = 'patched'
  AND s.content = head.merged
RETURNING s.memory_id

-- name: replace_originals(container: &str, successor: Option<Uuid>, merged: Uuid, originals: &[Uuid])
UPDATE memory_store.sayings SET replaces = array_remove(replaces, $merged) || $originals
WHERE container = $container AND memory_id = $successor AND $merged = ANY (replaces)

-- name: mend_past(container: &str, originals: &[Uuid], clock: Time)
-- While the merged memory stood for them they were true, which known_at must still find once it has gone.
UPDATE memory_store.past_states SET is_latest = true, valid_until = NULL
WHERE container = $container AND memory_id = ANY ($originals) AND known_until = $clock

-- name: mark_inferred(container: &str, id: Uuid, key: i64, needed: u32)
UPDATE memory_store.memories
SET derivation = 'inferred', is_inference = true, inference_key = $key, support_needed = $needed,
    reason = 'derives: inferred from other memories'
WHERE container = $container AND id = $id

-- name: inference(container: &str, key: i64) -> Vec<StoredMemory>
SELECT * FROM memory_store.memories WHERE container = $container AND inference_key = $key ORDER BY born DESC

-- name: is_refused(container: &str, key: i64) -> bool
SELECT true FROM memory_store.refusals WHERE container = $container AND key = $key

-- name: refuse(container: &str, ids: &[Uuid], even_unreviewed: bool)
INSERT INTO memory_store.refusals (container, key)
SELECT container, inference_key FROM memory_store.memories
WHERE container = $container AND id = ANY ($ids) AND inference_key IS NOT NULL
  AND ($even_unreviewed OR forget_cause = 'caller')
ON CONFLICT DO NOTHING

-- name: support(container: &str, inference: Uuid, supports: &[Uuid]) -> u64
INSERT INTO memory_store.links (container, memory_id, target_id, relation)
SELECT $container, $inference, unnest($supports), 'derives'
ON CONFLICT DO NOTHING

-- name: dependants(container: &str, memories: &[Uuid], going: &[Uuid]) -> Vec<Dependant>
-- The inferences that rest on these memories, and whether enough stands without the memories $going.
SELECT i.*, i.support_needed <= (
           SELECT count(*) FROM memory_store.links l
           JOIN memory_store.standings s ON s.container = $container AND s.id = l.target_id
           WHERE l.container = $container AND l.memory_id = i.id AND l.relation = 'derives' AND l.target_id <> ALL ($going)
             AND s.is_latest AND s.forget_after IS NULL AND coalesce(s.forget_cause, 'decayed') = 'decayed'
       ) AS is_supported
FROM memory_store.memories i
WHERE i.container = $container AND i.inference_key + 0 IS NOT NULL AND i.id = ANY (ARRAY(
    SELECT memory_id FROM memory_store.links WHERE container = $container AND target_id = ANY ($memories)
    AND relation = 'derives'))

-- name: supports_of(container: &str, inference: Uuid) -> Vec<Uuid>
SELECT target_id FROM memory_store.links WHERE container = $container AND memory_id = $inference AND relation = 'derives'

-- name: set_withdrawn(container: &str, memory: Uuid, at: Option<Time>)
UPDATE memory_store.sayings SET withdrawn_at = $at WHERE container = $container AND memory_id = $memory

-- name: review(container: &str, id: Uuid, status: Option<&str>, clock: Time)
UPDATE memory_store.memories SET review_status = $status, is_inference = $status IS DISTINCT
FROM 'approved', reviewed_at = $clock
WHERE container = $container AND id = $id

-- name: review_state(container: &str, id: Uuid) -> Option<ReviewState>
SELECT m.inference_key IS NOT NULL AS is_derived, m.is_inference, m.forget_cause IS NOT NULL AS is_forgotten,
       CASE WHEN m.review_status = 'approved' OR m.forget_cause = 'caller' THEN m.review_status END AS review_status
FROM memory_store.memories m WHERE m.container = $container AND m.id = $id

-- name: queue(container: &str) -> Vec<CopiedRow>
SELECT i.id, i.content, cardinality(s.ids)::bigint AS support, s.ids AS support_ids, i.created_at,
       greatest(i.known_from, i.reviewed_at, s.newest) AS updated_at, i.metadata
FROM memory_store.memories i,
     LATERAL (SELECT coalesce(array_agg(m.id ORDER BY m.last_said_at, m.id), '{}') AS ids, max(own.created_at) AS newest
              FROM memory_store.links l
              JOIN memory_store.standings m ON m.container = $container AND m.id = l.target_id
              JOIN memory_store.memories own ON own.container = $container AND own.id = l.target_id
              WHERE l.container = $container AND l.memory_id = i.id AND l.relation = 'derives'
                AND m.is_latest AND coalesce(m.forget_cause, 'decayed') = 'decayed') s
WHERE i.container = $container AND i.inference_key IS NOT NULL AND i.is_inference AND i.is_latest AND i.forget_cause IS NULL
  AND coalesce(i.forget_after > now(), true)
ORDER BY support DESC, i.created_at DESC, i.id

-- name: export_refusals(container: &str) -> Vec<Json>
SELECT to_jsonb(r) - 'container' || '{"type": "refusal"}' FROM memory_store.refusals r WHERE container = $container

-- name: import_refusal(container: &str, record: &Json) -> u64
INSERT INTO memory_store.refusals
SELECT * FROM jsonb_populate_record(NULL::memory_store.refusals, $record || jsonb_build_object('container', $container))
ON CONFLICT DO NOTHING
