"""Memory that follows an application's table."""

import subprocess

import pytest
from client import eventually, refused
from following import TICKETS, follow, install, stored

from devtools.cluster import throwaway

WORDED = ["sayings", "memories", "chunks", "past_states", "events", "edges"]


def test_existing_rows_are_backfilled_and_hits_join_back(app):
    app.run("INSERT INTO tickets SELECT n, 'c' || n % 3, 'Order ' || n FROM generate_series(1, 230) n")
    app.run("INSERT INTO tickets VALUES (999, 'c1', 'The kettle leaks at the handle.')")
    follow(app)
    assert app.value("SELECT count(*) FROM memory.documents") == 0
    assert len(stored(app)) == 231
    joined = "SELECT t.id FROM mem_search('c1', 'leaking kettle', 1) h JOIN tickets t ON t.id = (h.metadata->'id')::int"
    assert app.value(joined) == 999
    assert app.rows("SELECT is_backfilling, pending, last_error FROM memory.follows") == [(False, 0, None)]


def test_insert_update_move_and_delete(app):
    follow(app)
    app.run("INSERT INTO tickets VALUES (1, 'c1', 'I live in Leeds.')")
    assert stored(app) == {"tickets.body:1": ("c1", "I live in Leeds.")}
    app.run("UPDATE tickets SET body = 'I live in Ghent.'")
    assert stored(app) == {"tickets.body:1": ("c1", "I live in Ghent.")}
    assert "Leeds" not in app.found("c1", "where do I live?")
    app.run("UPDATE tickets SET customer = 'c2', id = 2")
    assert stored(app) == {"tickets.body:2": ("c2", "I live in Ghent.")}
    app.run("UPDATE tickets SET customer = 'c3'")
    assert stored(app) == {"tickets.body:2": ("c3", "I live in Ghent.")}
    app.run("DELETE FROM tickets")
    assert stored(app) == {}
    assert app.value("SELECT count(*) FROM memory.versions") == 0


def test_truncate_erases_and_a_reload_comes_back(app):
    follow(app)
    for _ in range(2):
        app.run("INSERT INTO tickets VALUES (1, 'c1', 'I keep bees on the roof.')")
        assert stored(app) == {"tickets.body:1": ("c1", "I keep bees on the roof.")}
        app.run("TRUNCATE tickets")
        assert stored(app) == {}


def test_a_rolled_back_write_leaves_nothing(app):
    follow(app)
    with app.connection.transaction(force_rollback=True):
        app.run("INSERT INTO tickets VALUES (1, 'c1', 'Never mind.')")
    assert stored(app) == {}


def test_options(app):
    app.run("ALTER TABLE tickets ADD author text")
    follow(app, prefix="c:", time_column="at", speaker_column="author", metadata_columns=["status"], source="desk")
    app.run("INSERT INTO tickets VALUES (1, '7', 'I live in Leeds.', 'open', '2025-02-03', 'Mei')")
    stored(app)
    (memory,) = app.rows("SELECT * FROM memory.memories")
    assert (memory.container, memory.source, memory.metadata) == ("c:7", "desk", {"id": 1, "status": "open"})
    assert memory.said_at.date().isoformat() == "2025-02-03"
    assert "Mei" in memory.content

    app.run("UPDATE tickets SET status = 'closed'")
    stored(app)
    assert app.rows("SELECT id, metadata->>'status' AS status FROM memory.memories") == [(memory.id, "closed")]


def test_rows_enter_and_leave_with_the_condition(app):
    follow(app, where="status = 'open' -- only live ones")
    app.run("INSERT INTO tickets VALUES (1, 'c1', 'One', 'open'), (2, 'c1', 'Two', 'spam'), (3, NULL, 'Three', 'open')")
    assert list(stored(app)) == ["tickets.body:1"]
    app.run("UPDATE tickets SET status = CASE status WHEN 'open' THEN 'spam' ELSE 'open' END")
    assert list(stored(app)) == ["tickets.body:2"]


def test_a_delete_can_only_forget(app):
    follow(app, on_delete="forget")
    insert = "INSERT INTO tickets VALUES (1, 'c1', 'I keep bees on the roof.')"
    app.run(insert)
    stored(app)
    app.run("DELETE FROM tickets")
    assert len(stored(app)) == 1
    assert app.found("c1", "bees") == ""
    app.run(insert)
    stored(app)
    assert "bees" in app.found("c1", "bees")


