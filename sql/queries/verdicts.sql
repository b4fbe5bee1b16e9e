-- name: record(container: &str, verdict: &Verdict, is_sure: bool)
-- A verdict that binds two memories is final, and so is a review.
INSERT INTO memory_store.verdicts AS v (container, newer, older, since, is_sure, relation, confidence, judged_by, reason)
VALUES ($container, $verdict.newer, $verdict.older, $verdict.since, $is_sure, $verdict.judgement.relation,
        $verdict.judgement.confidence, $verdict.judgement.judged_by, $verdict.judgement.reason)
ON CONFLICT (container, newer, older) DO UPDATE SET
    since = excluded.since, is_sure = excluded.is_sure, relation = excluded.relation, confidence = excluded.confidence,
    judged_by = excluded.judged_by, reason = excluded.reason
WHERE v.review IS NULL AND (NOT v.is_sure OR (excluded.is_sure AND (
    v.relation = 'unrelated' OR (v.relation = excluded.relation AND excluded.since < v.since))))

-- name: sure(container: &str, newer: &[Uuid]) -> Vec<Verdict>
SELECT older, newer, since, confidence, reason, CASE WHEN review = 'declined' THEN 'unrelated' ELSE relation END AS relation,
       CASE WHEN review IS NULL THEN judged_by ELSE 'caller' END AS judged_by
FROM memory_store.verdicts
WHERE container = $container AND newer = ANY ($newer) AND (is_sure OR review IS NOT NULL)

-- name: bound_to(container: &str, memories: &[Uuid]) -> Vec<Uuid>
SELECT DISTINCT other
FROM (SELECT older, is_sure, relation, review FROM memory_store.verdicts WHERE container = $container AND newer = ANY ($memories)
      UNION ALL
      SELECT newer, is_sure, relation, review FROM memory_store.verdicts WHERE container = $container AND older = ANY ($memories)
     ) AS v (other, is_sure, relation, review)
WHERE (is_sure AND relation <> 'unrelated') OR review = 'approved'

-- name: share(container: &str, former: Uuid, home: Uuid, since: Time)
-- For sayings that have moved from one memory to another, which says the same.
INSERT INTO memory_store.verdicts (container, newer, older, since, confidence, is_sure, relation, judged_by, reason, review)
SELECT container, $home, older, since, confidence, is_sure, relation, judged_by, reason, review
FROM memory_store.verdicts WHERE container = $container AND newer = $former AND older <> $home
UNION ALL
SELECT container, newer, $home, since, confidence, is_sure, relation, judged_by, reason, review
FROM memory_store.verdicts v WHERE container = $container AND older = $former AND newer <> $home
  AND (SELECT last_said_at FROM memory_store.memories m WHERE m.container = $container AND m.id = v.newer) >= $since
UNION ALL
SELECT $container, $home, $former, $since, 1, true, 'same', 'chain', '', NULL
ON CONFLICT DO NOTHING

-- name: bridge(container: &str, older: Uuid, newer: Uuid, since: Time)
INSERT INTO memory_store.verdicts AS v (container, newer, older, since, confidence, is_sure, relation, judged_by, reason)
VALUES ($container, $newer, $older, $since, 1, true, 'updates', 'chain', 'it followed a version that has been removed')
ON CONFLICT (container, newer, older) DO UPDATE SET
    since = excluded.since, confidence = 1, is_sure = true, judged_by = excluded.judged_by, reason = excluded.reason
WHERE NOT v.is_sure AND v.review IS NULL

-- name: lift_contests_of(container: &str, older: Uuid, until: Time)
DELETE FROM memory_store.verdicts
WHERE container = $container AND older = $older AND since <= $until AND NOT is_sure AND review IS NULL

-- name: lift_contests_by(container: &str, newer: &[Uuid])
DELETE FROM memory_store.verdicts WHERE container = $container AND newer = ANY ($newer) AND NOT is_sure AND review IS NULL

-- name: contests_of(container: &str, older: &[Uuid]) -> Vec<(Uuid, Uuid)>
-- Each with the memory that contests it, the latest last.
SELECT older, newer FROM memory_store.contests WHERE container = $container AND older = ANY ($older) ORDER BY since, newer

-- name: contested_by(container: &str, newer: Uuid) -> Vec<Uuid>
SELECT older FROM memory_store.contests WHERE container = $container AND newer = $newer ORDER BY confidence DESC

