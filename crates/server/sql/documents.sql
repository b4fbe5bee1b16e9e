-- name: add
-- A document without a custom_id is named after its fingerprint, so that a retry appends nothing to the first try's
-- document. The same words count as said again once ten minutes have passed or what they said has been changed.
WITH named AS (
    SELECT n, item - 'fingerprint' || jsonb_build_object('custom_id', coalesce(
               item ->> 'custom_id',
               (item ->> 'fingerprint') || coalesce(last.serial + (NOT last.is_untouched)::integer, 0))) AS item
    FROM jsonb_array_elements($2) WITH ORDINALITY given (item, n)
    LEFT JOIN LATERAL (
        SELECT substring(d.custom_id FROM '\d{1,9}$')::integer AS serial,
               d.created_at > now() - interval '10 minutes' AND d.updated_at = d.created_at
               AND d.forgotten_at IS NULL
               AND NOT EXISTS (
                   SELECT FROM memory.sources s,
                        LATERAL (SELECT superseded_at, forgotten_at FROM memory.versions v
                                 WHERE v.container = $1 AND v.id = s.memory_id) v
                   WHERE s.container = $1 AND s.document_id = d.id
                     AND greatest(v.superseded_at, v.forgotten_at) > d.created_at) AS is_untouched
        FROM memory.documents d
        WHERE d.container = $1
          AND d.custom_id > (item ->> 'fingerprint') AND d.custom_id < (item ->> 'fingerprint') || '~'
        ORDER BY serial DESC
        LIMIT 1) last ON true
)
SELECT json_agg(b ORDER BY b.item) FROM mem_ingest_batch($1, (SELECT jsonb_agg(item ORDER BY n) FROM named)) b

-- name: statuses
SELECT coalesce(json_object_agg(id, status), '{}') FROM memory.documents WHERE container = $1 AND id = ANY ($2)

-- name: find
SELECT coalesce(json_agg(json_build_object('container', container, 'id', id)), '[]')
FROM (SELECT container, id FROM memory.documents WHERE container = ANY ($1) AND id = $2
      UNION
      SELECT container, id FROM memory.documents WHERE container = ANY ($1) AND custom_id = $3
      LIMIT 2) found

-- name: load
SELECT coalesce(json_agg(d ORDER BY wanted.n), '[]')
FROM unnest($1::text[], $2::uuid[]) WITH ORDINALITY wanted (container, id, n),
     LATERAL (SELECT container, id, custom_id, CASE WHEN $3 THEN mem_text(container, id) END AS content, status, source,
                     extract_facts, metadata, created_at, updated_at
              FROM memory.documents d WHERE (d.container, d.id) = (wanted.container, wanted.id) OFFSET 0) d

-- name: list
-- $7 is the statuses to leave out.
WITH matching AS (
    SELECT container, id, CASE $3::text WHEN 'updatedAt' THEN updated_at ELSE created_at END AS at
    FROM memory.documents
    WHERE container = ANY ($1) AND ($2::jsonb IS NULL OR mem_filter_matches(metadata, $2)) AND status <> ALL ($7)
), page AS (
    SELECT container, id FROM matching
    ORDER BY CASE WHEN $4 THEN at END, CASE WHEN $4 THEN id END, at DESC, id DESC
    LIMIT $5 OFFSET $6
)
SELECT json_build_object(
    'total', (SELECT count(*) FROM matching), 'rows', (SELECT coalesce(json_agg(page), '[]') FROM page))

-- name: chunks
SELECT coalesce(json_agg(c ORDER BY position), '[]')
FROM (SELECT id, document_id, position, mem_text(container, id) AS content, created_at, '{}'::json AS metadata
      FROM memory.chunks WHERE container = $1 AND document_id = $2) c

-- name: list_chunks
WITH matching AS NOT MATERIALIZED (
    SELECT c.container, c.id, c.document_id, c.position, c.created_at, d.metadata,
           CASE $3::text WHEN 'position' THEN c.position ELSE extract(epoch FROM c.created_at) END AS rank
    FROM memory.chunks c JOIN memory.documents d ON d.container = c.container AND d.id = c.document_id
    WHERE c.container = ANY ($1) AND ($2::jsonb IS NULL OR mem_filter_matches(d.metadata, $2))
), page AS (
    SELECT * FROM matching
    ORDER BY CASE WHEN $4 THEN rank END, rank DESC, document_id, position
    LIMIT $5 OFFSET $6
), shown AS (
    SELECT *, mem_text(container, id) AS content FROM page
)
SELECT json_build_object(
    'total', (SELECT count(*) FROM matching), 'rows', (SELECT coalesce(json_agg(shown), '[]') FROM shown))

-- name: memories
-- Every memory that each document has said, as pairs, but those that were forgotten rather than reached their date.
SELECT coalesce(json_agg(json_build_array(wanted.id, v) ORDER BY v.created_at, v.id), '[]')
FROM unnest($1::text[], $2::uuid[]) wanted (container, id),
     LATERAL (SELECT DISTINCT memory_id FROM memory.sources s
              WHERE (s.container, s.document_id) = (wanted.container, wanted.id)) s,
     LATERAL (SELECT * FROM memory.versions v WHERE (v.container, v.id) = (wanted.container, s.memory_id) OFFSET 0) v
WHERE NOT v.is_forgotten OR v.forgotten_at >= v.forget_after

-- name: patch
-- $5 says whether the metadata in $4 is merged into what is there.
SELECT to_json(mem_patch($1, d.id, $3, CASE
           WHEN $5 AND $4::jsonb ? 'metadata' THEN jsonb_set($4, '{metadata}', d.metadata || ($4 -> 'metadata'))
           ELSE $4 END))
FROM memory.documents d WHERE d.container = $1 AND d.id = $2

-- name: erase
SELECT to_json(count(*)) FROM mem_erase($1, $2, options => '{"allow_resend": true}')