@pytest.mark.parametrize("erased", ["memory", "document", "container"])
def test_touching_a_row_does_not_bring_back_what_was_erased(app, erased):
    follow(app, metadata_columns=["status"])
    app.run("INSERT INTO tickets VALUES (1, 'c1', 'My locker code is QX-4471.')")
    stored(app)
    if erased == "container":
        app.call("mem_erase_container", "c1")
    else:
        app.call(
            "mem_erase", "c1", app.value(f"SELECT id FROM memory.{'memories' if erased == 'memory' else 'documents'}")
        )
    app.run("UPDATE tickets SET status = 'closed'")
    follow(app, metadata_columns=["status"])
    assert "4471" not in str(stored(app))


def test_odd_names_and_keys_work_whatever_the_session_settings(app):
    app.run('CREATE TABLE "No;tes" ("a""b" timestamptz, key text, "x y" text, who text, PRIMARY KEY ("a""b", key))')
    app.call("mem_follow", '"No;tes"', "x y", "who")
    app.run("SET DateStyle = German; SET TimeZone = 'Asia/Tokyo'")
    app.run("""INSERT INTO "No;tes" VALUES ('2025-02-03', repeat('''', 300), 'It''s text; DROP TABLE x', 'c1')""")
    app.run("RESET ALL")
    assert list(stored(app).values()) == [("c1", "It's text; DROP TABLE x")]
    app.run('DELETE FROM "No;tes"')
    assert stored(app) == {}


def test_partitions(app):
    app.run("CREATE TABLE log (id integer PRIMARY KEY, who text, body text) PARTITION BY RANGE (id)")
    app.run("CREATE TABLE log_1 PARTITION OF log FOR VALUES FROM (0) TO (10)")
    app.call("mem_follow", "log", "body", "who")
    app.run("INSERT INTO log VALUES (1, 'c1', 'One'); INSERT INTO log_1 VALUES (2, 'c1', 'Two')")
    assert len(stored(app)) == 2
    app.run("TRUNCATE log_1")
    assert stored(app) == {}


def test_a_fault_in_memory_never_fails_the_write(app, connect, database):
    follow(app)
    stored(app)
    admin, warnings = connect("postgres", database), []
    admin.run("ALTER TABLE memory_store.follow_queue ADD CONSTRAINT broken CHECK (false)")
    app.connection.add_notice_handler(lambda notice: warnings.append(notice.message_primary))
    app.run("INSERT INTO tickets VALUES (1, 'c1', 'One')")
    assert "memory missed a change" in warnings[0]
    admin.run("ALTER TABLE memory_store.follow_queue DROP CONSTRAINT broken")
    follow(app)
    assert len(stored(app)) == 1


def test_a_row_for_a_container_without_a_grant_waits_visibly_and_blocks_nothing(app, connect, database):
    follow(app)
    stored(app)
    app.run("INSERT INTO tickets VALUES (1, 'other', 'One'), (2, 'c1', 'Two')")
    assert list(stored(app)) == ["tickets.body:2"]
    (state,) = app.rows("SELECT * FROM memory.follows")
    assert state.failing == 1 and "permission denied" in state.last_error

    admin = connect("postgres", database)
    assert admin.column("SELECT container FROM memory.containers") == ["c1"]
    admin.call("mem_grant", "app", "other", "admin")
    admin.run("CALL mem_work(jsonb_build_object('at', now() + interval '1 minute'))")
    assert len(stored(app)) == 2


def test_the_table_is_read_with_the_followers_rights(app, connect, database):
    admin = connect("postgres", database)
    admin.run("CREATE TABLE secrets (id integer PRIMARY KEY, who text, body text)")
    admin.run("INSERT INTO secrets VALUES (1, 'c1', 'Mine'), (2, 'c1', 'Not mine')")
    for privilege in ["TRIGGER", "SELECT"]:
        with refused("42501"):
            app.call("mem_follow", "secrets", "body", "who")
        admin.run(f"GRANT {privilege} ON secrets TO app")
    admin.run("ALTER TABLE secrets ENABLE ROW LEVEL SECURITY; CREATE POLICY first ON secrets USING (id = 1)")
    app.call("mem_follow", "secrets", "body", "who", options={"where": "current_user = 'app'"})
    admin.run("CALL mem_work()")
    assert list(stored(app).values()) == [("c1", "Mine")]