-- name: queue(container: &str) -> Vec<CopiedRow>
SELECT o.id, o.content, o.last_said_at, n.id, n.content, c.since, c.confidence, c.judged_by
FROM memory_store.contests c
JOIN memory_store.memories o ON o.container = $container AND o.id = c.older
JOIN memory_store.memories n ON n.container = $container AND n.id = c.newer
WHERE c.container = $container AND o.forget_cause IS NULL AND coalesce(o.forget_after > now(), true)
ORDER BY c.confidence DESC, c.since DESC, o.id, n.id

-- name: reviewed(container: &str, older: Uuid) -> Vec<Uuid>
SELECT newer FROM memory_store.verdicts WHERE container = $container AND older = $older AND review IS NOT NULL

-- name: review(container: &str, older: Uuid, newer: &[Uuid], status: Option<&str>) -> Vec<Time>
UPDATE memory_store.verdicts SET review = $status WHERE container = $container AND older = $older AND newer = ANY ($newer)
RETURNING since

-- name: retract_by_alias(container: &str, entities: &[String]) -> Vec<(Uuid, Time)>
DELETE FROM memory_store.verdicts
WHERE container = $container AND judged_by = 'alias' AND newer = ANY (ARRAY(
    SELECT x.memory_id
    FROM memory_store.names n JOIN memory_store.mentions x ON x.container = $container AND x.name_id = n.id
    WHERE n.container = $container AND n.entity_id = ANY ($entities)))
RETURNING newer, since

-- name: derive(container: &str, roots: &[Uuid])
-- Release 0.1.0 stored none. These are the ones from which a replay gives its chains as they are.
WITH steps AS MATERIALIZED (
    SELECT m.id, m.is_retired_by_alias AS by_alias, s.seq,
           CASE WHEN m.first_at > w.first_at OR (m.first_at = w.first_at AND m.first_seq > w.first_seq)
                THEN m.replaced_seq = m.first_seq ELSE false END AS has_lost,
           m.replaced_at, w.id AS winner, w.reason, m.importance,
           s.contradicts <> '{}' AS by_llm, m.id = ANY (s.replaces) AS is_patched,
           NOT EXISTS (SELECT FROM memory_store.sayings o
                       WHERE o.container = $container AND o.memory_id = w.id AND o.withdrawn_at IS NULL OFFSET 0)
               AND w.is_latest AS is_by_withdrawn
    FROM memory_store.memories m
    JOIN memory_store.memories w ON w.container = $container AND w.id = m.replaced_by
    LEFT JOIN memory_store.sayings s ON s.container = $container AND s.seq = m.replaced_seq
    WHERE m.container = $container AND m.root_id = ANY ($roots) AND m.merged_into IS NULL
      AND (NOT m.is_sealed OR m.is_retired_by_alias)
), changes AS (
    UPDATE memory_store.sayings SET announces_change = true
    WHERE container = $container AND seq = ANY (ARRAY(SELECT seq FROM steps WHERE importance = 'critical' AND NOT has_lost))
), seals AS (
    -- What a text had retired stayed retired when that text was replaced.
    UPDATE memory_store.memories m SET is_sealed = NOT steps.by_alias, is_retired_by_alias = false
    FROM steps
    WHERE m.container = $container AND m.id = steps.id AND (steps.by_alias OR (steps.is_by_withdrawn AND NOT steps.has_lost))
)
INSERT INTO memory_store.verdicts (container, newer, older, since, confidence, is_sure, relation, judged_by, reason)
SELECT $container, CASE WHEN has_lost THEN id ELSE winner END, CASE WHEN has_lost THEN winner ELSE id END, replaced_at,
       1, true, 'updates', CASE WHEN by_alias THEN 'alias' WHEN by_llm THEN 'llm' ELSE 'rules' END,
       coalesce(substring(reason FROM '^updates: (.*)'), 'both cannot be true now')
FROM steps
WHERE is_patched IS NOT TRUE AND (by_alias OR has_lost OR NOT is_by_withdrawn)
ON CONFLICT DO NOTHING

-- name: import(container: &str, record: &Json) -> u64
INSERT INTO memory_store.verdicts
SELECT v.*
FROM jsonb_populate_record(NULL::memory_store.verdicts, $record || jsonb_build_object('container', $container)) AS v
WHERE (SELECT count(*) FROM memory_store.memories WHERE container = $container AND id = ANY (ARRAY[v.older, v.newer])) = 2
ON CONFLICT DO NOTHING

-- name: backdate(container: &str, newer: Uuid, since: Time)
UPDATE memory_store.verdicts SET since = $since WHERE container = $container AND newer = $newer AND since > $since
