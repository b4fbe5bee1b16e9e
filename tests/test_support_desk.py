"""examples/support_desk, as the ordinary role that its README sets up."""

import re
import subprocess
import sys

import pytest
from support import install, snapshot

from devtools.home import ROOT
from examples.support_desk import desk

FOLDER = ROOT / "examples" / "support_desk"
TABLES = """
SELECT attrelid::regclass::text, attname, atttypid FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
WHERE relnamespace = 'public'::regnamespace AND attnum > 0 ORDER BY 1, attnum
"""


@pytest.fixture
def owner(connect, new_database):
    return connect("postgres", new_database())


@pytest.fixture
def url(server, owner, new_role):
    (steps,) = re.findall(r"```pgsql\n(.*?)```", (FOLDER / "README.md").read_text(), re.DOTALL)
    role = new_role()
    owner.run(steps.replace("CREATE ROLE", "ALTER ROLE").replace("desk", role))
    return server.url(owner.connection.info.dbname, role)


@pytest.fixture
def app(connect, url):
    client = connect(url=url)
    desk.set_up(client.connection)
    yield client
    assert client.call("mem_check") == [] and not any(client.column("SELECT last_error FROM memory.follows"))


def everything(app):
    return str([snapshot(app, container) for container in app.column("SELECT container FROM memory.containers")])


def test_it_runs_and_leaves_the_tables_as_the_application_made_them(url, owner, connect, new_database):
    done = subprocess.run([sys.executable, FOLDER / "desk.py", url], capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "3 years" in done.stdout, done.stderr
    untouched = install(connect, new_database)
    untouched.run((FOLDER / "application.sql").read_text())
    assert owner.rows(TABLES) == untouched.rows(TABLES)


def test_context_for_a_reply(app):
    context = desk.context_for_reply(app.connection, 1, "Is my kettle still under warranty?")
    assert [
        words for words in ["leaks at the handle", "Ghent", "K200 kettle", "3 years", "is open"] if words not in context
    ] == [], context
    assert not any(words in context for words in ["Leeds", "<p>", "margin", "voucher", "green tea"])
    assert "Omar Haddad lives in Leeds." in app.column("SELECT content FROM memory.versions WHERE NOT is_latest")
    assert "<" not in app.found("customer:*", "kettle", k=100) and "toasters" not in str(app.current("customer:1"))
    assert not any("Jonas Berg lives in Oslo" in fact for fact in app.current("customer:3"))

    app.run("UPDATE tickets SET status = 'closed', updated_at = now() WHERE id = 1")
    app.run("CALL mem_work()")
    context = desk.context_for_reply(app.connection, 1, "What is the status of my kettle ticket?")
    assert '"Kettle leaks", is closed' in context and "is open" not in context


def test_a_manager_searches_all_customers_and_reports_by_join(app):
    assert {name for name, _ in desk.search_all_customers(app.connection, "leaking kettle")} == {
        "Omar Haddad",
        "Mei Tanaka",
    }
    assert [name for name, _ in desk.search_all_customers(app.connection, "INV-2291")][:1] == ["Omar Haddad"]
    # Comment 5 is about a dripping kettle, and ticket 5 is someone else's toaster.
    assert "comments.body:5" in [hit.custom_id for hit in app.search("customer:*", "leaking kettle", min_score=0.6)]
    assert desk.open_tickets_about(app.connection, "leaking kettle") == [
        (1, "Kettle leaks", "Omar Haddad", "Pro"),
        (4, "Water under the kettle", "Mei Tanaka", "Basic"),
    ]


def test_an_erasure_request(app):
    assert {container for container, *_ in desk.erase_customer(app.connection, 1)} == {"customer:2"}
    app.run("UPDATE tickets SET subject = subject || '!'")
    app.run("CALL mem_work()")
    left = everything(app) + str(app.rows("SELECT * FROM memory.configuration"))
    assert not any(words in left for words in ["Haddad", "Ghent", "INV-2291", "customer:1"])
    assert "green tea" in left and "My son Omar" in left


def test_the_90_day_rule(app, owner):
    assert "waffle" not in everything(app) and "INV-2291" in everything(app)
    owner.run("CALL mem_work(jsonb_build_object('at', now() + interval '30 days'))")
    app.run((FOLDER / "memory.sql").read_text())
    app.run("CALL mem_work()")
    left = everything(app)
    assert "INV-2291" not in left and "Wrong invoice" not in left and "leaks at the handle" in left
    owner.run("CALL mem_work(jsonb_build_object('at', now() + interval '91 days'))")
    assert app.column("SELECT DISTINCT container FROM memory.documents") == ["handbook"]
    assert (app.value("SELECT count(*) FROM memory.versions"), app.value("SELECT count(*) FROM tickets")) == (0, 5)
