"""Grants and memory.scope, in every function and view."""

import psycopg
import pytest
from client import refused
from support import (
    BAD_VALUE,
    NO_ACCESS,
    NOT_FOUND,
    configure,
    container_views,
    say,
    single_server,
    snapshot,
    stored,
    user,
    view,
)

LEVELS = ["none", "read", "write", "admin"]


def calls(db, box):
    """Every function that takes a container, the access it needs, and arguments that work in this order."""
    configure(db, box, log_recalls=True)
    say(db, box, "I live in Leeds.", "I live in Ghent.")
    db.search(box, "Ghent")
    retired, memory = stored(db, box, "Leeds").id, db.add(box, "The door is red.")
    return [
        ("read", "mem_search", "door"),
        ("read", "mem_context", "door"),
        ("read", "mem_profile"),
        ("read", "mem_explain", "door", memory),
        ("read", "mem_history", memory),
        ("write", "mem_ingest", "I play the cello."),
        ("write", "mem_ingest_messages", [user("I own a canoe.")]),
        ("write", "mem_ingest_batch", [{"content": "I like jazz."}]),
        ("write", "mem_add", "The gate is shut."),
        ("write", "mem_patch", memory, "The door is teal."),
        ("write", "mem_undo", retired),
        ("write", "mem_forget", memory),
        ("write", "mem_restore", memory),
        ("write", "mem_forget_matching", "cello", False),
        ("admin", "mem_configure", {"time_zone": "Asia/Tokyo"}),
        ("admin", "mem_erase", memory),
        ("admin", "mem_erase_matching", "canoe", False),
        ("admin", "mem_erase_container"),
    ]


@pytest.fixture
def granted(admin, connect, new_role):
    """Connects as a new role that has one grant, or none."""

    def granted(containers=None, access="write"):
        role = new_role()
        if containers and access != "none":
            admin.call("mem_grant", role, containers, access)
        return connect(role)

    return granted


def name_of(client):
    return client.connection.info.user


@pytest.mark.parametrize("level", LEVELS)
def test_each_function_needs_its_level(db, granted, box, level):
    caller = granted(box, level)
    for needed, function, *arguments in calls(db, box):
        if LEVELS.index(level) >= LEVELS.index(needed):
            caller.call(function, box, *arguments)
        else:
            with refused(NO_ACCESS):
                caller.call(function, box, *arguments)


@pytest.mark.parametrize("role", ["app", "postgres"])
def test_scope_narrows_every_function_and_view(db, connect, box, role):
    attempts = calls(db, box)
    caller = connect(role)
    caller.run(f"SET memory.scope = '{box}b'")
    assert not any(snapshot(caller, box).values())
    for _, function, *arguments in attempts:
        with refused(NO_ACCESS):
            caller.call(function, box, *arguments)


def test_views_show_only_granted_containers(db, granted, box):
    calls(db, box)
    calls(db, f"{box}b")
    reader, stranger = granted(box, "read"), granted()
    assert snapshot(reader, box) == snapshot(db, box)
    for name in container_views(db):
        assert set(reader.column(f"SELECT container FROM memory.{name}")) <= {box}, name
        assert stranger.rows(f"SELECT * FROM memory.{name}") == [], name
    assert stranger.rows("SELECT * FROM memory.grants") == []
    assert stranger.rows("SELECT * FROM memory.configuration WHERE containers = %s", box) == []


def test_condition_on_a_view_never_runs_on_hidden_rows(db, granted, box):
    db.ingest(box, "I live in Leeds.")
    stranger = granted()
    for name in ("memories", "versions", "documents", "messages", "chunks"):
        assert stranger.rows(f"SELECT * FROM memory.{name} WHERE content::int = 1") == []