def test_another_role_neither_sees_nor_stops_a_follow(app, connect, database, new_role):
    follow(app)
    other = connect(new_role(), database)
    assert other.rows("SELECT * FROM memory.follows") == []
    with refused("42501"):
        other.call("mem_unfollow", "tickets")


def test_unfollow_keeps_the_documents_and_removes_the_triggers(app):
    follow(app)
    app.run("INSERT INTO tickets VALUES (1, 'c1', 'One')")
    stored(app)
    app.call("mem_unfollow", "tickets")
    app.run("DELETE FROM tickets")
    assert len(stored(app)) == 1
    assert app.value("SELECT count(*) FROM pg_trigger WHERE tgrelid = 'tickets'::regclass") == 0
    with refused("P0002"):
        app.call("mem_unfollow", "tickets")


def test_a_dropped_table_is_no_longer_followed(app):
    follow(app)
    app.run("DROP TABLE tickets")
    stored(app)
    assert app.rows("SELECT * FROM memory.follows") == []


@pytest.mark.parametrize(
    ("arguments", "options", "complaint"),
    [
        (("tickets", "text", "customer"), {}, 'no column "text"'),
        (("keyless", "body", "body"), {}, "no primary key"),
        (("seen", "body", "body"), {}, "cannot be followed"),
        (("tickets", "body", "customer"), {"wher": "true"}, "wher"),
        (("tickets", "body", "customer"), {"where": "state = 1"}, "state"),
        (("tickets", "body", "customer"), {"time_column": "id"}, "cannot cast"),
        (("tickets", "body", "customer"), {"on_delete": "keep"}, "keep"),
    ],
)
def test_mistakes_are_refused_at_once(app, arguments, options, complaint):
    app.run("CREATE TABLE keyless (body text); CREATE VIEW seen AS SELECT * FROM tickets")
    with refused(match=complaint):
        app.call("mem_follow", *arguments, options=options)


def test_following_survives_dump_and_restore(app, server, connect, database, new_database):
    follow(app)
    app.run("INSERT INTO tickets VALUES (1, 'c1', 'One'), (2, 'c1', 'Two')")
    stored(app)
    app.run("INSERT INTO tickets VALUES (3, 'c1', 'Still queued')")
    dump = subprocess.run([server.bin / "pg_dump", "-Fc", server.url(database)], capture_output=True, check=True)
    copy = new_database()
    subprocess.run([server.bin / "pg_restore", "-e", "-d", server.url(copy)], input=dump.stdout, check=True)

    restored = connect("app", copy)
    restored.run("DELETE FROM tickets WHERE id = 1")
    assert sorted(stored(restored)) == ["tickets.body:2", "tickets.body:3"]


def test_the_worker_follows_unasked(pg_config, connect):
    with throwaway(pg_config) as cluster:
        connect(url=cluster.url()).run("CREATE ROLE app LOGIN")
        app = install(connect, lambda user: cluster.url(user=user))
        follow(app)
        app.run("INSERT INTO tickets VALUES (1, 'c1', 'The kettle leaks.')")
        eventually(lambda: app.found("c1", "kettle"))
        app.run("DELETE FROM tickets")
        eventually(lambda: not app.found("c1", "kettle"))


def test_a_large_row_keeps_nobody_from_dropping_the_database(pg_config, connect):
    with throwaway(pg_config) as cluster:
        admin = connect(url=cluster.url())
        admin.run("CREATE ROLE app LOGIN")
        admin.run("CREATE DATABASE shop")
        app = install(connect, lambda user: cluster.url("shop", user))
        follow(app)
        text = " ".join(f"Parcel P{number} reached the depot late." for number in range(10_000))
        app.run("INSERT INTO tickets VALUES (1, 'c1', %s)", text)
        eventually(lambda: app.column("SELECT status FROM memory.documents"))
        app.run("SET lock_timeout = '5s'; ALTER TABLE tickets ADD note text")
        admin.run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'shop' AND client_port <> 0")
        admin.run("DROP DATABASE shop")


def test_what_was_erased_does_not_come_back_in_the_rows_next_container(app):
    follow(app)
    app.run("INSERT INTO tickets VALUES (1, 'c1', 'I am allergic to kiwi. I live in Rome.')")
    stored(app)
    app.call("mem_erase", "c1", app.value("SELECT id FROM memory.memories WHERE content ~ 'kiwi'"))
    app.run("UPDATE tickets SET customer = 'c2'")
    ((container, content),) = stored(app).values()
    assert container == "c2" and "Rome" in content and "kiwi" not in content


