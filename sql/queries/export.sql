-- Each record is whole by itself and refers only to records before it, so an import can stop and resume anywhere.
-- Ordinals, claim keys and the index are left out: an import makes its own.

-- name: settings(container: &str) -> Vec<Json>
SELECT jsonb_build_object('type', 'settings', 'settings', settings) FROM memory_store.own_settings
WHERE container = $container

-- name: document_ids(container: &str) -> Vec<Uuid>
SELECT id FROM memory_store.documents WHERE container = $container ORDER BY number

-- name: document(container: &str, id: Uuid) -> Option<Json>
SELECT to_jsonb(d) - '{container, number}'::text[] || jsonb_build_object(
    'type', 'document',
    'messages', ARRAY(SELECT to_jsonb(m) - '{container, document_id}'::text[]
                      FROM memory_store.messages m
                      WHERE m.container = $container AND m.document_id = d.id ORDER BY m.turn),
    'chunks', ARRAY(SELECT to_jsonb(c) - '{container, document_id, ord, marks}'::text[]
                    FROM memory_store.chunks c
                    WHERE c.container = $container AND c.document_id = d.id ORDER BY c.turn, c.position))
FROM memory_store.documents d
WHERE d.container = $container AND d.id = $id

-- name: root_ids(container: &str) -> Vec<Uuid>
SELECT root_id FROM memory_store.memories WHERE container = $container GROUP BY root_id ORDER BY min(born)

-- name: chain(container: &str, root: Uuid) -> Option<Json>
SELECT jsonb_build_object('type', 'chain', 'versions', jsonb_agg(
    to_jsonb(m) - '{container, ord, claim_keys}'::text[] || jsonb_build_object(
        'sayings', ARRAY(SELECT to_jsonb(s) - '{container, memory_id, chunk_ord}'::text[] || jsonb_build_object(
                             'chunk_id',
                             (SELECT c.id FROM memory_store.chunks c WHERE c.container = $container
                                 AND c.ord = s.chunk_ord))
                         FROM memory_store.sayings s
                         WHERE s.container = $container AND s.memory_id = m.id ORDER BY s.seq),
        'past_states', ARRAY(SELECT to_jsonb(p) - '{container, memory_id}'::text[]
                             FROM memory_store.past_states p
                             WHERE p.container = $container AND p.memory_id = m.id ORDER BY p.known_from),
        -- Only a caller's own vector, which has neither token codes nor a document, cannot be made again.
        'embedding', (SELECT to_jsonb(v.embedding::real[])
                      FROM memory_store.vectors v
                      WHERE v.container = $container AND v.ord = m.ord AND v.model = 0 AND v.tokens = ''
                        AND m.document_id IS NULL))
    ORDER BY m.position))
    -- Without this key, an import derives them from the versions.
    || CASE WHEN (SELECT has_verdicts FROM memory_store.containers WHERE container = $container)
       THEN jsonb_build_object('verdicts', ARRAY(
           SELECT to_jsonb(v) - 'container'
           FROM memory_store.memories n
           JOIN memory_store.verdicts v ON v.container = $container AND v.newer = n.id
           WHERE n.container = $container AND n.root_id = $root
             AND (SELECT root_id FROM memory_store.memories o WHERE o.container = $container AND o.id = v.older) = $root
           ORDER BY v.newer, v.older))
       ELSE '{}' END
FROM memory_store.memories m
WHERE m.container = $container AND m.root_id = $root

-- name: rest(container: &str) -> Vec<Json>
SELECT to_jsonb(v) - 'container' || '{"type": "verdict"}' FROM memory_store.verdicts v
WHERE container = $container
  AND (SELECT count(DISTINCT root_id) FROM memory_store.memories m
       WHERE m.container = $container AND m.id = ANY (ARRAY[v.older, v.newer])) = 2
UNION ALL
SELECT to_jsonb(l) - 'container' || '{"type": "link"}' FROM memory_store.links l WHERE container = $container
UNION ALL
SELECT to_jsonb(t) - 'container' || '{"type": "tombstone"}' FROM memory_store.tombstones t WHERE container = $container
UNION ALL
SELECT to_jsonb(e) - 'container' || '{"type": "event"}' FROM memory_store.events e WHERE container = $container
UNION ALL
SELECT to_jsonb(r) - 'container' || '{"type": "recall"}' FROM memory_store.recalls r WHERE container = $container
