"""Following tables as they are, through SQL expressions."""

import subprocess

import pytest
from client import refused
from following import follow, stored
from support import BAD_VALUE, NO_ACCESS, configure

COMMENTS = """
CREATE TABLE comments (id integer PRIMARY KEY, ticket_id integer REFERENCES tickets, author text, kind text, body text)
"""
OF_TICKET = "(SELECT customer FROM tickets WHERE tickets.id = comments.ticket_id)"
WATCHERS = "SELECT count(*) FROM pg_trigger WHERE tgname LIKE 'memory_watch%'"


@pytest.fixture
def desk(app):
    app.run(COMMENTS)
    app.run("INSERT INTO tickets VALUES (1, 'c1', 'The kettle leaks.'), (2, 'c2', 'The fan hums.')")
    app.run("INSERT INTO comments VALUES (2, 1, 'Omar', 'customer', 'I keep bees.')")
    return app


def test_every_argument_can_be_an_expression(app):
    options = {
        "name": "state",
        "time_column": "at + interval '1 day' -- the day after",
        "speaker_column": "upper(status)",
        "metadata": {"is open": "status = 'open'", "who": "customer"},
    }
    app.call("mem_follow", "tickets", r"concat_ws(E'\n', 'Ticket ' || id, body)", "'c' || 'all'", options=options)
    app.run("INSERT INTO tickets VALUES (1, 'c1', 'I keep bees.', 'open', '2025-02-03 12:00Z')")
    assert stored(app) == {"tickets.state:1": ("call", "Ticket 1\nI keep bees.")}
    (memory,) = app.rows("SELECT * FROM memory.memories WHERE content ~ 'bees'")
    assert (memory.content, memory.said_at.day) == ("OPEN keeps bees.", 4)
    assert memory.metadata == {"id": 1, "is open": True, "who": "c1"}


@pytest.mark.parametrize("page", ["{}", "<html><body>{}</body></html>", "<!DOCTYPE html>\n{}"])
def test_a_subject_before_an_html_body_is_read_as_one_mail(app, page):
    app.call("mem_follow", "tickets", r"concat_ws(E'\n', status, body)", "customer")
    body = page.format("<p>I live in Leeds.</p><blockquote>I live in Oslo.</blockquote>")
    app.run("INSERT INTO tickets VALUES (1, 'c1', %s, 'Question from R&D')", body)
    stored(app)
    assert app.current("c1") == ["User lives in Leeds."]
    assert app.found("c1", "R&D", mode="documents").startswith("Question from R&D\n\nI live in Leeds.")


def test_a_name_lets_the_content_change_and_without_one_each_content_is_its_own(app):
    app.run("INSERT INTO tickets VALUES (1, 'c1', 'One')")
    for content in ("body || '!'", "body || '?'"):
        app.call("mem_follow", "tickets", content, "customer", options={"name": "loud"})
        assert list(stored(app)) == ["tickets.loud:1"]
    for content in ("lower(body)", "upper(body)", "upper(body)"):
        app.call("mem_follow", "tickets", content, "customer")
    assert sorted(text for _, text in stored(app).values()) == ["ONE", "One?", "one"]
    with refused(BAD_VALUE, "loud"):
        app.call("mem_follow", "tickets", "upper(body)", "customer", options={"name": "loud"})
    for name in ("loud", "lower(body)"):
        app.call("mem_unfollow", "tickets", name)
    assert app.column("SELECT content_column FROM memory.follows") == ["upper(body)"]


def test_a_child_goes_to_its_parents_container_and_moves_with_it(desk):
    desk.call("mem_follow", "comments", "body", OF_TICKET)
    assert stored(desk) == {"comments.body:2": ("c1", "I keep bees.")}
    desk.run("UPDATE tickets SET status = 'closed', customer = customer; INSERT INTO tickets VALUES (3, 'c3')")
    assert desk.value("SELECT pending FROM memory.follows") == 0
    desk.run("UPDATE tickets SET customer = 'c9' WHERE id = 1")
    assert stored(desk) == {"comments.body:2": ("c9", "I keep bees.")}
    desk.run("ALTER TABLE comments RENAME TO remarks; ALTER TABLE tickets ALTER customer TYPE varchar(9)")
    desk.run("UPDATE remarks SET ticket_id = 2")
    assert stored(desk) == {"comments.body:2": ("c2", "I keep bees.")}
    desk.call("mem_unfollow", "remarks")
    assert desk.value(WATCHERS) == 0


def test_a_parent_can_take_its_text_from_its_children(desk):
    thread = "SELECT string_agg(body, ' ' ORDER BY id) FROM comments WHERE ticket_id = tickets.id"
    desk.call("mem_follow", "tickets", thread, "customer", options={"name": "thread"})
    assert stored(desk) == {"tickets.thread:1": ("c1", "I keep bees.")}
    desk.run(
        "INSERT INTO comments (id, ticket_id, body) VALUES (3, 2, 'It is loud.'); DELETE FROM comments WHERE id = 2"
    )
    assert stored(desk) == {"tickets.thread:2": ("c2", "It is loud.")}
    desk.run("DROP TABLE tickets CASCADE; DELETE FROM comments")
    stored(desk)
    assert desk.value(WATCHERS) == 0


