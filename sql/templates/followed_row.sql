SELECT {container}::text AS container, {content}::text AS content, {said_at}::timestamptz AS said_at,
       {speaker}::text AS speaker, {role}::text AS role, ARRAY[{texts}] AS "followed key",
       (SELECT to_jsonb(labels.*) FROM (SELECT {metadata}) AS labels) AS metadata
FROM {table} {alias}
WHERE ({columns}) = ({given}) AND (
{condition}
)
