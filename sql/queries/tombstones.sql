-- name: any(container: &str) -> bool
SELECT true FROM memory_store.tombstones WHERE container = $container LIMIT 1

-- name: in_scope(container: &str, scope: i64) -> Vec<Tombstone>
SELECT digest, length, hint FROM memory_store.tombstones WHERE container = $container AND scope = $scope

-- name: bury(container: &str, scopes: &[i64], tombstone: &Tombstone)
INSERT INTO memory_store.tombstones (container, scope, digest, length, hint)
SELECT $container, unnest($scopes), $tombstone.digest, $tombstone.length, $tombstone.hint
ON CONFLICT DO NOTHING

-- name: carry(container: &str, scope: i64, next: &str)
-- Across containers.
INSERT INTO memory_store.tombstones (container, scope, digest, length, hint)
SELECT $next, $scope, digest, length, hint FROM memory_store.tombstones WHERE container = $container AND scope = $scope
ON CONFLICT DO NOTHING

-- name: copy(container: &str, scope: i64, new_scope: i64)
INSERT INTO memory_store.tombstones (container, scope, digest, length, hint)
SELECT $container, $new_scope, digest, length, hint FROM memory_store.tombstones WHERE container = $container
AND scope = $scope
ON CONFLICT DO NOTHING

-- name: withdrawn_words(container: &str, seqs: &[i64]) -> Vec<(Uuid, Time, String)>
SELECT document_id, said_at, withdrawn_words FROM memory_store.sayings
WHERE container = $container AND seq = ANY ($seqs) AND withdrawn_words IS NOT NULL
