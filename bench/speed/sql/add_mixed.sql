-- Two parts of its own document's vector to one part each of two others, so that topics still form clusters.
SELECT mem_add(%s, s.content, s.at, embedding => l2_normalize(a.embedding + a.embedding + b.embedding + c.embedding))
FROM jsonb_to_recordset(%s) AS s (content text, at timestamptz, own integer, second integer, third integer)
JOIN real a ON a.document = s.own
JOIN real b ON b.document = s.second
JOIN real c ON c.document = s.third
