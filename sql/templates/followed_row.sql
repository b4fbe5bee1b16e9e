SELECT {container}::text AS container, {content}::text AS content, {said_at}::timestamptz AS said_at,
       {speaker}::text AS speaker, ARRAY[{texts}] AS "followed key",
       (SELECT to_jsonb(labels.*) FROM (SELECT {metadata}) AS labels) AS metadata
FROM {table}
WHERE ({columns}) = ({given}) AND (
{condition}
)