def test_reader_cannot_write_through_the_view(db, granted, box):
    db.add(box, "The door is red.")
    reader = granted(box, "read")
    for statement in (
        "INSERT INTO memory.memories (container, content) VALUES (%s, 'The gate is shut.')",
        "UPDATE memory.memories SET content = 'The door is teal.' WHERE container = %s",
        "DELETE FROM memory.memories WHERE container = %s",
    ):
        with refused(NO_ACCESS):
            reader.run(statement, box)


@single_server("row security guards them instead")
def test_storage_tables_are_private(admin, db):
    tables = admin.column(
        "SELECT c.oid::regclass::text FROM pg_class c"
        " JOIN pg_depend d ON d.objid = c.oid AND d.deptype = 'e' WHERE c.relkind = 'r'"
    )
    assert tables
    for table in tables:
        for statement in ("SELECT FROM", "DELETE FROM"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                db.run(f"{statement} {table}")


def test_also_needs_access_to_each_container(db, granted, box):
    db.add(box, "The door is red.")
    db.add(f"{box}b", "The gate is shut.")
    caller = granted(box)
    with refused(NO_ACCESS):
        caller.search(box, "gate", also=[f"{box}b"])
    with refused(NO_ACCESS):
        caller.call("mem_context", box, "gate", options={"also": [f"{box}b"]})
    with refused(NO_ACCESS):
        caller.call("mem_profile", box, options={"also": [f"{box}b"]})


@pytest.mark.parametrize("function", ["mem_history", "mem_forget", "mem_restore", "mem_undo", "mem_erase"])
def test_id_from_another_container_is_unknown(db, box, function):
    db.add(box, "The door is red.")
    foreign = db.add(f"{box}b", "The gate is shut.")
    with refused(NOT_FOUND):
        db.call(function, box, foreign)


def test_name_is_exact_and_prefix_is_literal(granted, box):
    exact, prefixed = granted(box), granted(f"{box}_%*")
    exact.add(box, "The door is red.")
    prefixed.add(f"{box}_%a", "The door is red.")
    for caller, container in [(exact, f"{box}a"), (exact, box.upper()), (prefixed, f"{box}xya"), (prefixed, box)]:
        with refused(NO_ACCESS):
            caller.search(container, "door")


def test_default_grant_is_write_and_granting_again_changes_it(admin, granted, box):
    caller = granted()
    listing = "SELECT containers, access FROM memory.grants WHERE role::text = %s"
    admin.call("mem_grant", name_of(caller), box)
    assert admin.rows(listing, name_of(caller)) == [(box, "write")]
    admin.call("mem_grant", name_of(caller), box, "read")
    assert admin.rows(listing, name_of(caller)) == [(box, "read")]


def test_revoke_applies_to_an_open_connection(admin, granted, box):
    caller = granted(box)
    caller.add(box, "The door is red.")
    assert caller.search(box, "door")
    admin.call("mem_revoke", name_of(caller), box)
    assert caller.current(box) == []
    with refused(NO_ACCESS):
        caller.search(box, "door")


def test_members_inherit_a_roles_grants(admin, granted, box):
    team, member = granted(box), granted()
    admin.run(f"GRANT {name_of(team)} TO {name_of(member)}")
    member.add(box, "The door is red.")
    assert member.current(box)
    admin.run(f"REVOKE {name_of(team)} FROM {name_of(member)}")
    assert member.current(box) == []


def test_member_that_does_not_inherit_must_set_the_role(admin, db, granted, box):
    db.add(box, "The door is red.")
    team, member = granted(box), granted()
    admin.run(f"GRANT {name_of(team)} TO {name_of(member)} WITH INHERIT FALSE")
    assert member.current(box) == []
    member.run(f"SET ROLE {name_of(team)}")
    assert member.current(box) and member.search(box, "door")


def test_set_role_gives_up_a_superusers_reach(admin, new_role, box):
    admin.add(box, "The door is red.")
    admin.run(f"SET ROLE {new_role()}")
    assert admin.current(box) == []
    with refused(NO_ACCESS):
        admin.search(box, "door")


def test_applications_definer_function_acts_as_its_owner(db, granted, box):
    db.add(box, "The door is red.")
    db.run(
        "CREATE FUNCTION best_match(container text) RETURNS text SECURITY DEFINER"
        " RETURN (SELECT content FROM mem_search(container, 'door', 1))"
    )
    try:
        assert granted().scalar("best_match", box) == "The door is red."
    finally:
        db.run("DROP FUNCTION best_match")


def test_new_role_does_not_get_the_grants_of_a_dropped_namesake(admin, db, connect, new_role, box):
    db.add(box, "The door is red.")
    role = new_role()
    admin.call("mem_grant", role, box)
    admin.run(f"DROP OWNED BY {role}; DROP ROLE {role}; CREATE ROLE {role} LOGIN")
    assert connect(role).current(box) == []


def test_container_admin_cannot_grant_or_revoke(db, new_role, box):
    with refused(NO_ACCESS):
        db.call("mem_grant", new_role(), box)
    with refused(NO_ACCESS):
        db.call("mem_revoke", "app", "app:*")


@pytest.mark.parametrize("wider", [None, "*", "ap*"])
def test_admin_cannot_configure_beyond_its_grant(db, wider):
    with refused(NO_ACCESS):
        configure(db, wider, log_recalls=True)


def test_bad_grants_are_refused(admin, box):
    with refused(BAD_VALUE, "owner"):
        admin.call("mem_grant", "app", box, "owner")
    with refused(match="nobody_here"):
        admin.call("mem_grant", "nobody_here", box)


def test_database_owner_reaches_everything_and_grants(connect, new_database, new_role):
    role = new_role()
    database = new_database(f"OWNER {role}")
    connect("postgres", database).run("CREATE EXTENSION memory CASCADE")
    owner = connect(role, database)
    owner.add("anything", "The door is red.")
    owner.call("mem_grant", "app", "any*", "read")
    assert connect("app", database).current("anything") == ["The door is red."]


def test_local_scope_ends_with_its_transaction(db, box):
    tenants = [f"{box}:a", f"{box}:b"]
    for tenant in tenants:
        db.add(tenant, "The door is red.")
    for scope, visible in [(tenants[0], tenants[:1]), (tenants[1], tenants[1:]), (f"{box}:*", tenants)]:
        with db.connection.transaction():
            db.run(f"SET LOCAL memory.scope = '{scope}'")
            assert db.column("SELECT container FROM memory.memories ORDER BY 1") == visible
            assert db.search(visible[0], "door")
    assert all(view(db, "memories", tenant) for tenant in tenants)


def test_prepared_statement_follows_the_scope(db, box):
    for tenant in (box, f"{box}b"):
        db.add(tenant, "The door is red.")
    db.run("PREPARE tenants AS SELECT container FROM memory.memories")
    for tenant in [box, f"{box}b"] * 4:
        db.run("SELECT set_config('memory.scope', %s, false)", tenant)
        assert db.column("EXECUTE tenants") == [tenant]


def test_scope_never_widens(db, granted, box):
    db.add(box, "The door is red.")
    stranger = granted()
    stranger.run("SET memory.scope = '*'")
    assert stranger.current(box) == []
    with refused(NO_ACCESS):
        stranger.search(box, "door")


def test_an_empty_scope_reaches_nothing(db, box):
    db.add(box, "The door is red.")
    with db.connection.transaction():
        db.run("SELECT set_config('memory.scope', '', true)")
        assert db.current(box) == []
        with refused(NO_ACCESS, "memory.scope"):
            db.search(box, "door")
    assert db.value("SHOW memory.scope") == "*"


def test_a_scope_that_ended_before_the_library_was_loaded_leaves_no_trace(db, box):
    with db.connection.transaction():
        db.run("SET LOCAL memory.scope = 'nobody'")
    db.add(box, "The door is red.")
