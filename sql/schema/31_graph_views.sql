-- Every edge. The columns up to `record` are those of memory.edges, in order.
CREATE VIEW memory_store.dated_edges WITH (security_invoker) AS
SELECT e.container, e.id, s.entity_id AS source_id,
       (SELECT coalesce(n.full_name, n.name) FROM memory_store.names n
        WHERE (n.container, n.id) = (s.container, s.entity_id)) AS source_name,
       e.relation_type, t.entity_id AS target_id,
       (SELECT coalesce(n.full_name, n.name) FROM memory_store.names n
        WHERE (n.container, n.id) = (t.container, t.entity_id)) AS target_name,
       coalesce(e.description, m.content) AS description, e.weight,
       coalesce(e.ruled_from, e.valid_from, m.valid_from) AS valid_from,
       least(e.ruled_until, e.valid_until, m.valid_until) AS valid_until,
       e.priority, coalesce(e.importance, m.importance) AS importance,
       memory_store.strength(
           e.container, coalesce(e.importance, m.importance), coalesce(m.is_static, false), coalesce(m.sources, 1),
           coalesce(m.last_used, e.used_at), coalesce(m.hub, e.hub)) AS strength,
       coalesce(e.properties, '{}') AS properties, m.bearer_id AS memory_id, e.superseded_by, e.created_at,
       coalesce(e.record, jsonb_build_object(
           'id', e.id, 'source_id', s.entity_id, 'target_id', t.entity_id, 'relation_type', e.relation_type,
           'description', m.content, 'weight', e.weight, 'valid_from', m.valid_from,
           'valid_until', least(e.valid_until, m.valid_until), 'user_id', e.container, 'memory_id', 'default',
           'properties', '{}'::jsonb, 'priority', e.priority, 'importance', m.importance)) AS record,

       e.source, e.target, e.relation, e.hit_id, e.ord, e.content, e.ruled_from, e.ruled_until, m.kind, m.last_said_at,
       coalesce(e.valid_from, m.valid_from) AS given_from,
       -- A memory stops being true at the very moment that the next one starts.
       least(e.valid_until, m.valid_until - interval '1 microsecond') AS given_until,
       m.forget_after,
       coalesce(m.forget_cause <> 'expired', e.forgotten_at IS NOT NULL) AS is_hidden,
       coalesce(m.is_latest AND m.forget_cause IS NULL, e.forgotten_at IS NULL) AS is_standing
FROM memory_store.edges e
JOIN memory_store.names s ON (s.container, s.id) = (e.container, e.source)
JOIN memory_store.names t ON (t.container, t.id) = (e.container, e.target)
LEFT JOIN memory_store.standings m ON (m.container, m.id) = (e.container, e.memory_id);

CREATE VIEW memory.edges WITH (security_invoker) AS
SELECT container, id, source_id, source_name, relation_type, target_id, target_name, description, weight,
       valid_from, valid_until, priority, importance, strength, properties, memory_id, superseded_by, created_at, record
FROM memory_store.dated_edges
WHERE NOT is_hidden AND coalesce(forget_after > now(), true) AND memory_store.in_scope(container);
COMMENT ON VIEW memory.edges IS
    'Relations between entities, ended ones too. Validity includes both ends. record is the edge as JSON.';

CREATE VIEW memory_store.shown_names WITH (security_invoker) AS
SELECT * FROM memory_store.names n
WHERE n.is_declared OR EXISTS (
    SELECT FROM memory_store.mentions x
    JOIN memory_store.standings m ON (m.container, m.id) = (x.container, x.memory_id)
    WHERE (x.container, x.name_id) = (n.container, n.id)
      AND m.forget_cause IS NULL AND coalesce(m.forget_after > now(), true)
    OFFSET 0);

CREATE VIEW memory.entities WITH (security_invoker) AS
SELECT n.container, n.id, coalesce(n.full_name, n.name) AS name,
       coalesce(n.entity_type, (SELECT min(a.entity_type) FROM memory_store.names a
                                WHERE (a.container, a.entity_id) = (n.container, n.id))) AS entity_type,
       ARRAY(SELECT min(a.name) FROM memory_store.shown_names a
             WHERE (a.container, a.entity_id) = (n.container, n.id) AND (a.key <> n.key OR n.full_name IS NOT NULL)
             GROUP BY a.key ORDER BY a.key) AS aliases,
       n.rank, n.community_id, n.properties, n.created_at
FROM memory_store.names n
WHERE n.entity_id = n.id AND memory_store.in_scope(n.container)
  AND EXISTS (SELECT FROM memory_store.shown_names a WHERE (a.container, a.entity_id) = (n.container, n.id) OFFSET 0);
COMMENT ON VIEW memory.entities IS 'Who and what the memories are about. rank is PageRank, scaled so that the top is 1.';

CREATE VIEW memory.communities WITH (security_invoker) AS
SELECT c.container, c.id, c.name, c.summary, c.size, c.updated_at
FROM memory_store.communities c
WHERE memory_store.in_scope(c.container) AND cardinality(c.edge_ids) = (
    SELECT count(*) FROM memory_store.dated_edges e
    WHERE e.container = c.container AND e.id = ANY (c.edge_ids)
      AND e.is_standing AND coalesce(e.forget_after > now(), true) AND coalesce(e.valid_until > now(), true));
COMMENT ON VIEW memory.communities IS
    'Groups of closely linked entities. One whose summary is out of date is left out until the next pass.';

GRANT SELECT
    ON memory_store.dated_edges, memory_store.shown_names, memory.edges, memory.entities, memory.communities
    TO PUBLIC;
