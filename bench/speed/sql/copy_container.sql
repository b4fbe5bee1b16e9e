-- Copies every stored row of one container under other names, which takes far less time than ingesting as much.
CREATE PROCEDURE pg_temp.copy_container(original text, copies integer) LANGUAGE plpgsql AS $$
DECLARE
    stored record;
BEGIN
    FOR stored IN
        SELECT c.oid::regclass AS name, string_agg(quote_ident(attname), ', ') FILTER (WHERE attname <> 'container') AS rest
        FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
        WHERE relnamespace = 'memory_store'::regnamespace AND relkind = 'r'
        GROUP BY c.oid
        HAVING bool_or(attname = 'container')
    LOOP
        EXECUTE format(
            'WITH originals AS MATERIALIZED (SELECT * FROM %1$s WHERE container = $1)
             INSERT INTO %1$s (container, %2$s)
             SELECT ''copy-'' || lpad(n::text, 6, ''0''), %2$s
             FROM generate_series(1, $2) AS n, LATERAL (SELECT n AS copy, * FROM originals OFFSET 0) AS copied',
            stored.name, stored.rest)
        USING original, copies;
    END LOOP;
END
$$
