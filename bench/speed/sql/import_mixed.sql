-- Loads sentences as memories, which skips the reader and the judge. Each is the chain in `template` with another id,
-- text, time and number, and with a vector mixed as in add_mixed.sql.
SELECT mem_import(%s, array_agg(jsonb_set(template.chain, '{versions, 0}', version || jsonb_build_object(
    'id', id, 'root_id', id, 'content', s.content, 'born', s.seq, 'first_seq', s.seq, 'first_at', s.at, 'valid_from', s.at,
    'said_at', s.at, 'last_said_at', s.at,
    'embedding', l2_normalize(a.embedding + a.embedding + b.embedding + c.embedding)::real[],
    'sayings', jsonb_build_array(version #> '{sayings, 0}' || jsonb_build_object('seq', s.seq, 'content', s.content, 'said_at', s.at))))))
FROM template, jsonb_extract_path(template.chain, 'versions', '0') AS version,
     jsonb_to_recordset(%s) AS s (id uuid, seq bigint, content text, at timestamptz, own integer, second integer, third integer)
JOIN real a ON a.document = s.own
JOIN real b ON b.document = s.second
JOIN real c ON c.document = s.third
