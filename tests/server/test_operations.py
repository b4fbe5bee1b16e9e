"""Limits, logs, outages, TLS and shutdown."""

import os
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from client import eventually
from support import ON_CITUS

from devtools import serve
from devtools.cluster import server_account, throwaway
from devtools.home import DevError

from .wire import Api

WAITING = "SELECT FROM citus_lock_waits" if ON_CITUS else "SELECT FROM pg_locks WHERE NOT granted"


def test_the_default_address_is_loopback():
    usage = subprocess.run([serve.binary(), "serve", "--help"], capture_output=True, text=True, check=True).stdout
    assert "[default: 127.0.0.1:" in usage


def test_size_and_rate_are_limited(api, database_url, tmp_path, tag):
    with serve.running(database_url, tmp_path / "log", "--max-body-bytes", "1000", "--rate-limit", "3") as url:
        small = Api(url, api.key)
        small(f"POST /ns/{tag}/document", 413, content="x" * 1000)
        assert small.upload(f"POST /ns/{tag}/document/file", "a.txt", b"x" * 1000).status == 413
        small(f"POST /ns/{tag}/document", content="x" * 900)
        small("GET /v3/session", 429)


def test_the_log_holds_no_content(api, log):
    api("POST /ns/canary/document", content="I keep a canary.", id="canary")
    api("GET /ns/canary/document/canary?include=canary", 400)
    api("POST /v3/documents", 400, content="canary", documentDate="canary")
    api("GET /canary", 404)
    logged = log.read_text()
    assert "POST /ns/{namespace}/document 200" in logged
    assert "canary" not in logged and api.key not in logged


def test_shutdown_finishes_open_requests(api, database_url, sql, connect, tmp_path, tag):
    process, url = serve.launch(database_url, tmp_path / "log")
    address = (urlsplit(url).hostname, urlsplit(url).port)

    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(address) != 0

    try:
        with ThreadPoolExecutor(1) as pool:
            with sql.connection.transaction():
                sql.add(tag, "This write holds the container.")
                held = pool.submit(Api(url, api.key), f"POST /ns/{tag}/document", content="I love ramen.")
                watcher = connect()
                eventually(lambda: watcher.rows(WAITING))
                process.send_signal(signal.SIGTERM)
                eventually(is_closed)
            assert held.result()["status"] == "done"
        assert process.wait(20) == 0
    finally:
        process.kill()


@pytest.fixture(scope="module")
def own_cluster(pg_config):
    with throwaway(pg_config, {"fsync": "off"}) as cluster:
        yield cluster


def test_an_outage_is_a_503_and_passes(own_cluster, tmp_path):
    database_url = serve.prepare(own_cluster, "away")
    key = serve.command(database_url, "key", "create", "test")
    own_cluster.stop()
    with serve.running(database_url, tmp_path / "log") as url:
        api = Api(url, key)
        for _ in ["away from the start", "gone under open connections"]:
            own_cluster.stop("immediate")
            api("GET /health", 503)
            reply = api.send("POST /ns/a/document", {"content": "I love ramen."})
            assert (reply.status, reply.headers["Retry-After"]) == (503, "1")
            own_cluster.start({"fsync": "off"})
            assert Api(url, None)("GET /health")["status"] == "ok"
            api("POST /ns/a/document", content="I love ramen.")


def test_tls_is_verified_as_libpq_would(own_cluster, pg_config, tmp_path):
    database_url = serve.prepare(own_cluster, "away")
    with pytest.raises(DevError, match="TLS"):
        serve.command(f"{database_url}?sslmode=require", "key", "list")

    def certificate(name, address):
        options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=" + name
        extensions = ["-addext", f"subjectAltName=IP:{address}", "-addext", "basicConstraints=critical,CA:FALSE"]
        files = ["-out", tmp_path / f"{name}.crt", "-keyout", tmp_path / f"{name}.key"]
        subprocess.run([pg_config.with_name("openssl"), *options.split(), *extensions, *files], check=True)
        return tmp_path / f"{name}.crt"

    def present(name):
        own_cluster.stop()
        for ending in ["crt", "key"]:
            copy = shutil.copy(tmp_path / f"{name}.{ending}", own_cluster.data / f"server.{ending}")
            os.chown(copy, *[-1 if number is None else number for number in server_account()])
        own_cluster.start({"ssl": "on", "fsync": "off"})

    def connects(mode, root=None):
        try:
            serve.command(f"{database_url}?sslmode={mode}" + (f"&sslrootcert={root}" if root else ""), "key", "list")
        except DevError as error:
            assert "certificate" in str(error)
            return False
        return True

    right, misnamed = certificate("right", "127.0.0.1"), certificate("misnamed", "127.0.0.2")
    present("right")
    assert connects("require") and connects("verify-full", right)
    assert not connects("verify-full") and not connects("require", misnamed)
    present("misnamed")
    assert connects("verify-ca", misnamed) and not connects("verify-full", misnamed)