def status(app):
    return next((row for row in app.call("mem_status") if row.item == "follows"), None)


@pytest.mark.parametrize("on_delete", ["erase", "forget"])
@pytest.mark.parametrize("change", ["DELETE FROM tickets", "UPDATE tickets SET customer = 'c2'"])
def test_a_row_that_goes_was_never_said(app, on_delete, change):
    follow(app, time_column="at", on_delete=on_delete)
    insert = "INSERT INTO tickets (id, customer, body, at) VALUES (%s, 'c1', %s, %s)"
    app.run(insert, 1, "I live in Leeds.", "2025-01-10")
    for _ in range(2):
        app.run(insert, 2, "I moved to Ghent.", "2025-02-10")
        stored(app)
        assert ["Ghent" in fact for fact in app.current("c1")] == [True]
        app.run(f"{change} WHERE id = 2")
        stored(app)
        assert ["Leeds" in fact for fact in app.current("c1")] == [True]
        app.run("DELETE FROM tickets WHERE id = 2")
        stored(app)


def test_what_an_update_takes_out_of_a_row_is_erased(app, connect, database):
    follow(app)
    app.run("INSERT INTO tickets VALUES (1, 'c1', 'I keep bees. My locker code is QX-4471.')")
    stored(app)
    app.run("UPDATE tickets SET body = 'I keep bees.'")
    stored(app)
    assert len(app.current("c1")) == 1
    dump = [connect("postgres", database).rows(f"SELECT t::text FROM memory_store.{name} t") for name in WORDED]
    assert "QX-4471" not in str(dump)


@pytest.mark.parametrize("key", ["customer, id", "body", "id, customer"])
def test_a_new_primary_key_is_followed(app, key):
    follow(app)
    app.run("INSERT INTO tickets VALUES (1, 'c1', 'One'), (2, 'c1', 'Two')")
    stored(app)
    for new_key, gone, left in [(key, 1, [("c1", "Two")]), ("id", 2, [])]:
        app.run(f"ALTER TABLE tickets DROP CONSTRAINT tickets_pkey, ADD PRIMARY KEY ({new_key})")
        app.run("DELETE FROM tickets WHERE id = %s", gone)
        assert list(stored(app).values()) == left and status(app).ok


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE tickets SET id = id + 10",
        "ALTER TABLE tickets DROP CONSTRAINT tickets_pkey, ADD PRIMARY KEY (customer, id)",
    ],
)
def test_a_row_under_a_new_key_revives_nothing(app, change):
    follow(app)
    rows = ["I have asthma. I keep bees.", "My locker code is QX-4471. I play the cello.", "I am in debt."]
    app.run("INSERT INTO tickets SELECT n, 'c1', body FROM unnest(%s::text[]) WITH ORDINALITY u (body, n)", rows)
    stored(app)
    app.run("SELECT mem_forget('c1', id) FROM memory.memories WHERE content LIKE '%asthma%'")
    app.run("SELECT count(*) FROM memory.memories m, mem_erase('c1', m.id) WHERE m.content LIKE '%4471%'")
    app.run("SELECT count(*) FROM memory.documents d, mem_erase('c1', d.id) WHERE d.content LIKE '%debt%'")
    before, known = stored(app), app.current("c1")

    app.run(change)
    after = stored(app)
    assert sorted(after.values()) == sorted(before.values()) and not after.keys() & before.keys()
    assert app.current("c1") == known and len(known) == 2
    joined = "SELECT t.body FROM mem_search('c1', 'bees', 1) h JOIN tickets t ON t.id = (h.metadata->'id')::int"
    assert app.value(joined) == rows[0]
    app.run("DELETE FROM tickets")
    assert stored(app) == {}


def test_a_child_by_inheritance_is_followed(app):
    follow(app)
    app.run("CREATE TABLE old_tickets () INHERITS (tickets); INSERT INTO old_tickets VALUES (1, 'c1', 'One')")
    assert len(stored(app)) == 1
    app.run("DELETE FROM old_tickets")
    assert stored(app) == {}


