"""The server that the measures run on, with a database for each set of data."""

import functools
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import psycopg
from psycopg.rows import namedtuple_row

from bench import harness
from bench.harness import ROLE, Connection, Conversation
from devtools import build
from devtools.cluster import Cluster
from devtools.home import say

SUPERUSER = "postgres"
# Marks a database as whole. One that was loaded under another schema is loaded again.
LOADED = hashlib.sha256(build.install_script().encode()).hexdigest()


@functools.cache
def sql(name: str) -> str:
    return (Path(__file__).parent / "sql" / f"{name}.sql").read_text()


@dataclass
class Stage:
    cluster: Cluster
    folder: Path
    chart: Path | None = None

    @functools.cached_property
    def locomo(self) -> list[Conversation]:
        return harness.conversations(self.folder, "locomo")

    @functools.cached_property
    def longmemeval(self) -> list[Conversation]:
        return harness.conversations(self.folder, "longmemeval")

    def connect(self, database: str, user: str = ROLE) -> Connection:
        return psycopg.connect(self.cluster.url(database, user), autocommit=True, row_factory=namedtuple_row)

    def create(self, database: str, extension: str = "memory") -> None:
        """Makes an empty database, in the place of any that has the name."""
        with self.connect("postgres", SUPERUSER) as admin:
            admin.execute(f"DROP DATABASE IF EXISTS {database}")
            admin.execute(f"CREATE DATABASE {database}")
        with self.connect(database, SUPERUSER) as admin:
            admin.execute(f"CREATE EXTENSION {extension} CASCADE")
            if extension == "memory":
                admin.execute("SELECT mem_grant(%s, '*', 'write')", [ROLE])

    def settle(self, database: str) -> None:
        """Does now what autovacuum and the checkpointer would otherwise do during a measure."""
        with self.connect(database, SUPERUSER) as admin:
            admin.execute("VACUUM ANALYZE")
            admin.execute("CHECKPOINT")

    def loaded(self, database: str, load: Callable[[Connection, Connection], None]) -> str:
        """Calls `load` with an ordinary role's connection and a superuser's, unless it has finished before."""
        with self.connect("postgres", SUPERUSER) as server:
            state = "SELECT FROM pg_database WHERE datname = %s AND shobj_description(oid, 'pg_database') = %s"
            if not server.execute(state, [database, LOADED]).rowcount:
                say(f"Loading the database {database}")
                self.create(database)
                with self.connect(database) as db, self.connect(database, SUPERUSER) as admin:
                    for connection in (db, admin):
                        connection.execute("SET synchronous_commit = off")
                    load(db, admin)
                self.settle(database)
                server.execute(f"COMMENT ON DATABASE {database} IS '{LOADED}'")
        return database
