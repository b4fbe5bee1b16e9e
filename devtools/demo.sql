\encoding UTF8
\echo
\echo '-- In January she lived in Leeds. Later she moved, and only what is true now comes back.'
SELECT content, round(score::numeric, 2) AS score, said_at::date
FROM mem_search('nadia', 'where does Nadia live?', 1);

\echo '-- The past is still there to ask about.'
SELECT content, said_at::date
FROM mem_search('nadia', 'where does Nadia live?', 1, as_of => '2026-03-01');

\echo '-- The fact has a history, with a reason for each step.'
SELECT h.version, h.content, h.valid_from::date, h.valid_until::date, h.reason
FROM mem_search('nadia', 'where does Nadia live?', 1, 'memories') AS hit, mem_history('nadia', hit.id) AS h;

\echo '-- The models found these changes in passing. The allergy outlived the diet, and the drafted bio is not hers.'
SELECT old.content AS was, new.content AS is_now, new.judged_by, round(new.confidence::numeric, 2) AS confidence
FROM memory.versions new JOIN memory.versions old ON (old.container, old.id) = (new.container, new.parent_id)
WHERE new.container = 'nadia' ORDER BY new.said_at;
SELECT kind, content FROM memory.memories WHERE container = 'nadia' AND (weight >= 2 OR kind = 'instruction') ORDER BY said_at;

\echo '-- What an agent would be given before its reply.'
SELECT mem_context('nadia', 'give me a pad thai recipe', 250);

\echo '-- Memories are rows, so they join against the tables of an application.'
CREATE TABLE users (handle text PRIMARY KEY, email text);
INSERT INTO users VALUES ('nadia', 'nadia@example.com');
SELECT u.email, m.content, m.version
FROM users u JOIN memory.memories m ON m.container = u.handle
WHERE m.version > 1 ORDER BY m.said_at;

\echo '-- Memory evolves: repeats merge, habits become guesses to review, and facts form a graph.'
SELECT count(mem_ingest('nadia', said, speaker => 'Nadia')) AS said
FROM unnest(ARRAY['My favourite language is Python.', 'I code in Python daily.',
                  'I went kayaking on the Lys.', 'I bought a kayak.', 'I kayaked to Deinze.']) AS said;
SELECT kind, count(*) FROM mem_evolve('nadia') GROUP BY kind ORDER BY kind;
SELECT content, source_count FROM memory.memories WHERE container = 'nadia' AND content LIKE '%Python%';
SELECT content, support FROM mem_inferred('nadia') LIMIT 3;
SELECT source_name, relation_type, target_name FROM mem_edges('nadia', 'Nadia') LIMIT 6;

\echo '-- To try your own: ./dev psql'
