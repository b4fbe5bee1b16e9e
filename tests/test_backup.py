"""pg_dump and pg_restore bring everything back, silently."""

import psycopg
import pytest
from client import Client, refused
from support import (
    FEB,
    JAN,
    NO_ACCESS,
    assert_sound_chains,
    clock,
    configure,
    converse,
    install,
    now_true,
    say,
    single_server,
    snapshot,
    stored,
    user,
)

SECRET = "My doctor is called Zorblatt."


@pytest.fixture(scope="module")
def original(server):
    """A database with something of everything, and a time at which Leeds was believed."""
    db = Client(server.create_database("original"))
    db.call("mem_grant", "app", "a*", "write")
    configure(db, None, time_zone="Europe/Brussels")
    configure(db, "ana", log_recalls=True, source_priority=["crm"])
    db.ingest("ana", "I live in Leeds.", said_at=JAN, metadata={"tags": ["home"]})
    believed = clock(db)
    db.ingest("ana", "I live in Ghent.", said_at=FEB)
    converse(
        db, "ana", user("I have asthma.", id="1"), user(SECRET, id="2"), user("我住在北京", id="3"), custom_id="chat"
    )
    db.call("mem_forget", "ana", stored(db, "ana", "asthma").id)
    db.call("mem_erase", "ana", stored(db, "ana", "Zorblatt").id)
    db.call("mem_patch", "ana", db.add("ana", "The door is red.", key="door"), "The door's \\ teal.\n")
    say(db, "ben", "I live in Reno.", "I live in Tulsa.")
    db.call("mem_undo", "ben", stored(db, "ben", "Reno").id)
    db.search("ana", "door")
    db.run("CREATE VIEW homes AS SELECT content FROM mem_search('ana', 'where do I live?', record_use => false)")
    yield db, believed
    db.connection.close()


def silently(server, *command):
    assert server.tool(*command).stderr == ""


def ranking(db):
    db.run("BEGIN READ ONLY")
    hits = db.search("ana", "Ghent door 北京", also=["ben"])
    db.run("COMMIT")
    return [hit.id for hit in hits], [hit.score for hit in hits]


@pytest.mark.parametrize(
    ("dump_options", "restore_options"),
    [
        pytest.param([], None, id="plain"),
        pytest.param(["--inserts"], None, id="inserts"),
        pytest.param(["-Fc"], ["--single-transaction"], id="custom"),
        pytest.param(["-Fd", "-j2"], ["-j4"], id="parallel"),
    ],
)
def test_restored_database_is_the_same_and_carries_on(
    server, original, connect, new_database, dump_options, restore_options
):
    source, believed = original
    database = new_database()
    file, url = server.folder / f"{database}.dump", server.url(database)
    silently(server, "pg_dump", *dump_options, "-f", file, source.url)
    if restore_options is None:
        silently(server, "psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-f", file, url)
    else:
        silently(server, "pg_restore", "--exit-on-error", *restore_options, "-d", url, file)

    copy = connect("postgres", database)
    for container in ("ana", "ben"):
        assert snapshot(copy, container) == snapshot(source, container)
    for name in ("grants", "configuration"):
        listing = f"SELECT v::text FROM memory.{name} v ORDER BY 1"
        assert copy.column(listing) == source.column(listing)
    ids, scores = ranking(source)
    assert ranking(copy) == (ids, pytest.approx(scores, abs=1e-3))
    assert "Ghent" in "".join(copy.column("SELECT * FROM homes"))

    app = connect("app", database)
    assert "Leeds" in app.found("ana", "where do I live?", known_at=believed)
    with refused(NO_ACCESS):
        app.search("ben", "home")
    app.ingest("ana", "I live in Porto.")
    app.add("ana", "Repainted in white.", key="door")
    app.ingest("alma", "I play the cello.")
    converse(app, "ana", user(SECRET, id="2"), custom_id="chat")
    facts = now_true(app, "ana")
    assert "Porto" in facts and not any(word in facts for word in ("Ghent", "teal", "Zorblatt", "asthma"))
    assert_sound_chains(app, "ana")


def test_backup_role_need_not_be_a_superuser(server, original, admin, new_role):
    role = new_role()
    admin.run(f"GRANT pg_read_all_data TO {role}; ALTER ROLE {role} BYPASSRLS")
    dump = server.tool("pg_dump", server.url("original", role))
    assert dump.stderr == "" and "Ghent" in dump.stdout


@pytest.mark.parametrize("options", [[], ["--inserts"]], ids=["copy", "inserts"])
def test_the_databases_owner_dumps_all_that_a_superuser_does(server, original, admin, new_role, options):
    def rows(role):
        dump = server.tool("pg_dump", "--data-only", *options, server.url("original", role))
        return [line for line in dump.stdout.splitlines() if not line.startswith("\\")]

    owner = new_role()
    admin.run(f"ALTER DATABASE original OWNER TO {owner}")
    assert rows(owner) == rows("postgres") and "Ghent" in str(rows(owner))


def test_a_role_that_only_reads_all_data_is_still_held_to_its_grants(server, original, admin, connect, new_role):
    role = new_role()
    admin.run(f"GRANT pg_read_all_data TO {role}")
    reader = connect(role, "original")
    assert reader.current("ana") == []
    reader.run("SET row_security = off")
    copy = reader.connection.cursor().copy("COPY (SELECT content FROM memory_store.memories) TO stdout")
    with pytest.raises(psycopg.Error, match="row-level security"), copy as rows:
        list(rows)


@single_server("Citus has rules of its own for publications")
def test_a_publication_of_all_tables_breaks_nothing(connect, new_database):
    owner = install(connect, new_database)
    owner.run("CREATE PUBLICATION everything FOR ALL TABLES")
    tables = owner.column("SELECT tablename FROM pg_publication_tables WHERE schemaname = 'memory_store'")
    assert "endpoint_calls" in tables
    # A subscriber starts with these rows too, and would collide on any.
    assert [table for table in tables if owner.run(f"DELETE FROM memory_store.{table}").rowcount] == []


def test_grant_follows_the_roles_name_into_a_restore(server, admin, connect, new_database, new_role):
    role, source, target = new_role(), new_database(), new_database()
    db = connect(url=server.create_database(source))
    db.add("ana", "The door is red.")
    db.call("mem_grant", role, "ana", "read")
    file = server.folder / f"{source}.dump"
    silently(server, "pg_dump", "-Fc", "-f", file, db.url)
    admin.run(f"ALTER ROLE {role} RENAME TO {role}_old; CREATE ROLE {role} LOGIN")
    silently(server, "pg_restore", "-d", server.url(target), file)
    assert connect(role, target).current("ana") == ["The door is red."]
    assert connect(f"{role}_old", target).current("ana") == []


def test_every_logged_table_and_sequence_is_dumped(admin):
    members = admin.rows(
        "SELECT c.relname, c.oid = ANY (e.extconfig) AS dumped FROM pg_extension e"
        " JOIN pg_depend d ON d.refobjid = e.oid AND d.deptype = 'e' JOIN pg_class c ON c.oid = d.objid"
        " WHERE e.extname = 'memory' AND c.relkind IN ('r', 'S') AND c.relpersistence = 'p'"
    )
    assert members and [member.relname for member in members if not member.dumped] == []