@pytest.mark.parametrize("removal", ["DROP TABLE log_1", "ALTER TABLE log DETACH PARTITION log_1"])
def test_partitions_come_and_go(app, removal):
    app.run("CREATE TABLE log (id integer PRIMARY KEY, who text, body text) PARTITION BY RANGE (id)")
    app.call("mem_follow", "log", "body", "who")
    app.run("CREATE TABLE log_1 PARTITION OF log FOR VALUES FROM (0) TO (10)")
    for number in (1, 2):
        app.run("INSERT INTO log_1 VALUES (%s, 'c1', 'Text')", number)
        assert len(stored(app)) == number
    app.run(removal)
    assert stored(app) == {}
    assert app.value("SELECT count(*) FROM pg_trigger WHERE tgrelid = to_regclass('log_1')") == 0


@pytest.mark.parametrize(
    "steps",
    [
        ["SELECT mem_unfollow('tickets')", "DELETE FROM tickets", "SELECT mem_follow('tickets', 'body', 'customer')"],
        ["DELETE FROM tickets; SELECT mem_unfollow('tickets')"],
        ["DROP TABLE tickets", TICKETS, "SELECT mem_follow('tickets', 'body', 'customer')"],
        ["SET session_replication_role = replica; DELETE FROM tickets"],
    ],
    ids=["while unfollowed", "as it is unfollowed", "with its table", "as a replica"],
)
def test_a_row_that_is_deleted_goes(app, connect, database, steps):
    admin = connect("postgres", database)
    follow(app)
    app.run("INSERT INTO tickets VALUES (1, 'c1', 'One')")
    for step in steps:
        assert len(stored(app)) == 1
        admin.run(step)
    assert stored(app) == {}


def test_what_no_trigger_saw_is_found_within_hours(app, connect, database):
    admin = connect("postgres", database)
    app.run("INSERT INTO tickets SELECT n, 'c1', 'Order ' || n FROM generate_series(1, 210) n")
    follow(app, extract_facts=False)
    stored(app)
    app.run("ALTER TABLE tickets DISABLE TRIGGER USER")
    assert "disabled" in status(app).value and not status(app).ok
    stored(app)
    app.run("DELETE FROM tickets WHERE id > 2; UPDATE tickets SET body = 'Two' WHERE id = 2")
    app.run("INSERT INTO tickets VALUES (999, 'c1', 'New')")
    assert len(stored(app)) == 210
    admin.run("CALL mem_work(jsonb_build_object('at', now() + interval '7 hours'))")
    assert sorted(text for _, text in stored(app).values()) == ["New", "Order 1", "Two"]


def test_status_shows_what_cannot_be_repaired(app):
    assert status(app) is None
    follow(app)
    app.run("INSERT INTO tickets VALUES (1, 'c1', 'One')")
    stored(app)
    assert status(app).ok
    app.run("ALTER TABLE tickets RENAME body TO words; UPDATE tickets SET words = 'Uno'")
    stored(app)
    assert "failing" in status(app).value and not status(app).ok
    app.run(f"DROP TABLE tickets; {TICKETS}")
    stored(app)
    assert "made again" in status(app).value and not status(app).ok
    app.call("mem_unfollow", "tickets")
    assert status(app).ok


def test_rows_for_a_locked_container_wait_only_once_and_hold_no_lock_on_the_table(app, connect, database):
    follow(app)
    app.add("c1", "The door is red.")
    holder, admin = connect("app", database), connect("postgres", database)
    app.run("INSERT INTO tickets SELECT n, 'c1', 'Order ' || n FROM generate_series(1, 10) n")
    app.run("INSERT INTO tickets VALUES (11, 'c2', 'Eleven')")
    waits = []
    admin.connection.add_notice_handler(lambda notice: waits.append(notice.message_primary))
    admin.run("SET log_lock_waits = on; SET deadlock_timeout = '1ms'; SET client_min_messages = log")
    # Storing a document fails if the table is still locked by then.
    is_locked = "SELECT FROM pg_locks WHERE relation = 'tickets'::regclass AND pid = pg_backend_pid()"
    admin.run(f"CREATE FUNCTION is_free() RETURNS boolean RETURN NOT EXISTS ({is_locked})")
    admin.run("ALTER TABLE memory_store.documents ADD CHECK (is_free())")
    with holder.connection.transaction():
        holder.add("c1", "The gate is green.")
        admin.run("CALL mem_work()")
        assert app.column("SELECT container FROM memory.documents") == ["c2"]
    assert len([wait for wait in waits if "still waiting" in wait]) == 1
