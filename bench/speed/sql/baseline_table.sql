-- Hybrid search as one would write it by hand, over the same texts and vectors as the extension holds.
CREATE TABLE baseline (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    container text NOT NULL,
    content text NOT NULL,
    words tsvector STORAGE MAIN GENERATED ALWAYS AS (to_tsvector('english', content)) STORED,
    embedding halfvec(384) STORAGE PLAIN NOT NULL
);

INSERT INTO baseline (container, content, embedding)
SELECT container, content, embedding
FROM (SELECT container, ord, content FROM memory_store.chunks
      UNION ALL
      SELECT container, ord, content FROM memory_store.memories) AS item
JOIN memory_store.vectors USING (container, ord)
ORDER BY container, ord;

SET maintenance_work_mem = '1GB';
CREATE INDEX ON baseline (container);
CREATE INDEX ON baseline USING gin (words);
-- The vectors have unit length, so the inner product orders them as the cosine does, for less.
CREATE INDEX ON baseline USING hnsw (embedding halfvec_ip_ops);
GRANT SELECT ON baseline TO PUBLIC;
