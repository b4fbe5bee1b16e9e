-- The triggers run as the caller and only call the public functions, which check the caller's grants.

CREATE FUNCTION memory_store.insert_memory() RETURNS trigger
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    derived text;
    added uuid;
BEGIN
    SELECT key INTO derived FROM jsonb_each(to_jsonb(NEW))
    WHERE value <> 'null' AND key <> ALL ('{container, content, said_at, event_at, event_until, key, is_static,
                                            importance, forget_after, forget_reason, source, metadata, kind}');
    IF FOUND THEN
        RAISE EXCEPTION 'cannot insert into column "%" of memory.memories', derived
            USING ERRCODE = 'generated_always', HINT = 'Leave it out: the extension fills it in.';
    END IF;
    added := @extschema@.mem_add(
        NEW.container, NEW.content, NEW.said_at, NEW.event_at, NEW.event_until, NEW.key, NEW.is_static,
        NEW.importance, NEW.forget_after, NEW.forget_reason, NEW.source, NEW.metadata,
        options => jsonb_build_object('kind', NEW.kind));
    SELECT * INTO NEW FROM memory.versions v WHERE v.container = NEW.container AND v.id = added;
    RETURN NEW;
END
$$;

CREATE FUNCTION memory_store.update_memory() RETURNS trigger
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    changes jsonb;
    patched uuid;
BEGIN
    IF NEW.content IS NULL THEN
        RAISE EXCEPTION 'content must not be null'
            USING ERRCODE = 'null_value_not_allowed', HINT = 'To forget a memory, DELETE it.';
    END IF;
    SELECT jsonb_object_agg(key, value) INTO changes FROM jsonb_each(to_jsonb(NEW))
    WHERE key <> 'content' AND value <> to_jsonb(OLD) -> key;
    patched := @extschema@.mem_patch(OLD.container, OLD.id, NEW.content, changes, '{"expect_latest": true}');
    SELECT * INTO NEW FROM memory.versions v WHERE v.container = OLD.container AND v.id = patched;
    RETURN NEW;
END
$$;

CREATE FUNCTION memory_store.delete_memory() RETURNS trigger
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM @extschema@.mem_forget(OLD.container, OLD.id, options => '{"expect_latest": true}');
    RETURN OLD;
END
$$;

CREATE TRIGGER insert_memory INSTEAD OF INSERT ON memory.memories
    FOR EACH ROW EXECUTE FUNCTION memory_store.insert_memory();
CREATE TRIGGER update_memory INSTEAD OF UPDATE ON memory.memories
    FOR EACH ROW EXECUTE FUNCTION memory_store.update_memory();
CREATE TRIGGER delete_memory INSTEAD OF DELETE ON memory.memories
    FOR EACH ROW EXECUTE FUNCTION memory_store.delete_memory();

GRANT INSERT, UPDATE, DELETE ON memory.memories TO PUBLIC;
