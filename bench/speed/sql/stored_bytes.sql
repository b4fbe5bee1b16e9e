SELECT relname::text AS name, pg_total_relation_size(oid) AS bytes
FROM pg_class
WHERE relnamespace = 'memory_store'::regnamespace AND relkind = 'r' AND relpersistence = 'p'
ORDER BY bytes DESC
