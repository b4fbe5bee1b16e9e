"""Installing outside the checkout, and moving from PostgreSQL 17 to 18."""

import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import psycopg
import pytest
from support import single_server

from devtools import serve, toolchain
from devtools.cluster import Cluster, throwaway
from devtools.home import ROOT, home

pytestmark = single_server("these install into other servers")


def run(*command, **variables):
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)


def dev(*arguments):
    return run(ROOT / "dev", *arguments)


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
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a package")
    yield [Path(line) for line in succeeded(dev("package", "--out", folder)).splitlines()[-2:]]
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def unpacked(packages):
    _, path = packages
    with tarfile.open(path) as archive:
        archive.extractall(path.parent, filter="data")
    (installer,) = path.parent.glob("*/install.sh")
    return installer


@pytest.fixture
def bare():
    """An installation with pgvector and nothing of ours."""
    prefix = toolchain.conda_prefix("postgres18-bare", ["postgresql 18.*", "pgvector 0.8.*"])
    for pattern in ["lib/memory.*", "share/extension/memory*", "share/memory/*", "bin/memory-server"]:
        for earlier in prefix.glob(pattern):
            earlier.unlink()
    return prefix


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


def test_the_archive_installs_and_runs_the_main_job(unpacked, bare, connect):
    succeeded(install(unpacked, bare / "bin" / "pg_config"))
    with throwaway(bare / "bin" / "pg_config") as cluster:
        client = connect(url=cluster.create_database("fresh"))
        remember(client)
        assert_recalls(client)
    subprocess.run([bare / "bin" / "memory-server", "--help"], capture_output=True, check=True)


def test_the_notices_name_every_model_and_what_is_compiled_in(unpacked):
    notices = (unpacked.parent / "NOTICES.txt").read_text()
    models = [file.name for file in unpacked.parent.glob("sharedir/memory/*.int8")]
    others = ["pgrx 0.", "axum 0.", "ring 0.", "Vasco Asturiano", "Mike Bostock", "Moritz Laurer", "Apache License"]
    assert len(models) >= 5 and [name for name in models + others if name not in notices] == []
    assert "bindgen" not in notices and "above copyright notice" in notices.partition("standard text of MIT")[2][:1000]


@pytest.mark.skipif(not shutil.which("dpkg") and "CI" not in os.environ, reason="it needs dpkg")
def test_the_deb_installs_and_runs_the_main_job_after_the_containers_first_start(packages, bare, connect):
    deb, root = packages[0], packages[0].parent / "root"
    (root / "var/lib/dpkg").mkdir(parents=True)
    dpkg = ["dpkg", f"--root={root}", "--log=/dev/null", "--force-not-root", "--force-depends", "--force-bad-path"]
    succeeded(run(*dpkg, "--install", deb))
    assert "Depends: postgresql-18, libc6 (>= 2." in succeeded(run(*dpkg, "--status", "postgresql-18-memory"))
    assert (root / "usr/share/doc/postgresql-18-memory/NOTICES.txt").exists()
    layout = {"lib/postgresql/18/lib": "lib", "lib/postgresql/18/bin": "bin", "share/postgresql/18": "share"}
    for installed, here in layout.items():
        shutil.copytree(root / "usr" / installed, bare / here, dirs_exist_ok=True)

    with throwaway(bare / "bin" / "pg_config") as cluster:
        first_start = ["-Xv", "ON_ERROR_STOP=1", "-f", ROOT / "devtools/packaging/first_start.sql", cluster.url()]
        succeeded(run(cluster.bin / "psql", *first_start, MEMORY_SERVER_PASSWORD="it's secret"))
        client = connect(url=cluster.url(user=serve.ROLE))
        remember(client)
        assert_recalls(client)
        key = run(bare / "bin" / "memory-server", "key", "create", "laptop", MEMORY_DATABASE_URL=client.url)
        assert succeeded(key).startswith("sm_")


@pytest.mark.skipif("CI" not in os.environ, reason="it may compile the workspace again; set CI=true to run it")
def test_a_clone_elsewhere_runs_the_demo(tmp_path):
    if succeeded(run("git", "-C", ROOT, "status", "--porcelain")):
        pytest.skip("the clone shares this checkout's build folder, so all has to be committed")
    clone = tmp_path / "clone"
    succeeded(run("git", "clone", "--quiet", ROOT.as_uri(), clone))
    # The files are the same, and with the same times cargo need not compile them again.
    for file in clone.rglob("*"):
        if ".git" not in file.parts:
            shutil.copystat(ROOT / file.relative_to(clone), file)
    shown = succeeded(run(clone / "dev", "demo", MEMORY_DEV_HOME=home(), CARGO_TARGET_DIR=toolchain.target_dir()))
    assert "Ghent" in shown and "<memory-context>" in shown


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
