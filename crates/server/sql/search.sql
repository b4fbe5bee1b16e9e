-- name: search
-- Each view is read once for all the hits, which on a cluster is one round trip.
WITH hits AS (
    SELECT * FROM mem_search($1, $2, k => $3, mode => $4, filter => $5, min_score => $6, also => $7,
                             include_forgotten => $8, rerank => $9, rewrite => $10) WITH ORDINALITY
), wanted AS (
    SELECT hit, container, array_agg(id) AS ids FROM hits GROUP BY hit, container
), details AS MATERIALIZED (
    SELECT w.container, v.id, v.version, v.root_id, NULL::integer AS position, v.created_at
    FROM wanted w, LATERAL (SELECT id, version, root_id, created_at FROM memory.versions v
                            WHERE v.container = w.container AND v.id = ANY (w.ids) OFFSET 0) v
    WHERE w.hit = 'memory'
    UNION ALL
    SELECT w.container, c.id, NULL, NULL, c.position, c.created_at
    FROM wanted w, LATERAL (SELECT id, position, created_at FROM memory.chunks c
                            WHERE c.container = w.container AND c.id = ANY (w.ids) OFFSET 0) c
    WHERE w.hit = 'chunk'
)
SELECT coalesce(json_agg(found ORDER BY found.ordinality), '[]')
FROM (SELECT h.ordinality, h.container, h.id, h.hit, h.score, h.document_id, h.said_at, h.is_latest,
             -- Clients put this text in a prompt, and few of them look at a flag.
             h.content || CASE WHEN h.hit = 'memory' AND (NOT h.is_latest OR h.is_forgotten AND NOT $8)
                 THEN format(' (past, from %s until %s)', h.valid_from::date, h.valid_until::date) ELSE '' END AS content,
             h.is_inference, h.is_forgotten, h.metadata, d.version, d.root_id, d.position,
             coalesce(d.created_at, h.said_at) AS created_at
      FROM hits h LEFT JOIN details d USING (container, id)) found

-- name: profile
SELECT coalesce(json_agg(p), '[]')
FROM mem_profile($1, options => jsonb_build_object('filter', $2::jsonb, 'buckets', $3::text[])) p

-- name: context
SELECT to_json(mem_context($1, $2))
