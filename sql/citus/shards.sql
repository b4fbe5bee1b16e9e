-- Citus's own catalogs. Storage is colocated, so a shard of `containers` stands for the same shard of every table.

-- name: node
-- No row unless the storage is distributed.
SELECT (SELECT groupid <> 0 FROM pg_dist_local_group) AS is_worker
FROM pg_dist_partition WHERE logicalrelid = to_regclass('memory_store.containers')

-- name: has_citus
SELECT to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL

-- name: shard_of
SELECT shard, EXISTS (SELECT FROM pg_dist_placement
                      WHERE shardid = shard AND groupid = (SELECT groupid FROM pg_dist_local_group)) AS is_local
FROM get_shard_id_for_distribution_column('memory_store.containers', $1) shard

-- name: local_shards
SELECT shardid FROM pg_dist_shard JOIN pg_dist_placement USING (shardid)
WHERE logicalrelid = 'memory_store.containers'::regclass AND groupid = (SELECT groupid FROM pg_dist_local_group)

-- name: hold
-- The share lock that Citus takes for a write of its own. A move or a split waits for it.
SELECT lock_shard_metadata(5, ARRAY[$1])

-- name: tables
-- Which of the tables $1 are Citus's, and this node's copy of each: of a sharded one, its part of shard $2.
SELECT t.logicalrelid::oid AS relation, t.partmethod = 'n' AS is_shared,
       (SELECT part::oid
        FROM pg_dist_shard s JOIN pg_dist_placement p USING (shardid), to_regclass(shard_name(s.logicalrelid, s.shardid)) part
        WHERE (t.partmethod = 'n' OR $2 IS NOT NULL)
          AND s.logicalrelid = t.logicalrelid AND p.groupid = (SELECT groupid FROM pg_dist_local_group)
          AND (t.partmethod = 'n' OR s.shardminvalue = (SELECT shardminvalue FROM pg_dist_shard WHERE shardid = $2))
          -- A dropped column would number the others differently.
          AND (SELECT max(attnum) FROM pg_attribute WHERE attrelid = part)
              = (SELECT max(attnum) FROM pg_attribute WHERE attrelid = t.logicalrelid)) AS copy
FROM pg_dist_partition t
WHERE t.logicalrelid = ANY ($1::oid[]::regclass[])
