-- Run with hnsw.iterative_scan = relaxed_order.
WITH by_vector AS (
    SELECT id, row_number() OVER (ORDER BY distance + 0) AS rank
    FROM (SELECT id, embedding <#> %(vector)s::halfvec AS distance
          FROM baseline
          WHERE container = %(container)s
          ORDER BY distance LIMIT 40) AS nearest
), by_words AS (
    SELECT id, row_number() OVER (ORDER BY score DESC) AS rank
    FROM (SELECT id, ts_rank(words, any_word) AS score
          FROM baseline,
               CAST(replace(plainto_tsquery('english', %(query)s)::text, '&', '|') AS tsquery) AS any_word
          WHERE container = %(container)s AND words @@ any_word
          ORDER BY score DESC LIMIT 40) AS matching
), fused AS (
    SELECT id, sum(1 / (60 + rank)::float8) AS score
    FROM (TABLE by_vector UNION ALL TABLE by_words) AS found
    GROUP BY id
    ORDER BY score DESC LIMIT 10
)
SELECT id, content, score FROM fused JOIN baseline USING (id) ORDER BY score DESC
