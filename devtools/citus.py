"""A Citus cluster on loopback, from an installation that already has Citus."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import psycopg

from devtools import build, distribute
from devtools.cluster import Cluster, throwaway
from devtools.home import DevError
from devtools.toolchain import pg_setting

# How `./dev test citus` tells the tests which installation to use.
PG_CONFIG_VARIABLE = "MEMORY_TEST_CITUS"
# The port of the node that holds a container.
PORT_OF = """
SELECT nodeport FROM pg_dist_shard_placement
WHERE shardid = get_shard_id_for_distribution_column('memory_store.containers', %s::text)
"""
SETTINGS = {
    "shared_preload_libraries": "citus, memory",
    "wal_level": "logical",
    "max_worker_processes": "24",
    "citus.node_conninfo": "sslmode=disable",
}


def install(pg_config: str) -> Path:
    """Builds the extension into that installation."""
    config = distribute.checked_pg_config(pg_config)
    extensions = Path(pg_setting(config, "sharedir")) / "extension"
    for needed in ("citus", "vector"):
        if not (extensions / f"{needed}.control").exists():
            raise DevError(f"{extensions} has no {needed}.control; install that extension there first")
    if not os.access(extensions, os.W_OK):
        raise DevError(f"cannot write to {extensions}; use an installation of your own")
    build.install(config)
    return config


@dataclass
class Coordinator(Cluster):
    """Acts as one server. Its databases are sharded across the workers."""

    workers: list[Cluster] = field(default_factory=list)
    shard_count: int = 32

    def join(self, database: str, worker: Cluster) -> None:
        """Adds a worker to one database. Citus installs the other extensions there."""
        add_citus(worker, database)
        with psycopg.connect(self.url(database), autocommit=True) as admin:
            admin.execute("SELECT citus_add_node('127.0.0.1', %s)", [worker.port])

    def create_undistributed(self, name: str) -> str:
        """A database with Citus, the workers and the extension, that is ready for `mem_distribute`."""
        add_citus(self, name)
        with psycopg.connect(self.url(name), autocommit=True) as admin:
            admin.execute("SELECT citus_set_coordinator_host('127.0.0.1', %s)", [self.port])
        for worker in self.workers:
            self.join(name, worker)
        return super().create_database(name)

    def create_database(self, name: str) -> str:
        url = self.create_undistributed(name)
        with psycopg.connect(url, autocommit=True) as admin:
            admin.execute("SELECT mem_distribute(jsonb_build_object('shard_count', %s))", [self.shard_count])
        return url


def add_citus(node: Cluster, database: str) -> None:
    node.ensure_database(database)
    with psycopg.connect(node.url(database), autocommit=True) as admin:
        admin.execute("CREATE EXTENSION IF NOT EXISTS citus")


@contextlib.contextmanager
def three_nodes(pg_config: Path, settings: Mapping[str, str], shard_count: int = 32) -> Iterator[Coordinator]:
    """A running coordinator and two workers, which are deleted afterwards."""
    with contextlib.ExitStack() as stack:
        first, *workers = (stack.enter_context(throwaway(pg_config, {**SETTINGS, **settings})) for _ in range(3))
        yield Coordinator(first.bin, first.folder, workers, shard_count)
