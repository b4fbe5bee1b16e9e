"""A PostgreSQL server on loopback, for development, tests and benchmarks."""

import contextlib
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import psycopg
from psycopg import sql

from devtools.home import DevError, home

PRELOAD = {"shared_preload_libraries": "memory"}


@dataclass
class Cluster:
    """`folder` holds the data directory and the log; `bin` the server's programs."""

    bin: Path
    folder: Path

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def log(self) -> Path:
        return self.folder / "server.log"

    @property
    def port(self) -> int:
        return int((self.folder / "port").read_text())

    @property
    def password(self) -> str | None:
        """Of every role that `./dev` makes. Throwaway servers have none."""
        file = self.folder / "password"
        return file.read_text() if file.exists() else None

    def url(self, database: str = "postgres", user: str = "postgres") -> str:
        login = f"{user}:{self.password}" if self.password else user
        return f"postgresql://{login}@127.0.0.1:{self.port}/{database}"

    def tool(
        self, program: str, *arguments: str | Path, check: bool = True, script: str = ""
    ) -> subprocess.CompletedProcess[str]:
        """Runs a server program as the account that owns the data."""
        user, group = server_account()
        done = subprocess.run(
            [self.bin / program, *arguments],
            cwd=self.folder,
            user=user,
            group=group,
            extra_groups=None if user is None else [],
            input=script,
            capture_output=True,
            text=True,
            check=False,
        )
        if check and done.returncode != 0:
            log = self.log.read_text(errors="replace")[-2000:] if self.log.exists() else ""
            raise DevError(f"{program} failed:\n{done.stdout}{done.stderr}{log}")
        return done

    def make_folder(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self.folder.chmod(0o755)
        user, group = server_account()
        if user is not None and group is not None:
            os.chown(self.folder, user, group)

    def init(self) -> None:
        self.make_folder()
        self.tool("initdb", "-D", self.data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        with (self.data / "postgresql.conf").open("a") as conf:
            conf.write("include_if_exists 'dev.conf'\n")

    def start(self, settings: Mapping[str, str] = PRELOAD) -> None:
        """Starts on the port it had before, if that is still free."""
        port = free_port(self.port if (self.folder / "port").exists() else 0)
        (self.folder / "port").write_text(str(port))
        fixed = {"listen_addresses": "127.0.0.1", "port": str(port), "unix_socket_directories": "", "timezone": "UTC"}
        lines = [f"{name} = '{value}'\n" for name, value in {**fixed, **settings}.items()]
        (self.data / "dev.conf").write_text("".join(lines))
        self.tool("pg_ctl", "start", "-w", "-D", self.data, "-l", self.log)

    def require_password(self) -> None:
        """Gives a stopped server a generated password, unless it has one."""
        if self.password:
            return
        password = secrets.token_urlsafe(24)
        self.tool(
            "postgres", "--single", "-D", self.data, "postgres", script=f"ALTER ROLE postgres PASSWORD '{password}'"
        )
        (self.data / "pg_hba.conf").write_text("host all all 127.0.0.1/32 scram-sha-256\n")
        (self.folder / "password").touch(0o600)
        (self.folder / "password").write_text(password)

    def running(self) -> bool:
        return self.data.exists() and self.tool("pg_ctl", "status", "-D", self.data, check=False).returncode == 0

    def stop(self, mode: str = "fast") -> None:
        if self.running():
            self.tool("pg_ctl", "stop", "-w", "-m", mode, "-D", self.data)

    def ensure_database(self, name: str) -> None:
        with psycopg.connect(self.url(), autocommit=True) as admin:
            if not admin.execute("SELECT FROM pg_database WHERE datname = %s", [name]).rowcount:
                admin.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))

    def create_database(self, name: str) -> str:
        """Makes sure that the database exists and has the extension, and returns a superuser's URL for it."""
        self.ensure_database(name)
        with psycopg.connect(self.url(name), autocommit=True) as admin:
            admin.execute("CREATE EXTENSION IF NOT EXISTS memory CASCADE")
        return self.url(name)


def server_account() -> tuple[int | None, int | None]:
    """The user and group to switch to: PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return None, None
    account = pwd.getpwnam("nobody")
    return account.pw_uid, account.pw_gid


def free_port(preferred: int = 0) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", preferred))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def throwaway(pg_config: Path, settings: Mapping[str, str] = PRELOAD) -> Iterator[Cluster]:
    """A running server that is deleted afterwards."""
    cluster = Cluster(pg_config.parent, Path(tempfile.mkdtemp(prefix="cluster-", dir=home())))
    try:
        cluster.init()
        cluster.start(settings)
        yield cluster
    finally:
        cluster.stop("immediate")
        shutil.rmtree(cluster.folder)
