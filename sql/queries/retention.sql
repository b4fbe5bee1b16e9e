-- name: oldest(container: &str, most: i64) -> Vec<(Uuid, Time)>
-- Each document with the time from which something of it is next to go: its oldest text that is left, what an earlier
-- text of it said, or the whole. Nothing was said after it was stored, whatever a mistyped time says.
SELECT d.id, least(coalesce(c.newest, least(d.said_at, d.created_at)), c.oldest, s.oldest) AS since
FROM memory_store.documents d,
     LATERAL (SELECT max(least(said_at, created_at)) AS newest,
                     min(least(said_at, created_at)) FILTER (WHERE btrim(content, E' \t\r\n') <> '[erased]') AS oldest
              FROM memory_store.chunks WHERE container = $container AND document_id = d.id) c,
     LATERAL (SELECT min(said_at) AS oldest FROM memory_store.sayings
              WHERE container = $container AND document_id = d.id AND chunk_ord IS NULL AND origin <> 'patched') s
WHERE d.container = $container
ORDER BY since LIMIT $most

-- name: is_planned(container: &str) -> bool
SELECT true FROM memory_store.jobs WHERE container = $container AND kind || '' = 'erase' AND run_at IS NOT NULL LIMIT 1
