"""Crashes, contention, failover and connection pooling. `./dev bench soak` runs the long forms."""

import os
import shutil
import subprocess
import sys

import pytest
from client import eventually, refused

from bench import workload
from devtools.cluster import PRELOAD, Cluster, free_port, server_account, throwaway


@pytest.fixture
def own_server(pg_config, connect):
    """With the worker, which has a job after every write. The ordinary role administers every container."""
    with throwaway(pg_config) as cluster:
        admin = connect(url=cluster.create_database("faults"))
        admin.run("CREATE ROLE app LOGIN")
        admin.call("mem_grant", "app", "*", "admin")
        admin.call("mem_configure", None, {"auto_evolve": "immediate"})
        yield cluster


@pytest.mark.skipif(sys.platform != "linux", reason="finds the server's processes in /proc")
@pytest.mark.parametrize("victim", ["backend", "worker", "postmaster"])
def test_kill_loses_no_committed_write_and_leaves_no_half_one(own_server, victim):
    _, faults = workload.crash_test(own_server, "faults", "app", [victim], PRELOAD)
    assert faults == []


@pytest.mark.parametrize("level", ["READ_COMMITTED", "REPEATABLE_READ", "SERIALIZABLE"])
def test_sixteen_clients_on_shared_containers_break_nothing(db, box, level):
    containers = [f"{box}:{number}" for number in range(3)]
    endings = workload.mix(db.url, containers, level, clients=16, transactions=12, seed=1)
    assert endings["committed"] > 20
    assert [violation for container in containers for violation in db.call("mem_check", container)] == []


def test_a_standby_searches_and_takes_over(own_server, connect):
    primary = connect(url=own_server.url("faults", "app"))
    primary.call("mem_configure", "nadia", {"log_recalls": True})
    primary.ingest("nadia", "I live in Leeds.", said_at="2026-01-10")
    standby = Cluster(own_server.bin, own_server.folder / "standby")
    standby.make_folder()
    standby.tool("pg_basebackup", "-d", own_server.url(), "-D", standby.data, "-R", "--checkpoint=fast", "--no-sync")
    try:
        standby.start()
        primary.ingest("nadia", "I moved to Ghent.", said_at="2026-06-01")
        reader = connect(url=standby.url("faults", "app"))
        eventually(lambda: "Ghent" in reader.found("nadia", "where do I live?"))
        assert "Leeds" not in reader.scalar("mem_context", "nadia", "where do I live?")
        with refused("25006"):
            reader.add("nadia", "Not here.")

        own_server.stop("immediate")
        standby.tool("pg_ctl", "promote", "-w", "-D", standby.data)
        reader.ingest("nadia", "I moved to Oslo.", said_at="2026-09-01")
        (home,) = reader.current("nadia")
        assert "Oslo" in home
        assert reader.call("mem_check") == []
        eventually(lambda: reader.value("SELECT ok FROM mem_status() WHERE item = 'worker'"))
    finally:
        standby.stop("immediate")


@pytest.fixture
def pooled_url(server):
    """Through PgBouncer in transaction mode, with one server connection for all clients."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        assert not os.environ.get("CI"), "CI has to install pgbouncer"
        pytest.skip("pgbouncer is not installed")
    port, config = free_port(), server.folder / "pgbouncer.ini"
    config.write_text(
        f"[databases]\nshared = host=127.0.0.1 port={server.port} user=app\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
        "pool_mode = transaction\ndefault_pool_size = 1\n"
    )
    user, group = server_account()
    with subprocess.Popen([program, config], user=user, group=group, stderr=subprocess.DEVNULL) as bouncer:
        try:
            url = f"postgresql://app@127.0.0.1:{port}/shared"
            eventually(
                lambda: subprocess.run([server.bin / "pg_isready", "-q", "-d", url], check=False).returncode == 0
            )
            yield url
        finally:
            bouncer.kill()


def test_two_tenants_take_turns_on_one_pooled_connection(pooled_url, connect, box):
    tenants = {f"{box}:{city}": (city, connect(url=pooled_url)) for city in ["Leeds", "Ghent"]}
    backends = set()
    for _ in range(3):
        for container, (city, client) in tenants.items():
            client.connection.prepare_threshold = None
            with client.connection.transaction():
                backends.add(client.value("SELECT pg_backend_pid()"))
                client.run("SELECT set_config('memory.scope', %s, true)", container)
                client.ingest(container, f"I live in {city}.")
                assert client.column("SELECT container FROM memory.memories") == [container]
                assert city in client.found(container, "where do I live?")
    assert len(backends) == 1
    assert client.value("SELECT count(*) FROM memory.memories WHERE starts_with(container, %s)", box) == 2


def test_a_hostile_search_path_changes_nothing(admin, connect, new_database):
    database = new_database()
    connect("postgres", database).run("CREATE EXTENSION memory CASCADE; SELECT mem_grant('app', 'mine', 'admin')")
    admin.run(f"GRANT CREATE ON DATABASE {database} TO app")
    app = connect("app", database)
    app.run("CREATE SCHEMA trap; CREATE TABLE trap.tickets (id integer PRIMARY KEY, who text, body text)")
    sprung = "LANGUAGE plpgsql AS 'BEGIN RAISE EXCEPTION ''the trap ran as %'', current_user; END'"
    for number, name in enumerate(["text", "uuid", "integer", "bigint", "oid", "timestamptz"]):
        app.run(f"CREATE FUNCTION trap.compare_{number}({name}, {name}) RETURNS boolean {sprung}")
        for operator in ["=", "<>", "<", "<=", ">", ">="]:
            app.run(
                f"CREATE OPERATOR trap.{operator} (LEFTARG={name}, RIGHTARG={name}, FUNCTION=trap.compare_{number})"
            )
    for signature in ["unnest(anyarray)", "to_jsonb(anyelement)", "pg_has_role(oid, oid, text)", "format(text, text)"]:
        app.run(f"CREATE FUNCTION trap.{signature} RETURNS boolean {sprung}")
    app.run("CREATE TEMP TABLE pg_class (); CREATE TEMP TABLE memories (); CREATE DOMAIN pg_temp.regclass AS boolean")
    app.run("SET search_path = trap, pg_temp, pg_catalog, public")

    app.call("mem_follow", "trap.tickets", "body", "who")
    app.run("INSERT INTO trap.tickets VALUES (1, 'mine', 'I live in Leeds.')")
    app.run("CALL mem_work()")
    app.run("INSERT INTO memory.memories (container, content) VALUES ('mine', 'I live in Ghent.')")
    app.run("UPDATE memory.memories SET content = 'I live in Oslo.'")
    app.call("mem_evolve", "mine")
    assert app.column("SELECT content FROM mem_search('mine', 'where do I live?')") == ["I live in Oslo."]
    for view in app.column(
        "SELECT schemaname || '.' || viewname FROM pg_catalog.pg_views WHERE schemaname ~ '^memory$'"
    ):
        app.rows(f"SELECT * FROM {view}")
    app.run("DELETE FROM memory.memories")
    assert app.call("mem_check") == []
    app.call("mem_erase_container", "mine")
