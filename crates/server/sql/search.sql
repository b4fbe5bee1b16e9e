-- name: search
SELECT coalesce(json_agg(found ORDER BY found.ordinality), '[]')
FROM (SELECT h.ordinality, h.container, h.id, h.hit, h.content, h.score, h.document_id, h.said_at, h.is_latest,
             h.is_inference, h.is_forgotten, h.metadata, v.version, v.root_id, c.position,
             coalesce(v.created_at, c.created_at, h.said_at) AS created_at
      FROM mem_search($1, $2, k => $3, mode => $4, filter => $5, min_score => $6, also => $7,
                      include_forgotten => $8, rerank => $9, rewrite => $10) WITH ORDINALITY h
      LEFT JOIN LATERAL (SELECT version, root_id, created_at FROM memory.versions v
                         WHERE h.hit = 'memory' AND (v.container, v.id) = (h.container, h.id) OFFSET 0) v ON true
      LEFT JOIN LATERAL (SELECT position, created_at FROM memory.chunks c
                         WHERE h.hit = 'chunk' AND (c.container, c.id) = (h.container, h.id) OFFSET 0) c ON true) found

-- name: profile
SELECT coalesce(json_agg(p), '[]')
FROM mem_profile($1, options => jsonb_build_object('filter', $2::jsonb, 'buckets', $3::text[])) p

-- name: context
SELECT to_json(mem_context($1, $2))