def test_roles_keep_an_agents_words_from_becoming_the_customers(desk):
    desk.run("INSERT INTO comments VALUES (3, 1, 'Mei', 'agent', 'I live in Ghent.')")
    desk.run("INSERT INTO comments VALUES (4, 1, 'Omar', 'customer', 'I live in Leeds.')")
    desk.call("mem_follow", "comments", "body", OF_TICKET, options={"role_column": "kind", "speaker_column": "author"})
    stored(desk)
    said = desk.rows("SELECT role, speaker FROM memory.messages ORDER BY 1")
    assert said == [("assistant", "Mei"), ("user", "Omar"), ("user", "Omar")]
    assert "Omar lives in Leeds." in desk.current("c1") and "Omar lives in Ghent." not in desk.current("c1")
    desk.run("UPDATE comments SET kind = 'system' WHERE id = 2; INSERT INTO comments VALUES (5, 1, 'X', 'robot', 'Hi')")
    stored(desk)
    assert "bees" not in str(desk.current("c1"))
    assert '"robot"' in desk.value("SELECT last_error FROM memory.follows")


def test_the_documented_join_matches_no_other_tables_key(desk):
    desk.call("mem_follow", "tickets", "body", "customer")
    desk.call("mem_follow", "comments", "body", OF_TICKET)
    stored(desk)
    joined = """SELECT t.id FROM mem_search('c1', 'bees and kettles') h
                JOIN tickets t ON t.id = (h.metadata ->> 'id')::bigint WHERE h.custom_id LIKE 'tickets.body:%'"""
    assert set(desk.column(joined)) == {1}
    assert sorted(desk.column("SELECT label FROM memory.follows")) == ["comments.body", "tickets.body"]


@pytest.mark.parametrize(
    ("content", "options", "complaint"),
    [
        ("handbook", {}, 'no column "handbook"'),
        ("body ||", {}, "syntax error"),
        ("lower(bdy)", {}, "bdy"),
        ("max(body)", {}, "not an expression over one row"),
        ("generate_series(1, 2)", {}, "not an expression over one row"),
        ("body) FROM tickets; SELECT (1", {}, "not an expression over one row"),
        ("(SELECT body FROM nowhere)", {}, "nowhere"),
        ("body", {"time_column": "id + 1"}, "cannot cast"),
        ("body", {"role_column": "status"}, '"open", which is no role'),
        ("body", {"where": "id + 1"}, "boolean"),
        ("body", {"metadata": {"x": "$1"}}, "no parameter"),
    ],
)
def test_mistakes_are_refused_when_declared(desk, content, options, complaint):
    with refused(match=complaint):
        desk.call("mem_follow", "tickets", content, "customer", options=options)
    assert desk.rows("SELECT * FROM memory.follows") == []


def test_expressions_run_with_the_followers_rights_and_keep_the_meaning_of_their_names(desk, connect, database):
    admin = connect("postgres", database)
    admin.run("CREATE SCHEMA hr; GRANT USAGE ON SCHEMA hr TO app; CREATE TABLE hr.pay AS SELECT 'Secret' AS note")
    desk.run("SET search_path = hr, public")
    arguments = ("tickets", "concat_ws(' ', current_user, (SELECT note FROM pay))", "'c1'")
    with refused(NO_ACCESS):
        desk.call("mem_follow", *arguments)
    admin.run("GRANT SELECT ON hr.pay TO app")
    desk.call("mem_follow", *arguments)
    admin.run("CREATE TABLE public.pay AS SELECT 'Other' AS note")
    admin.run("CALL mem_work()")
    assert set(stored(desk).values()) == {("c1", "app Secret")} and desk.value(WATCHERS) == 0


def test_expressions_survive_dump_and_restore(desk, server, connect, database, new_database):
    desk.call("mem_follow", "comments", "body", OF_TICKET)
    stored(desk)
    dump = subprocess.run([server.bin / "pg_dump", "-Fc", server.url(database)], capture_output=True, check=True)
    copy = new_database()
    subprocess.run([server.bin / "pg_restore", "-e", "-d", server.url(copy)], input=dump.stdout, check=True)
    restored = connect("app", copy)
    restored.run("UPDATE tickets SET customer = 'c9'")
    assert stored(restored) == {"comments.body:2": ("c9", "I keep bees.")}


@pytest.mark.parametrize("options", [{}, {"time_column": "at"}], ids=["undated", "dated"])
def test_following_does_not_bring_back_what_has_grown_old(app, connect, database, options):
    configure(app, "c*", erase_after_days=90)
    follow(app, metadata_columns=["status"], **options)
    app.run("INSERT INTO tickets VALUES (1, 'c1', 'I keep bees.', 'open', now())")
    assert len(stored(app)) == 1
    connect("postgres", database).run("CALL mem_work(jsonb_build_object('at', now() + interval '91 days'))")
    for change in ("status = 'closed'", "customer = 'c2'"):
        app.run(f"UPDATE tickets SET {change}")
        follow(app, **options)
        assert stored(app) == {}


def test_a_row_that_is_already_too_old_is_never_stored(app):
    configure(app, "c*", erase_after_days=90)
    follow(app, time_column="at")
    app.run("INSERT INTO tickets VALUES (1, 'c1', 'One', 'open', now() - interval '91 days')")
    stored(app)
    app.run("UPDATE tickets SET body = 'Edited'")
    assert stored(app) == {} and app.rows("SELECT * FROM memory.containers") == []
