"""What each frozen release stored, and what was written against it, works with this build."""

import contextlib
import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from client import Client, refused
from psycopg.types.json import Jsonb
from support import ON_CITUS

from devtools import citus
from devtools.freeze import RELEASES
from devtools.home import home

CATALOG = (Path(__file__).parent / "fixtures" / "catalog.sql").read_text()
# The distinct shapes among each table and its shards.
SHAPES = r"""
SELECT DISTINCT regexp_replace(relname, '_\d+$', ''), relreplident, relrowsecurity,
       ARRAY(SELECT (attnum, attname, atttypid, attnotnull, atthasdef)::text FROM pg_attribute
             WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum) AS columns,
       ARRAY(SELECT indkey::text FROM pg_index WHERE indrelid = c.oid ORDER BY 1) AS indexes
FROM pg_class c WHERE relnamespace = 'memory_store'::regnamespace AND relkind = 'r'
"""
FROZEN = sorted(RELEASES.iterdir())


def restore(server, name, release, *, on_its_own_schema):
    """Restores a release's dump into a new database. On a cluster, a release's own schema is then sharded."""
    with contextlib.closing(Client(server.url()).connection) as admin:
        admin.execute(f"CREATE DATABASE {name}")
    with tempfile.TemporaryDirectory(dir=home()) as folder:
        Path(folder).chmod(0o755)
        shutil.copytree(release, Path(folder) / "extension")
        escaped = folder.replace(" ", "\\ ")
        frozen = {"PGOPTIONS": f"-c extension_control_path={escaped}:$system"} if on_its_own_schema else {}
        command = [server.bin / "pg_restore", "--exit-on-error", "-d", server.url(name), release / "populated.dump"]
        subprocess.run(command, env=os.environ | frozen, check=True)
        if on_its_own_schema and ON_CITUS:
            distribute(server, name, f"{folder}:$system")


def distribute(cluster, name, control_path):
    """As that release's `mem_distribute` did, which this library refuses to run on an old schema."""
    for node in [cluster, *cluster.workers]:
        citus.add_citus(node, name)
        with contextlib.closing(Client(node.url()).connection) as admin:
            admin.execute(f"ALTER DATABASE {name} SET extension_control_path = '{control_path}'")
    with contextlib.closing(Client(cluster.url(name)).connection) as admin:
        admin.execute("SELECT citus_set_coordinator_host('127.0.0.1', %s)", [cluster.port])
        for worker in cluster.workers:
            cluster.join(name, worker)
        admin.execute("SELECT memory_store.distribute(%s)", [cluster.shard_count])
    for node in [cluster, *cluster.workers]:
        with contextlib.closing(Client(node.url()).connection) as admin:
            admin.execute(f"ALTER DATABASE {name} RESET extension_control_path")


def update(client):
    client.run("ALTER EXTENSION memory UPDATE")
    if client.rows("SELECT FROM pg_extension WHERE extname = 'citus'"):
        with refused("55000", "not sharded"):
            client.add("user:nadia", "This would be lost.")
        client.call("mem_distribute")


@pytest.fixture(
    scope="module",
    params=itertools.product(FROZEN, ["updated", "restored"]),
    ids=lambda param: f"{param[0].name} {param[1]}",
)
def upgraded(request, server):
    """The name of a database that was updated from a release, or that its dump was restored straight into."""
    release, how = request.param
    name = f"{how}_{release.name.replace('.', '_')}"
    restore(server, name, release, on_its_own_schema=how == "updated")
    updater = Client(server.url(name))
    with updater.connection:
        update(updater)
    return name


def test_the_catalog_equals_a_fresh_installs(upgraded, server, connect, new_database):
    fresh = connect("postgres", new_database())
    fresh.run("CREATE EXTENSION memory CASCADE")
    if upgraded.startswith("updated") and ON_CITUS:
        fresh = connect(url=server.create_database(new_database()))
    differences = set(connect("postgres", upgraded).column(CATALOG)) ^ set(fresh.column(CATALOG))
    assert not differences, "a released schema changes only through sql/upgrades; see docs/operations.md"


@pytest.mark.skipif(not ON_CITUS, reason="only a cluster has shards")
def test_every_shard_has_its_tables_columns_and_indexes(upgraded, server, connect):
    nodes = [server, *server.workers] if upgraded.startswith("updated") else [server]
    for node in nodes:
        admin = connect(url=node.url(upgraded))
        admin.run("SET citus.override_table_visibility = off; SET citus.show_shards_for_app_name_prefixes = '*'")
        shapes = admin.rows(SHAPES)
        assert len(shapes) > 20 and len({name for name, *_ in shapes}) == len(shapes)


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
    assert 0 not in connect("postgres", upgraded).column("SELECT rules FROM memory_store.containers")
    assert "bees" in app.found("user:nadia", "bees", k=1)
    assert app.call("mem_check") == []


def test_before_the_update_calls_say_what_to_run_and_views_still_read(server, connect):
    restore(server, "not_updated", FROZEN[0], on_its_own_schema=True)
    app = connect("app", "not_updated")
    for call in [lambda: app.search("user:nadia", "home"), lambda: app.add("user:nadia", "Tea.")]:
        with refused("55000", f"is version {FROZEN[0].name}") as caught:
            call()
        assert "ALTER EXTENSION memory UPDATE" in caught.value.diag.message_hint
    assert [(row.item, row.ok) for row in app.call("mem_status")] == [("version", False)]
    assert "The plan is Pro." in app.current("user:nadia")
    update(connect("postgres", "not_updated"))
    assert app.search("user:nadia", "home")
