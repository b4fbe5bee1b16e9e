-- name: mergers_after
-- The merged memories that come later in the chains of these.
SELECT * FROM memory_store.memories WHERE container = $1 AND id = ANY (ARRAY(
    SELECT later.id
    FROM (SELECT root_id, min(born) AS born FROM memory_store.memories
          WHERE container = $1 AND id = ANY ($2) AND NOT is_latest GROUP BY root_id) m
    JOIN memory_store.memories later ON later.container = $1 AND later.root_id = m.root_id
    WHERE later.derivation = 'merged' AND later.born > m.born))

-- name: originals
SELECT id FROM memory_store.memories WHERE container = $1 AND merged_into = ANY ($2) ORDER BY first_at, first_seq

-- name: first_chunk
SELECT chunk_ord FROM memory_store.sayings
WHERE container = $1 AND memory_id = ANY ($2) AND chunk_ord + 0 IS NOT NULL AND withdrawn_at IS NULL
ORDER BY said_at, seq LIMIT 1

-- name: mark_merged
WITH originals AS (
    UPDATE memory_store.memories SET merged_into = $2 WHERE container = $1 AND id = ANY ($3) RETURNING *
)
UPDATE memory_store.memories
SET derivation = 'merged', reason = 'consolidates: they say the same thing',
    (merged_sources, uses, hub, used_at) = (
        SELECT sum(source_count) - 1, sum(uses), max(hub), max(coalesce(used_at, created_at)) FROM originals)
WHERE container = $1 AND id = $2

-- name: add_source
UPDATE memory_store.memories SET merged_sources = merged_sources + 1 WHERE container = $1 AND id = $2

-- name: release
WITH merger AS (SELECT * FROM memory_store.memories WHERE container = $1 AND id = $2)
UPDATE memory_store.memories m
SET merged_into = NULL, used_at = greatest(m.used_at, merger.used_at), uses = greatest(m.uses, merger.uses),
    (forgotten_at, forget_cause, forget_batch, forget_reason) = (
        SELECT s.forgotten_at, s.forget_cause, s.forget_batch, s.forget_reason
        FROM (SELECT m.forgotten_at, m.forget_cause, m.forget_batch, m.forget_reason
              UNION ALL SELECT merger.forgotten_at, merger.forget_cause, merger.forget_batch, merger.forget_reason) s
        ORDER BY s.forget_cause IS NULL LIMIT 1)
FROM merger
WHERE m.container = $1 AND m.merged_into = $2
RETURNING m.id

-- name: reword_relabelled
-- The versions that only relabel merged memory $2 take the words and the document of the original that it opens with,
-- so that erasure reaches them as it does any other relabelled version.
WITH RECURSIVE run AS (
    SELECT id, replaced_by, content FROM memory_store.memories WHERE container = $1 AND id = $2
    UNION ALL
    SELECT m.id, m.replaced_by, m.content
    FROM run JOIN memory_store.memories m ON m.container = $1 AND m.id = run.replaced_by AND m.content = run.content
), head AS MATERIALIZED (
    SELECT s.content, s.document_id, s.message_id, m.content AS merged
    FROM memory_store.sayings s, memory_store.memories m
    WHERE s.container = $1 AND s.memory_id = ANY ($3) AND m.container = $1 AND m.id = $2
    ORDER BY starts_with(m.content, btrim(s.content, '.! ')) DESC, length(s.content) DESC, s.seq LIMIT 1
)
UPDATE memory_store.sayings s SET content = head.content, document_id = head.document_id, message_id = head.message_id
FROM head
WHERE s.container = $1 AND s.memory_id = ANY (ARRAY(SELECT id FROM run)) AND s.origin = 'patched' AND s.content = head.merged
RETURNING s.memory_id

-- name: replace_originals
UPDATE memory_store.sayings SET replaces = array_remove(replaces, $3) || $4
WHERE container = $1 AND memory_id = $2 AND $3 = ANY (replaces)

-- name: mend_past
-- While the merged memory stood for them they were true, which known_at must still find once it has gone.
UPDATE memory_store.past_states SET is_latest = true, valid_until = NULL
WHERE container = $1 AND memory_id = ANY ($2) AND known_until = $3

-- name: remove
WITH sayings AS (DELETE FROM memory_store.sayings WHERE container = $1 AND memory_id = $2),
     past AS (DELETE FROM memory_store.past_states WHERE container = $1 AND memory_id = $2),
     links_from AS (DELETE FROM memory_store.links WHERE container = $1 AND memory_id = $2),
     links_to AS (DELETE FROM memory_store.links WHERE container = $1 AND target_id = $2)
DELETE FROM memory_store.memories WHERE container = $1 AND id = $2

-- name: retire
UPDATE memory_store.memories
SET is_latest = false, is_sealed = true, replaced_by = $3, replaced_at = $4, replaced_seq = $5,
    valid_until = greatest($6, valid_from), superseded_at = $7, known_from = $7, is_retired_by_alias = true
