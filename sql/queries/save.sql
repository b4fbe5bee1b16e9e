-- name: insert_saying(container: &str, saying: &Saying, memory: Uuid, span: &SpanColumns)
INSERT INTO memory_store.sayings (
    container, seq, memory_id, origin, content, kind, is_static, marker, said_at, as_of, valid_from, event_at,
    event_until, forget_after, forget_reason, role, speaker, source, importance, key, replaces, metadata,
    document_id, message_id, chunk_ord, span_start, span_end, weight, stands_alone, announces_change, is_expiry_read)
VALUES (
    $container, $saying.seq, $memory, $saying.origin, $saying.content, $saying.kind, $saying.is_static, $saying.marker,
    $saying.said_at, $saying.as_of, $saying.valid_from, $saying.event_at, $saying.event_until, $saying.forget_after,
    $saying.forget_reason, $saying.role, $saying.speaker, $saying.source, $saying.importance, $saying.key,
    $saying.replaces, $saying.metadata, $saying.document, $saying.message_id,
    $span.chunk, $span.start, $span.end, $saying.weight, $saying.stands_alone, $saying.announces_change,
    $saying.is_expiry_read)

-- name: move_saying(container: &str, seq: i64, memory: Uuid)
UPDATE memory_store.sayings SET memory_id = $memory WHERE container = $container AND seq = $seq

-- name: insert_memory(container: &str, stored: &StoredMemory, state: &StateColumns, memory: &Memory, summary: &Summary)
INSERT INTO memory_store.memories (
    container, id, ord, born, created_at, root_id, parent_id, position, first_at, first_seq,
    is_latest, replaced_by, replaced_at, replaced_seq, is_sealed, valid_until,
    kept_through, valid_from, reason, superseded_at, known_from, claim_keys,
    forgotten_at, forget_batch, forget_cause, forget_reason,
    said_at, last_said_at, event_at, event_until, forget_after,
    expiry_reason, document_id, message_id, source_count, is_static,
    marker, role, kind, importance, content, speaker,
    source, key, metadata, weight, stands_alone, judged_by, confidence)
VALUES (
    $container, $memory.id, $stored.ord, $memory.born, $stored.known_from, $stored.root, $stored.parent, $stored.position,
    $memory.first.at, $memory.first.seq,
    $state.is_latest, $state.replaced_by, $state.replaced_at, $state.replaced_seq, $state.is_sealed, $state.valid_until,
    $memory.kept_through, $memory.valid_from, $memory.grounds.reason, $stored.superseded_at, $stored.known_from, $stored.claim_keys,
    $state.forgotten_at, $state.forget_batch, $state.forget_cause, $state.forget_reason,
    $summary.said_at, $summary.last_said_at, $summary.event_at, $summary.event_until, $summary.forget_after,
    $summary.expiry_reason, $summary.document, $summary.message_id, $summary.source_count, $summary.is_static,
    $summary.marker, $summary.role, $summary.kind, $summary.importance, $summary.content, $summary.speaker,
    $summary.source, $summary.key, $summary.metadata, $summary.weight, $summary.stands_alone,
    $memory.grounds.judged_by, $memory.grounds.confidence)

-- name: update_memory(container: &str, stored: &StoredMemory, state: &StateColumns, memory: &Memory, summary: &Summary)
UPDATE memory_store.memories
SET ord = $stored.ord, claim_keys = $stored.claim_keys, superseded_at = $stored.superseded_at,
    known_from = $stored.known_from,
    first_at = $memory.first.at, first_seq = $memory.first.seq, kept_through = $memory.kept_through,
    valid_from = $memory.valid_from, reason = $memory.grounds.reason,
    is_latest = $state.is_latest, replaced_by = $state.replaced_by, replaced_at = $state.replaced_at,
    replaced_seq = $state.replaced_seq, is_sealed = $state.is_sealed, valid_until = $state.valid_until,
    forgotten_at = $state.forgotten_at, forget_batch = $state.forget_batch, forget_cause = $state.forget_cause,
    forget_reason = $state.forget_reason,
    said_at = $summary.said_at, last_said_at = $summary.last_said_at, event_at = $summary.event_at,
    event_until = $summary.event_until, forget_after = $summary.forget_after, expiry_reason = $summary.expiry_reason,
    document_id = $summary.document, message_id = $summary.message_id, source_count = $summary.source_count,
    is_static = $summary.is_static, marker = $summary.marker, role = $summary.role, kind = $summary.kind,
    importance = $summary.importance, content = $summary.content, speaker = $summary.speaker, source = $summary.source,
    key = $summary.key, metadata = $summary.metadata, weight = $summary.weight, stands_alone = $summary.stands_alone,
    judged_by = $memory.grounds.judged_by, confidence = $memory.grounds.confidence
WHERE container = $container AND id = $memory.id

-- name: move_memory(container: &str, place: &Place)
UPDATE memory_store.memories SET root_id = $place.root, parent_id = $place.parent, position = $place.position
WHERE container = $container AND id = $place.id

-- name: shift(container: &str, root: Uuid, first: Moment, last: Moment, step: i32)
UPDATE memory_store.memories SET position = position + $step
WHERE container = $container AND root_id = $root AND (first_at, first_seq) >= ($first.at, $first.seq)
  AND (first_at, first_seq) <= ($last.at, $last.seq)

-- name: keep_past_state(container: &str, id: Uuid, clock: Time)
INSERT INTO memory_store.past_states (
    container, memory_id, known_from, known_until, valid_from, valid_until, forget_after, is_latest, forget_cause)
SELECT container, id, known_from, $clock, valid_from, valid_until, forget_after, is_latest, forget_cause
FROM memory_store.memories
WHERE container = $container AND id = $id
ON CONFLICT DO NOTHING

-- name: insert_claim_keys(container: &str, keys: &[i64], ord: u32)
INSERT INTO memory_store.claim_keys (container, key, ord) SELECT $container, unnest($keys), $ord

-- name: delete_claim_keys(container: &str, keys: &[i64], ord: u32)
DELETE FROM memory_store.claim_keys WHERE container = $container AND key = ANY ($keys) AND ord = $ord
