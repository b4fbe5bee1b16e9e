"""Installing outside the checkout, and moving from PostgreSQL 17 to 18."""

import subprocess
import tarfile

import psycopg
import pytest
from support import single_server

from devtools import serve, toolchain
from devtools.cluster import Cluster, throwaway
from devtools.home import ROOT

pytestmark = single_server("these install into other servers")


def dev(*arguments):
    return subprocess.run([ROOT / "dev", *arguments], capture_output=True, text=True, check=False)


def succeeded(process):
    assert process.returncode == 0, process.stderr
    return process.stdout


def remember(client):
    client.ingest("nadia", "I live in Leeds.", said_at="2026-01-10")
    client.ingest("nadia", "I moved to Ghent last week.", said_at="2026-09-14")


def assert_recalls(client):
    assert "Ghent" in client.found("nadia", "where do I live?", rerank=True)
    assert "Leeds" not in client.found("nadia", "where do I live?")
    assert "Leeds" in client.found("nadia", "where do I live?", as_of="2026-03-01")
    assert client.call("mem_check") == []


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("an archive")
    with tarfile.open(succeeded(dev("package", "--out", folder)).splitlines()[-1]) as archive:
        archive.extractall(folder, filter="data")
    (installer,) = folder.glob("*/install.sh")
    return installer


@pytest.fixture(scope="module")
def postgres17():
    config = toolchain.pg_config(17)
    succeeded(dev("install", "--pg-config", config))
    return config


def install(installer, config):
    """With no Rust and no Python on the path."""
    return subprocess.run(
        [installer, config], env={"PATH": "/bin"}, cwd="/", capture_output=True, text=True, check=False
    )


def test_the_archive_installs_and_runs_the_main_job(unpacked, connect):
    prefix = toolchain.conda_prefix("postgres18-bare", ["postgresql 18.*", "pgvector 0.8.*"])
    for pattern in ["lib/memory.*", "share/extension/memory*", "share/memory/*", "bin/memory-server"]:
        for earlier in prefix.glob(pattern):
            earlier.unlink()
    succeeded(install(unpacked, prefix / "bin" / "pg_config"))
    with throwaway(prefix / "bin" / "pg_config") as cluster:
        client = connect(url=cluster.create_database("fresh"))
        remember(client)
        assert_recalls(client)
    subprocess.run([prefix / "bin" / "memory-server", "--help"], capture_output=True, check=True)


def test_the_archive_refuses_another_major_version(unpacked):
    refusal = install(unpacked, toolchain.pg_config(17))
    assert refusal.returncode == 1
    assert "this archive is for PostgreSQL 18" in refusal.stderr


def test_install_names_a_pg_config_that_is_not_there():
    assert "/no/pg_config is not a program" in dev("install", "--pg-config", "/no/pg_config").stderr


def test_postgresql_17_runs_the_main_job_and_upgrades_to_18(postgres17, pg_config, connect):
    with throwaway(postgres17) as old:
        admin = connect(url=old.create_database("kept"))
        admin.run("CREATE ROLE app LOGIN; GRANT CREATE ON SCHEMA public TO app; SELECT mem_grant('app', '*', 'admin')")
        app = connect(url=old.url("kept", "app"))
        app.run("CREATE TABLE notes (id integer PRIMARY KEY, who text, body text)")
        app.call("mem_follow", "notes", "body", "who")
        remember(app)
        assert_recalls(app)
        old.stop()

        new = Cluster(pg_config.parent, old.folder / "new")
        new.init()
        new.start()
        new.stop()
        # Only 18 turns checksums on by default.
        new.tool("pg_checksums", "--disable", "--no-sync", "-D", new.data)
        folders = ["-b", old.bin, "-d", old.data, "-D", new.data, "-p", str(old.port), "-P", str(new.port)]
        new.tool("pg_upgrade", *folders, "-U", "postgres", "--no-sync", "--socketdir", "/tmp")
        try:
            new.start()
            app = connect(url=new.url("kept", "app"))
            assert_recalls(app)
            app.run("INSERT INTO notes VALUES (1, 'nadia', 'I moved to Oslo.')")
            app.run("CALL mem_work()")
            assert "Oslo" in app.found("nadia", "where do I live?")
        finally:
            new.stop("immediate")


def test_the_development_server_wants_its_password(pg_config, connect):
    with throwaway(pg_config) as cluster:
        cluster.stop()
        cluster.require_password()
        cluster.start()
        assert connect(url=serve.prepare(cluster, "guarded")).value("SELECT current_user") == serve.ROLE
        with pytest.raises(psycopg.OperationalError, match="password"):
            connect(url=cluster.url().replace(f":{cluster.password}@", "@"))
