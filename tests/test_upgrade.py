"""What each frozen release stored, and what was written against it, works with this build."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from client import Client
from psycopg.types.json import Jsonb

from devtools.freeze import RELEASES
from devtools.home import home

CATALOG = (Path(__file__).parent / "fixtures" / "catalog.sql").read_text()


@pytest.fixture(scope="module", params=sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)
def upgraded(request, server):
    """The name of a database restored on the frozen install script, then updated."""
    name = f"release_{request.param.name.replace('.', '_')}"
    admin = Client(server.url())
    admin.run(f"CREATE DATABASE {name}")
    with tempfile.TemporaryDirectory(dir=home()) as folder:
        Path(folder).chmod(0o755)
        shutil.copytree(request.param, Path(folder) / "extension")
        escaped = folder.replace(" ", "\\ ")
        frozen = os.environ | {"PGOPTIONS": f"-c extension_control_path={escaped}:$system"}
        restore = [server.bin / "pg_restore", "--exit-on-error", "-d", server.url(name)]
        subprocess.run([*restore, request.param / "populated.dump"], env=frozen, check=True)
    updater = Client(server.url(name))
    updater.run("ALTER EXTENSION memory UPDATE")
    updater.connection.close()
    admin.connection.close()
    return name


def test_the_catalog_equals_a_fresh_installs(upgraded, connect, new_database):
    fresh = connect("postgres", new_database())
    fresh.run("CREATE EXTENSION memory CASCADE")
    differences = set(connect("postgres", upgraded).column(CATALOG)) ^ set(fresh.column(CATALOG))
    assert not differences, "a released schema changes only through sql/upgrades; see docs/operations.md"


def test_every_stored_row_shows_as_it_did(upgraded, connect):
    app = connect("app", upgraded)
    shown = app.rows("SELECT view, row FROM shown")
    assert len(shown) > 20
    for view, row in shown:
        assert app.rows(f"SELECT 1 FROM memory.{view} v WHERE to_jsonb(v) @> %s", Jsonb(row)), (view, row)
    assert app.call("mem_check") == []


def test_a_users_view_over_mem_search_still_answers(upgraded, connect):
    assert "Ghent" in connect("app", upgraded).value("SELECT content FROM home")


def test_stored_chains_keys_tombstones_and_follows_carry_on(upgraded, connect):
    app = connect("app", upgraded)
    app.ingest("user:nadia", "I live in York.", said_at="2026-05-01")
    assert "York" in app.found("user:nadia", "where do I live?", as_of="2026-06-01", mode="memories")
    app.add("user:nadia", "The plan is Team.", key="plan", said_at="2100-01-01")
    assert [text for text in app.current("user:nadia") if "plan" in text] == ["The plan is Team."]
    app.ingest("user:nadia", "My locker code is QX-4471.", custom_id="secret")
    assert "4471" not in app.found("user:nadia", "QX-4471")
    app.run("DELETE FROM tickets")
    app.run("CALL mem_work()")
    assert app.search("user:omar", "kettle") == []
    assert app.call("mem_check") == []
