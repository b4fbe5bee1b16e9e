"""Creating and dropping the extension, and the shape of its SQL surface."""

import psycopg
import pytest
from client import refused
from support import install, say, stored

FUNCTIONS = """SELECT p.*, p.pronamespace::regnamespace::text AS schema FROM pg_proc p
    JOIN pg_depend d ON d.objid = p.oid AND d.deptype = 'e'
    JOIN pg_extension e ON e.oid = d.refobjid AND e.extname = 'memory'"""


def test_plain_drop_is_refused_once_there_is_data(connect, new_database):
    db = install(connect, new_database)
    db.add("ana", "The door is red.")
    with pytest.raises(psycopg.errors.DependentObjectsStillExist):
        db.run("DROP EXTENSION memory")
    assert db.found("ana", "door") == "The door is red."


def test_drop_is_refused_after_an_ordinary_roles_write_and_after_a_restore(server, connect, new_database):
    db = install(connect, new_database)
    db.call("mem_grant", "app", "ana")
    connect("app", db.connection.info.dbname).add("ana", "The door is red.")
    copy = connect("postgres", new_database())
    file = server.folder / "guarded.dump"
    server.tool("pg_dump", "-Fc", "-f", file, db.url)
    server.tool("pg_restore", "-d", copy.url, file)
    for client in (db, copy):
        with pytest.raises(psycopg.errors.DependentObjectsStillExist):
            client.run("DROP EXTENSION memory")


def test_unused_extension_drops_plainly(connect, new_database):
    db = install(connect, new_database)
    db.run("DROP EXTENSION memory")
    assert db.value("SELECT to_regnamespace('memory')") is None


def test_cascade_drops_and_a_new_install_starts_empty(connect, new_database):
    db = install(connect, new_database)
    db.add("ana", "The door is red.")
    assert db.search("ana", "door")
    db.run("DROP EXTENSION memory CASCADE")
    db.run("CREATE EXTENSION memory")
    db.add("ana", "The gate is shut.")
    assert db.found("ana", "door gate") == "The gate is shut."


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_database_that_is_not_utf8_is_refused(connect, new_database, encoding):
    db = connect("postgres", new_database(f"ENCODING '{encoding}' TEMPLATE template0"))
    with refused(match="UTF"):
        db.run("CREATE EXTENSION memory CASCADE")


def test_client_in_another_encoding_works(db, box):
    db.run("SET client_encoding = 'LATIN1'")
    db.add(box, "Zoë runs the café.")
    assert db.found(box, "café") == "Zoë runs the café."


def test_works_with_both_extensions_in_other_schemas_and_no_search_path(connect, new_database):
    owner = connect("postgres", new_database())
    owner.run('CREATE SCHEMA "Vec tors"; CREATE SCHEMA "My API"; GRANT USAGE ON SCHEMA "Vec tors", "My API" TO app')
    owner.run('CREATE EXTENSION vector SCHEMA "Vec tors"; CREATE EXTENSION memory SCHEMA "My API"')
    owner.call('"My API".mem_grant', "app", "ana", "admin")
    db = connect("app", owner.connection.info.dbname)
    db.run("SET search_path = ''")

    def call(function, *arguments, **named):
        return db.call(f'"My API".{function}', "ana", *arguments, **named)

    call("mem_ingest", "I live in Leeds. I play the cello.")
    call("mem_ingest", "I moved to Ghent.")
    db.run("INSERT INTO memory.memories (container, content) VALUES ('ana', 'The door is red.')")
    db.run("UPDATE memory.memories SET content = 'The door is teal.' WHERE content = 'The door is red.'")
    vector = db.scalar('"My API".mem_embed', "where do I live?")
    assert "Ghent" in call("mem_search", "where do I live?", embedding=vector)[0].content
    assert "teal" in call("mem_context", "door")[0][0]
    assert call("mem_forget_matching", "cello", dry_run=False) and call("mem_erase_matching", "Ghent", dry_run=False)
    assert call("mem_profile") and call("mem_erase_container")


def test_applications_tables_with_the_same_names_are_left_alone(db, box):
    for name in ("memories", "documents", "containers", "chunks", "sources", "grants"):
        db.run(f"CREATE TEMP TABLE {name} (x int)")
    say(db, box, "I live in Leeds.", "I moved to Ghent.")
    assert db.search(box, "where do I live?")[0].id == stored(db, box, "Ghent").id


def test_public_functions_are_mem_named_single_and_not_strict(admin):
    public = admin.rows(f"SELECT proname, proisstrict FROM ({FUNCTIONS}) f WHERE schema = 'public'")
    names = [function.proname for function in public]
    assert names and len(names) == len(set(names))
    assert [row.proname for row in public if row.proisstrict or not row.proname.startswith("mem_")] == []


def test_public_functions_take_wide_types_and_return_named_ones(admin):
    narrow = admin.column(
        f"SELECT proname FROM ({FUNCTIONS}) f WHERE schema = 'public' AND (prorettype = 'record'::regtype"
        " OR proargtypes::oid[] && '{int2, int4, float4, timestamp, json}'::regtype[]::oid[])"
    )
    assert narrow == []


def test_definer_functions_pin_their_search_path(admin):
    loose = f"SELECT proname FROM ({FUNCTIONS}) f WHERE prosecdef AND coalesce(proconfig::text, '') !~ 'search_path'"
    assert admin.column(loose) == []


def test_every_view_reads_as_its_caller_and_every_readable_table_has_row_security(admin):
    relations = admin.rows(
        "SELECT relname, relkind, relrowsecurity, coalesce(reloptions, '{}') AS options,"
        " has_table_privilege('public', oid, 'SELECT') AS is_readable,"
        " has_table_privilege('public', oid, 'INSERT, UPDATE, DELETE, TRUNCATE') AS is_writable"
        " FROM pg_class WHERE relnamespace::regnamespace::text IN ('memory', 'memory_store')"
    )
    views, tables = ([row for row in relations if row.relkind == kind] for kind in "vr")
    assert views and [row.relname for row in views if "security_invoker=true" not in row.options] == []
    assert [row.relname for row in tables if row.is_readable and not row.relrowsecurity] == ["models", "routes"]
    assert [row.relname for row in tables if row.is_writable] == []


def test_a_function_that_is_older_than_the_library_says_to_update(connect, new_database):
    db = install(connect, new_database)
    db.run("CREATE FUNCTION old_add(container text, content text) RETURNS uuid LANGUAGE c AS 'memory', 'mem_add'")
    with refused("55000", "does not match the installed library"):
        db.call("old_add", "ana", "The door is red.")