WHERE container = $1 AND id = $2

-- name: unseal_by_alias
UPDATE memory_store.memories m SET is_sealed = false, is_retired_by_alias = false
WHERE m.container = $1 AND m.is_retired_by_alias AND NOT m.is_latest AND m.replaced_by IS NOT NULL AND m.id = ANY (ARRAY(
    SELECT x.memory_id
    FROM memory_store.names n JOIN memory_store.mentions x ON x.container = $1 AND x.name_id = n.id
    WHERE n.container = $1 AND n.entity_id = ANY ($2)))
RETURNING id, replaced_at, replaced_seq

-- name: mark_inferred
UPDATE memory_store.memories
SET derivation = 'inferred', is_inference = true, inference_key = $3, support_needed = $4,
    reason = 'derives: inferred from other memories'
WHERE container = $1 AND id = $2

-- name: inference
SELECT * FROM memory_store.memories WHERE container = $1 AND inference_key = $2 ORDER BY born DESC

-- name: is_refused
SELECT true FROM memory_store.refusals WHERE container = $1 AND key = $2

-- name: refuse
INSERT INTO memory_store.refusals (container, key)
SELECT container, inference_key FROM memory_store.memories
WHERE container = $1 AND id = ANY ($2) AND inference_key IS NOT NULL AND ($3 OR forget_cause = 'caller')
ON CONFLICT DO NOTHING

-- name: support
INSERT INTO memory_store.links (container, memory_id, target_id, relation) SELECT $1, $2, unnest($3), 'derives'
ON CONFLICT DO NOTHING

-- name: dependants
-- The inferences that rest on these memories, and whether enough stands without the memories $3.
SELECT i.*, i.support_needed <= (
           SELECT count(*) FROM memory_store.links l
           JOIN memory_store.standings s ON s.container = $1 AND s.id = l.target_id
           WHERE l.container = $1 AND l.memory_id = i.id AND l.relation = 'derives' AND l.target_id <> ALL ($3)
             AND s.is_latest AND s.forget_after IS NULL AND coalesce(s.forget_cause, 'decayed') = 'decayed'
       ) AS is_supported
FROM memory_store.memories i
WHERE i.container = $1 AND i.inference_key + 0 IS NOT NULL AND i.id = ANY (ARRAY(
    SELECT memory_id FROM memory_store.links WHERE container = $1 AND target_id = ANY ($2) AND relation = 'derives'))

-- name: supports_of
SELECT target_id FROM memory_store.links WHERE container = $1 AND memory_id = $2 AND relation = 'derives'

-- name: set_withdrawn
UPDATE memory_store.sayings SET withdrawn_at = $3 WHERE container = $1 AND memory_id = $2

-- name: review
UPDATE memory_store.memories SET review_status = $3, is_inference = $3 IS DISTINCT FROM 'approved', reviewed_at = $4
WHERE container = $1 AND id = $2

-- name: review_state
SELECT m.inference_key IS NOT NULL AS is_derived, m.is_inference, m.forget_cause IS NOT NULL AS is_forgotten,
       CASE WHEN m.review_status = 'approved' OR m.forget_cause = 'caller' THEN m.review_status END AS review_status
FROM memory_store.memories m WHERE m.container = $1 AND m.id = $2

-- name: queue
SELECT i.id, i.content, cardinality(s.ids)::bigint AS support, s.ids AS support_ids, i.created_at,
       greatest(i.known_from, i.reviewed_at, s.newest) AS updated_at, i.metadata
FROM memory_store.memories i,
     LATERAL (SELECT coalesce(array_agg(m.id ORDER BY m.last_said_at, m.id), '{}') AS ids, max(own.created_at) AS newest
              FROM memory_store.links l
              JOIN memory_store.standings m ON m.container = $1 AND m.id = l.target_id
              JOIN memory_store.memories own ON own.container = $1 AND own.id = l.target_id
              WHERE l.container = $1 AND l.memory_id = i.id AND l.relation = 'derives'
                AND m.is_latest AND coalesce(m.forget_cause, 'decayed') = 'decayed') s
WHERE i.container = $1 AND i.inference_key IS NOT NULL AND i.is_inference AND i.is_latest AND i.forget_cause IS NULL
  AND coalesce(i.forget_after > now(), true)
ORDER BY support DESC, i.created_at DESC, i.id

-- name: export_refusals
SELECT to_jsonb(r) - 'container' || '{"type": "refusal"}' FROM memory_store.refusals r WHERE container = $1

-- name: import_refusal
INSERT INTO memory_store.refusals
SELECT * FROM jsonb_populate_record(NULL::memory_store.refusals, $2 || jsonb_build_object('container', $1))
ON CONFLICT DO NOTHING
