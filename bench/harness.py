"""What the benchmarks share: a server on a release build, an ordinary role, and the evaluation data."""

import contextlib
import gzip
import json
import statistics
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import psycopg
from psycopg.rows import namedtuple_row
from psycopg.types.json import Jsonb

from devtools import build
from devtools.cluster import PRELOAD, Cluster, throwaway
from devtools.home import DevError
from devtools.toolchain import pg_config

Connection = psycopg.Connection[Any]
Conversation = dict[str, Any]

DATABASE = "bench"
ROLE = "bench"
SETTINGS = {**PRELOAD, "shared_buffers": "2GB", "max_wal_size": "8GB"}


@contextlib.contextmanager
def server(settings: Mapping[str, str] = SETTINGS) -> Iterator[Cluster]:
    """A new server with the extension, and an ordinary role that may administer every container."""
    build.install(pg_config())
    with throwaway(pg_config(), settings) as cluster:
        prepare(cluster)
        yield cluster


def prepare(cluster: Cluster) -> None:
    with psycopg.connect(cluster.create_database(DATABASE), autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {ROLE} LOGIN")
        admin.execute("SELECT mem_grant(%s, '*', 'admin')", [ROLE])


def connect(cluster: Cluster, user: str = ROLE) -> Connection:
    return psycopg.connect(cluster.url(DATABASE, user), autocommit=True, row_factory=namedtuple_row)


def conversations(folder: Path, name: str) -> list[Conversation]:
    file = folder / f"{name}.jsonl.gz"
    if not file.exists():
        raise DevError(f"{file} does not exist; docs/benchmarks.md describes the data folder")
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def load(db: Connection, loaded: Sequence[Conversation]) -> float:
    """Ingests each document in a transaction of its own, and returns the turns loaded per second."""
    turns, started = 0, time.perf_counter()
    for done, conversation in enumerate(loaded, 1):
        for document in conversation["documents"]:
            db.execute(
                "SELECT mem_ingest_messages(%s, %s, custom_id => %s, said_at => %s)",
                [conversation["container"], Jsonb(document["messages"]), document["id"], document["at"]],
            )
            turns += len(document["messages"])
        if sys.stderr.isatty():
            print(f"\rloaded {done} of {len(loaded)}", end="\n" * (done == len(loaded)), file=sys.stderr)
    return turns / (time.perf_counter() - started)


def cpu_seconds(db: Connection) -> float:
    """The backend's own, which other work on the machine does not add to."""
    return int(Path(f"/proc/{db.info.backend_pid}/schedstat").read_text().split()[0]) / 1e9


def latency(seconds: Sequence[float]) -> str:
    cuts = statistics.quantiles(seconds, n=100)
    return f"p50 {cuts[49] * 1000:.2f} ms, p99 {cuts[98] * 1000:.2f} ms"
