"""Builds and runs memory-server, for `./dev serve`, the tests and the benchmarks."""

import contextlib
import functools
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import psycopg
from psycopg import sql

from devtools.cluster import Cluster, free_port
from devtools.home import DevError, home, run, say
from devtools.toolchain import target_dir

PROGRAM = "memory-server"
ROLE = "memory_server"
USUAL_PORT = 6767


@functools.cache
def binary() -> Path:
    say("Building memory-server (the first build takes a few minutes)")
    run("cargo", "build", "--release", "--locked", "-p", "memory-server")
    return target_dir() / "release" / "memory-server"


def prepare(cluster: Cluster, database: str) -> str:
    """Makes sure of an ordinary role that administers every container, and returns its URL."""
    with psycopg.connect(cluster.create_database(database), autocommit=True) as admin:
        if not admin.execute("SELECT FROM pg_roles WHERE rolname = %s", [ROLE]).rowcount:
            admin.execute(sql.SQL("CREATE ROLE {} LOGIN").format(sql.Identifier(ROLE)))
        admin.execute(sql.SQL("ALTER ROLE {} PASSWORD {}").format(sql.Identifier(ROLE), cluster.password))
        admin.execute("SELECT mem_grant(%s, '*', 'admin')", [ROLE])
    return cluster.url(database, ROLE)


def command(database_url: str, *arguments: str) -> str:
    """Runs a subcommand to its end, and returns what it printed."""
    env = os.environ | {"MEMORY_DATABASE_URL": database_url}
    done = subprocess.run([binary(), *arguments], env=env, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise DevError(f"{PROGRAM} {arguments[0]} failed: {done.stderr}")
    return done.stdout.strip()


def launch(database_url: str, log: Path, *options: str, port: int = 0) -> tuple[subprocess.Popen[str], str]:
    """Returns the process and its base URL once it is listening on loopback."""
    with log.open("a") as errors:
        process = subprocess.Popen(
            [binary(), "serve", "--listen", f"127.0.0.1:{port}", *options],
            env=os.environ | {"MEMORY_DATABASE_URL": database_url},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            start_new_session=True,
        )
    assert process.stdout
    with process.stdout:
        announcement = process.stdout.readline()
    if not announcement:
        process.wait()
        raise DevError(f"{PROGRAM} did not start:\n{log.read_text()[-2000:]}")
    return process, announcement.split()[-1]


@contextlib.contextmanager
def running(database_url: str, log: Path, *options: str) -> Iterator[str]:
    process, url = launch(database_url, log, *options)
    try:
        yield url
    finally:
        process.kill()
        process.wait()


def pid_file() -> Path:
    return home() / f"{PROGRAM}.pid"


def start(cluster: Cluster, database: str) -> tuple[str, str]:
    """Leaves a server running in the place of the last one, and returns its base URL and a new key."""
    database_url = prepare(cluster, database)
    key = command(database_url, "key", "create", "dev")
    stop()
    process, url = launch(database_url, home() / f"{PROGRAM}.log", port=free_port(USUAL_PORT))
    pid_file().write_text(str(process.pid))
    say(f"The console is at {url}/console/#key={key}")
    return url, key


def is_server(pid: int) -> bool:
    """After a reboot the number may be another program's."""
    proc = Path("/proc")
    if proc.is_dir():
        with contextlib.suppress(OSError):
            return PROGRAM.encode() in (proc / str(pid) / "cmdline").read_bytes()
        return False
    listed = subprocess.run(["ps", "-o", "command=", "-p", str(pid)], capture_output=True, text=True, check=False)
    return PROGRAM in listed.stdout


def stop() -> None:
    if not pid_file().exists():
        return
    pid = int(pid_file().read_text())
    if is_server(pid):
        os.kill(pid, signal.SIGTERM)
        while is_server(pid):
            time.sleep(0.05)
    pid_file().unlink()
